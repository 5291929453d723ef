"""Grouping sequences by length, padding them, and shrinking a batch that runs out of memory."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import torch

from molglot.errors import MolglotError

log = logging.getLogger(__name__)

Result = TypeVar("Result")


def padded(
    sequences: Sequence[Sequence[int]], pad: int, device: torch.device, left: bool = False
) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask."""
    width = max(map(len, sequences))
    rows = [
        [pad] * (width - len(each)) * left + list(each) + [pad] * (width - len(each)) * (not left)
        for each in sequences
    ]
    mask = torch.arange(width) < torch.tensor([len(each) for each in sequences])[:, None]
    return torch.tensor(rows, device=device), (mask.flip(1) if left else mask).long().to(device)


def default_rows(network: Any) -> int:
    """Sequences a batch: more for a narrow model, and more again on a GPU."""
    rows = max(8, 32 * 1024 // network.config.hidden_size)
    return rows * (4 if network.device.type == "cuda" else 1)


def in_sorted_batches(
    lengths: Sequence[int], size: int, work: Callable[[list[int]], Result]
) -> Iterator[tuple[list[int], Result]]:
    """Run `work` on indices of like length, longest first so that a lack of memory shows at once.

    A batch of long sequences holds fewer than `size`, since attention grows with their square.
    """
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    while order:
        batch = order[: max(1, min(size, size * 128 // max(1, lengths[order[0]])))]
        try:
            result = work(batch)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            if len(batch) == 1:
                raise MolglotError(
                    "Out of memory on a single input. Lower decoding.beams, "
                    "decoding.max_new_tokens "
                    "or model.max_input_tokens."
                ) from error
            size = len(batch) // 2
            log.warning("Out of memory: going on in batches of %s", size)
            continue
        yield batch, result
        del order[: len(batch)]


def is_out_of_memory(error: BaseException) -> bool:
    said = str(error).lower()
    known = isinstance(error, (torch.OutOfMemoryError, MemoryError))
    return known or "out of memory" in said or "can't allocate memory" in said
