"""The optional CTranslate2 engine, for T5 models."""

import tempfile
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import torch

from molglot.models.local.codec import Codec, Ids
from molglot.models.local.decoder import Decoder
from molglot.models.protocols import Decoding
from molglot.records import Request

#: A batch's prompt tokens, times its beams and the model's width.
_BATCH_VOLUME = 4096 * 512
_ROWS_A_WORKER = 256
_TOKENS_CHECKED = 12


def obstacle(network: Any, decoding: Decoding) -> str | None:
    """Why this engine cannot do the job, if it cannot."""
    if find_spec("ctranslate2") is None:
        return "it is not installed (it comes with the extra `fast`)"
    if network.config.model_type != "t5":
        return "it is set up for T5 models only"
    if decoding.temperature or decoding.constrain:
        return "it does not sample or constrain"
    return None


class CTranslateDecoder(Decoder):
    name = "ctranslate2"

    def __init__(self, network: Any, codec: Codec, decoding: Decoding) -> None:
        import ctranslate2
        from ctranslate2.converters.transformers import T5Loader

        super().__init__(network, codec, decoding)
        device = network.device
        spec = T5Loader().get_model_spec(network.cpu())
        # Tokens go by their ids, which sidesteps any difference between the two tokenizers.
        names = [str(index) for index in range(network.config.vocab_size)]
        spec.register_source_vocabulary(names)
        spec.register_target_vocabulary(names)
        spec.config.bos_token = spec.config.decoder_start_token = str(
            network.config.decoder_start_token_id
        )
        spec.config.eos_token = str(self._end_ids[0])
        spec.config.unk_token = str(codec.tokenizer.unk_token_id)
        spec.config.layer_norm_epsilon = network.config.layer_norm_epsilon
        spec.validate()
        spec.optimize()
        # One batch a core is quicker than all cores on one batch.
        threads = torch.get_num_threads()
        self._workers = threads if device.type == "cpu" else 1
        with tempfile.TemporaryDirectory(prefix="molglot-") as folder:
            spec.save(folder)
            self._translator = ctranslate2.Translator(
                folder,
                device=device.type,
                device_index=device.index or 0,
                compute_type=decoding.precision,
                inter_threads=self._workers,
                intra_threads=1,
            )
        torch.set_num_threads(threads)  # The libraries share OpenMP, which was just set to one.
        network.to(device)

    def agrees_with_transformers(self, requests: list[Request]) -> bool:
        """A short trial, against a conversion that a later version of either library gets wrong."""
        prompts = [
            self._codec.cut(ids) for ids in self._codec.prompts([each.prompt for each in requests])
        ]
        plain = Decoder(
            self._network, self._codec, replace(self._decoding, max_new_tokens=_TOKENS_CHECKED)
        )
        with torch.no_grad():
            wanted = plain._search(requests, prompts, 1)
        given = self._translate(prompts, 1, _TOKENS_CHECKED)
        return all(
            self._until_end(a[0]) == self._until_end(b[0])
            for a, b in zip(wanted, given, strict=True)
        )

    def _batch_size(self, rows_a_request: int) -> int:
        return max(1, _ROWS_A_WORKER // rows_a_request) * self._workers

    def _search(self, requests: list[Request], prompts: list[Ids], wanted: int) -> list[list[Ids]]:
        return self._translate(prompts, wanted, self._max_new_tokens)

    def _translate(self, prompts: list[Ids], wanted: int, limit: int) -> list[list[Ids]]:
        beams = max(wanted, self._decoding.beams or 1)
        tokens = _BATCH_VOLUME // (beams * self._network.config.d_model)
        results = self._translator.translate_batch(
            [list(map(str, ids)) for ids in prompts],
            batch_type="tokens",
            max_batch_size=max(1, min(tokens, sum(map(len, prompts)) // self._workers)),
            beam_size=beams,
            num_hypotheses=wanted,
            max_input_length=0,
            max_decoding_length=limit,
            min_decoding_length=0,
            return_end_token=True,
        )
        return [[list(map(int, tokens)) for tokens in result.hypotheses] for result in results]
