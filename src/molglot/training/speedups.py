"""Quicker ways to the same numbers. No model class is forked."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from peft.tuners import lora
from peft.tuners.trainable_tokens import TrainableTokensLayer
from transformers.activations import NewGELUActivation


@contextmanager
def flushing_subnormals() -> Iterator[None]:
    """Round numbers under 1e-38 to zero. Softmax tails make many, and x86 is very slow on them.

    Torch's threads take the setting from this one when they start, so a model is loaded under it.
    """
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Reading a large data set makes millions of objects, which Python would scan many times."""
    before = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)


class CrossEntropy(torch.autograd.Function):
    """Each row's loss, with one matrix the size of the logits where torch's own makes three."""

    @staticmethod
    def forward(context: Any, logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        logs = logits.log_softmax(-1)
        context.save_for_backward(logs, labels)
        return -logs.gather(-1, labels[:, None]).squeeze(1)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, weights: torch.Tensor) -> tuple[torch.Tensor, None]:
        logs, labels = context.saved_tensors
        weights = weights[:, None]
        return logs.exp_().mul_(weights).scatter_add_(-1, labels[:, None], -weights), None


def speed_up(network: Any) -> None:
    for name, module in list(network.named_modules()):
        if isinstance(module, NewGELUActivation):  # Eight operations in Python, for one kernel.
            # Replaced whole: transformers' `train()` resets this module's `forward`.
            network.set_submodule(name, torch.nn.GELU(approximate="tanh"))
        elif type(module) is lora.Linear and not module.lora_variant:
            module.forward = partial(_lora_linear, module)
        elif isinstance(module, TrainableTokensLayer):
            module.forward = partial(_with_new_tokens, module)


def _lora_linear(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
    """The update is scaled and added by its own matrix product, with no full-size temporaries."""
    flat = inputs.reshape(-1, inputs.shape[-1])
    narrow = layer.lora_A["default"](layer.lora_dropout["default"](flat))
    outputs = layer.base_layer(flat)
    up = layer.lora_B["default"].weight.T.to(outputs.dtype)
    return outputs.addmm_(narrow, up, alpha=layer.scaling["default"]).view(*inputs.shape[:-1], -1)


def _with_new_tokens(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
    """peft copies the whole matrix on each call, and takes the gradient of all its rows."""
    rows = layer.trainable_tokens_delta["default"]
    indices = torch.tensor(layer.token_indices["default"], device=inputs.device)
    outputs = layer.base_layer(inputs)
    if isinstance(layer.base_layer, torch.nn.Linear):
        # The change is added, since overwriting would copy all the logits' gradient.
        change = torch.nn.functional.linear(inputs, rows - layer.base_layer.weight[indices])
        return outputs.index_add_(-1, indices, change)
    matches = inputs[..., None] == indices
    scale = layer._get_embed_scale()
    new = matches.to(rows.dtype) @ rows * (1 if scale is None else scale)
    return torch.where(matches.any(dim=-1, keepdim=True), new, outputs)
