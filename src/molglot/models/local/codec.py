"""Prompts and answers as token ids, the same way in training and in evaluation."""

from collections.abc import Sequence
from typing import Any

from molglot.models.local.spec import LocalModel

Ids = list[int]

_PLACEHOLDER = "\x00molglot\x00"


class Codec:
    def __init__(self, spec: LocalModel, tokenizer: Any, config: Any) -> None:
        self.tokenizer = tokenizer
        self.causal = spec.kind == "causal"
        self.pad_id: int = tokenizer.pad_token_id
        self._before = self._after = ""
        self._end: Ids = [tokenizer.eos_token_id]
        self.input_limit, self.target_limit = spec.max_input_tokens, spec.max_target_tokens
        positions = getattr(config, "max_position_embeddings", None)
        if positions and self.causal and self.input_limit + self.target_limit > positions:
            self.target_limit = min(self.target_limit, positions // 2)
            self.input_limit = positions - self.target_limit
        elif positions:
            # RoBERTa's first two positions are not for tokens.
            usable = positions - 2 * ("roberta" in config.model_type)
            self.input_limit, self.target_limit = (
                min(self.input_limit, usable),
                min(self.target_limit, usable),
            )
        if self.causal:
            self._frame_as_chat()

    def prompts(self, prompts: Sequence[str]) -> list[Ids]:
        """Whole, whatever their length."""
        if not self.causal:
            return self.texts(prompts)
        framed = [self._before + prompt + self._after for prompt in prompts]
        return self._encode(framed, special=self.tokenizer.chat_template is None)

    def texts(self, texts: Sequence[str]) -> list[Ids]:
        """With the tokenizer's special tokens, and no chat template."""
        return self._encode(texts, special=True)

    def pieces(self, texts: Sequence[str]) -> list[Ids]:
        return self._encode(texts, special=False)

    def targets(self, targets: Sequence[str]) -> list[Ids]:
        return (
            [ids + self._end for ids in self.pieces(targets)]
            if self.causal
            else self.texts(targets)
        )

    def cut(self, ids: Ids, chat: bool = True) -> Ids:
        """Shorten to the input limit, keeping the tokens that close an input."""
        if len(ids) <= self.input_limit:
            return ids
        if self.causal and chat:
            closing = len(self.pieces([self._after])[0])
        else:
            closing = int(ids[-1] in self.tokenizer.all_special_ids)
        return ids[: max(1, self.input_limit - closing)] + ids[len(ids) - closing :]

    def decode(self, sequences: Sequence[Ids]) -> list[str]:
        """Without transformers' clean-up, which would drop the space in "a , b"."""
        texts: list[str] = self.tokenizer.backend_tokenizer.decode_batch(list(sequences))
        return texts

    def end_ids(self, network: Any) -> Ids:
        configured = network.generation_config.eos_token_id
        others = configured if isinstance(configured, list) else [configured]
        return [each for each in dict.fromkeys([*self._end, *others]) if each is not None]

    def _encode(self, texts: Sequence[str], special: bool) -> list[Ids]:
        if not texts:
            return []
        return self.tokenizer(list(texts), add_special_tokens=special, return_attention_mask=False)[
            "input_ids"
        ]

    def _frame_as_chat(self) -> None:
        if self.tokenizer.chat_template is None:
            self._after = "\n"
            return
        turn = [{"role": "user", "content": _PLACEHOLDER}]
        framed = self.tokenizer.apply_chat_template(
            turn, tokenize=False, add_generation_prompt=True
        )
        self._before, self._after = framed.split(_PLACEHOLDER)
        answered = [
            {"role": "user", "content": "?"},
            {"role": "assistant", "content": _PLACEHOLDER},
        ]
        closing = self.tokenizer.apply_chat_template(answered, tokenize=False).split(_PLACEHOLDER)[
            -1
        ]
        # Some templates end a turn with a token other than the end of text.
        marks = self.tokenizer.added_tokens_decoder
        self._end = [each for each in self.pieces([closing])[0] if each in marks][:1] or self._end
