"""Answering requests with a loaded network, through transformers."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from transformers import LogitsProcessorList

from molglot.errors import MolglotError
from molglot.models.local.batches import default_rows, in_sorted_batches, padded
from molglot.models.local.codec import Codec, Ids
from molglot.models.protocols import Decoding
from molglot.records import Completion, Request


class Decoder:
    """`decoding.beams` must be set. A subclass can `_search` with another engine."""

    name = "transformers"

    def __init__(self, network: Any, codec: Codec, decoding: Decoding) -> None:
        self._network = network
        self._codec = codec
        self._decoding = decoding
        self._max_new_tokens = decoding.max_new_tokens or codec.target_limit
        self._end_ids = codec.end_ids(network)

    def generate(self, requests: Sequence[Request]) -> Iterator[Completion]:
        if any(request.image for request in requests):
            raise MolglotError("Images need a vision model behind model=api.")
        if not requests:
            return
        whole = self._codec.prompts([request.prompt for request in requests])
        prompts = [self._codec.cut(ids) for ids in whole]
        wanted = max(request.candidates for request in requests)

        def answer(batch: list[int]) -> list[Completion]:
            with torch.no_grad():
                return self._answer(
                    [requests[i] for i in batch], [prompts[i] for i in batch], wanted
                )

        size = self._decoding.batch_size or self._batch_size(max(wanted, self._decoding.beams or 1))
        unknown = self._codec.tokenizer.unk_token_id
        for batch, completions in in_sorted_batches(list(map(len, prompts)), size, answer):
            for index, completion in zip(batch, completions, strict=True):
                yield replace(
                    completion,
                    prompt_tokens=len(prompts[index]),
                    input_cut_at=self._codec.input_limit
                    if prompts[index] != whole[index]
                    else None,
                    # A byte-level tokenizer's "unknown" is only its end-of-text token.
                    input_damaged=unknown not in self._end_ids and unknown in whole[index],
                )

    def _batch_size(self, rows_a_request: int) -> int:
        return max(1, default_rows(self._network) // rows_a_request)

    def _answer(self, requests: list[Request], prompts: list[Ids], wanted: int) -> list[Completion]:
        completions = []
        searched = self._search(requests, prompts, wanted)
        for request, prompt, ranked in zip(requests, prompts, searched, strict=True):
            ended = [self._until_end(ids) for ids in ranked]
            outputs = tuple(text.strip() for text in self._codec.decode([ids for ids, _ in ended]))
            if self._decoding.constrain and request.formula:
                from molglot.models.local.constraint import keep_formula

                outputs = keep_formula(outputs, request)
                finished = bool(outputs) or ended[0][1]
            else:
                finished = ended[0][1]
            completions.append(
                Completion(
                    request.id,
                    outputs[: request.candidates],
                    "stop" if finished else "length",
                    choice_probabilities=self._probabilities(prompt, request.choices)
                    if request.choices
                    else None,
                    completion_tokens=len(ended[0][0]),
                )
            )
        return completions

    def _search(self, requests: list[Request], prompts: list[Ids], wanted: int) -> list[list[Ids]]:
        """For each prompt, its `wanted` best continuations in order, or more under a constraint."""
        decoding, causal = self._decoding, self._codec.causal
        ids, mask = padded(prompts, self._codec.pad_id, self._network.device, left=causal)
        start = ids.shape[1] if causal else 1
        sampling = bool(decoding.temperature)
        beams = 1 if sampling else max(wanted, decoding.beams or 1)
        kept = beams if decoding.constrain and not sampling else wanted
        positions = (
            getattr(self._network.config, "max_position_embeddings", None)
            or start + self._max_new_tokens
        )
        limit = min(self._max_new_tokens, positions - start)
        processors = LogitsProcessorList()
        if decoding.constrain:
            from molglot.models.local.constraint import FormulaConstraint

            tokenizer, width = self._codec.tokenizer, None if sampling else beams
            processors.append(
                FormulaConstraint(tokenizer, requests, start, self._end_ids, limit, width)
            )
        # Every setting is given, so that none comes unrecorded from the model's own defaults.
        options: dict[str, Any] = {
            "repetition_penalty": 1.0,
            "no_repeat_ngram_size": 0,
            "min_length": 0,
        }
        if sampling:
            torch.manual_seed(zlib.crc32(f"{decoding.seed}:{requests[0].id}".encode()))
            options |= {
                "temperature": float(decoding.temperature or 1),
                "top_p": decoding.top_p or 1.0,
                "top_k": 0,
            }
        if beams > 1:
            options |= {"length_penalty": 1.0, "early_stopping": False}
        rows = self._network.generate(
            input_ids=ids,
            attention_mask=mask,
            do_sample=sampling,
            num_beams=beams,
            num_return_sequences=kept,
            max_new_tokens=limit,
            eos_token_id=self._end_ids,
            pad_token_id=self._codec.pad_id,
            logits_processor=processors,
            use_cache=True,
            **options,
        )[:, start:].tolist()
        groups = [rows[first : first + kept] for first in range(0, len(rows), kept)]
        return [self._by_frequency(group) for group in groups] if sampling else groups

    def _by_frequency(self, samples: list[Ids]) -> list[Ids]:
        return sorted(samples, key=lambda ids: (-samples.count(ids), samples.index(ids)))

    def _until_end(self, ids: Ids) -> tuple[Ids, bool]:
        end = next((index for index, token in enumerate(ids) if token in self._end_ids), None)
        return ids[:end], end is not None

    def _probabilities(self, prompt: Ids, choices: Sequence[str]) -> dict[str, float]:
        """How likely the reply is to begin with each choice, among those choices."""
        # The closing token is left off, and any opening one, such as BART's, is kept.
        replies = [ids[:-1] for ids in self._codec.targets(choices)]
        device, pad = self._network.device, self._codec.pad_id
        labels, counted = padded(replies, pad, device)
        prompts = torch.tensor([prompt] * len(choices), device=device)
        if self._codec.causal:
            logits = self._network(input_ids=torch.cat([prompts, labels], 1)).logits[
                :, len(prompt) - 1 : -1
            ]
        else:
            logits = self._network(input_ids=prompts, labels=labels).logits
        chosen = logits.double().log_softmax(-1).gather(-1, labels[..., None])[..., 0]
        return dict(zip(choices, (chosen * counted).sum(1).softmax(0).tolist(), strict=True))
