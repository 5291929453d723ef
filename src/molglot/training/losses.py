"""The passes through the network that training makes."""

from collections.abc import Sequence
from typing import Any

import torch

from molglot.models.local.batches import padded
from molglot.models.local.codec import Ids
from molglot.models.local.embedder import mean_states
from molglot.training.speedups import CrossEntropy
from molglot.training.steps import Pair

_IGNORED = -100


class Passes(torch.nn.Module):
    """Both passes go through one `forward`, which is where FSDP gathers the outer weights."""

    def __init__(self, network: Any, pad: int) -> None:
        super().__init__()
        self.network = network
        self._pad = pad

    def forward(self, pairs: Sequence[Pair] = (), views: Sequence[Ids] = ()) -> torch.Tensor:
        """Each pair's loss, summed over its answer's tokens; or else each view's embedding."""
        if views:
            return mean_states(self.network, views, self._pad, last_only=True).popitem()[1]
        inputs, labels = self._inputs(pairs)
        answered = labels != _IGNORED
        # The head is a quarter of a small model's work, and only answers need it.
        hook = self.network.get_output_embeddings().register_forward_pre_hook(
            lambda _, args: args[0][answered][None]
        )
        try:
            logits = self.network(**inputs, use_cache=False).logits.squeeze(0)
        finally:
            hook.remove()
        losses = CrossEntropy.apply(logits.float(), labels[answered])
        return torch.stack(
            [each.sum() for each in losses.split([len(pair.target) for pair in pairs])]
        )

    def _inputs(self, pairs: Sequence[Pair]) -> tuple[dict[str, torch.Tensor], torch.Tensor]:
        device = self.network.device
        if self.network.config.is_encoder_decoder:
            ids, mask = padded([pair.prompt for pair in pairs], self._pad, device)
            labels, _ = padded([pair.target for pair in pairs], _IGNORED, device)
            shifted = self.network.prepare_decoder_input_ids_from_labels(labels)
            return {"input_ids": ids, "attention_mask": mask, "decoder_input_ids": shifted}, labels
        # Padding comes last, where causal attention never looks, so it needs no mask.
        ids, _ = padded([pair.prompt + pair.target[:-1] for pair in pairs], self._pad, device)
        labels, _ = padded(
            [[_IGNORED] * (len(pair.prompt) - 1) + pair.target for pair in pairs], _IGNORED, device
        )
        return {"input_ids": ids}, labels
