"""Choosing what is trained, LoRA or everything, with the embeddings of any new tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from peft import LoraConfig, get_peft_model

from molglot.errors import (
    MolglotError,
    require_count,
    require_number,
)
from molglot.models.local.loading import embedding_matrices, fit_embeddings, has_own_head

_TASK_TYPES = {"seq2seq": "SEQ_2_SEQ_LM", "causal": "CAUSAL_LM", "encoder": "FEATURE_EXTRACTION"}
_INITIAL_NOISE = 0.5


@dataclass(frozen=True)
class Lora:
    """With `pretrained_only`, a model from scratch is trained in full: it has nothing to adapt."""

    rank: int = 16
    alpha: float = 32
    dropout: float = 0.0
    target_modules: str | Sequence[str] = "all-linear"
    pretrained_only: bool = False

    def __post_init__(self) -> None:
        require_count("adapter.rank", self.rank, unset=False)
        require_number("adapter.alpha", self.alpha)
        require_number("adapter.dropout", self.dropout, most=1)

    def attach(self, network: Any, kind: str, new_tokens: list[int]) -> Any:
        """Change the network in place, and return the peft model that saves the adapter."""
        config = LoraConfig(
            task_type=_TASK_TYPES[kind],
            r=self.rank,
            lora_alpha=self.alpha,
            lora_dropout=self.dropout,
            target_modules=self.target_modules,
            fan_in_fan_out=network.config.model_type == "gpt2",
            trainable_token_indices=_token_rows(network, new_tokens),
        )
        readers = _input_embedding_names(network) if new_tokens and has_own_head(network) else []
        try:
            adapted = get_peft_model(network, config)
        except ValueError as error:
            raise MolglotError(
                f"adapter.target_modules does not fit this model: {error}"
            ) from error
        # The encoder and the decoder read one matrix, so they must learn one set of new rows.
        deltas = [
            network.get_submodule(name).token_adapter.trainable_tokens_delta for name in readers
        ]
        for delta in deltas[1:]:
            delta["default"] = deltas[0]["default"]
        return adapted


def initialize_new_tokens(network: Any, new_tokens: list[int], unknown: int) -> None:
    """Start from `<unk>`, which stood for these characters in pre-training, a little apart."""
    fit_embeddings(network, max(new_tokens) + 1)
    inputs, *head = embedding_matrices(network)
    with torch.no_grad():
        noise = torch.randn(
            len(new_tokens), inputs.shape[1], generator=torch.Generator().manual_seed(0)
        )
        inputs[new_tokens] = inputs[unknown] + _INITIAL_NOISE * inputs[unknown].std() * noise
        for matrix in head:
            matrix[new_tokens] = matrix[unknown].clone()


def _token_rows(network: Any, new_tokens: list[int]) -> Any:
    if not new_tokens or not has_own_head(network):
        return new_tokens or None
    # Plain peft takes any T5 for tied, and gives the head the input's rows unless the two lists
    # differ. So the head's is reversed, and a lone token gets company.
    tokens = new_tokens if len(new_tokens) > 1 else [new_tokens[0] - 1, *new_tokens]
    head = next(
        name
        for name, module in network.named_modules()
        if module is network.get_output_embeddings()
    )
    return dict.fromkeys(_input_embedding_names(network), tokens) | {head: tokens[::-1]}


def _input_embedding_names(network: Any) -> list[str]:
    matrix = network.get_input_embeddings().weight
    modules = network.named_modules(remove_duplicate=False)
    return [
        name
        for name, each in modules
        if isinstance(each, torch.nn.Embedding) and each.weight is matrix
    ]
