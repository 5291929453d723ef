"""Cutting a batch into pieces of like length, so that little of the work is padding."""

from collections.abc import Sequence
from typing import Any

import torch

#: What a further pass through the model costs, as a share of the token budget.
_PASS_COST = 0.06


def token_budget(network: Any) -> int:
    """Padded tokens a micro-batch: small enough for a CPU's caches, or for half a GPU's memory."""
    config = network.config
    if network.device.type != "cuda":
        return max(512, 1024 * 512 // config.hidden_size)
    bytes_a_token = 4 * (48 * config.hidden_size * config.num_hidden_layers + 2 * config.vocab_size)
    held = sum(each.numel() * (16 if each.requires_grad else 4) for each in network.parameters())
    spare = torch.cuda.get_device_properties(network.device).total_memory - held
    return int(min(32_768, max(512, spare // 2 // bytes_a_token)))


def micro_batches(lengths: Sequence[tuple[int, int]], budget: int) -> list[list[int]]:
    """Indices, grouped at the least cost in padded tokens and passes. Each has two padded sides."""
    orders = [
        sorted(range(len(lengths)), key=key)
        for key in (lambda i: sum(lengths[i]), lambda i: lengths[i][::-1])
    ]
    return min((_best_cuts(order, lengths, budget) for order in orders), key=lambda each: each[0])[
        1
    ]


def _best_cuts(
    order: list[int], lengths: Sequence[tuple[int, int]], budget: int
) -> tuple[float, list[list[int]]]:
    costs, starts = [0.0], [0]
    for end in range(1, len(order) + 1):
        options: list[tuple[float, int]] = []
        left = right = 0
        for start in range(end - 1, -1, -1):
            left, right = max(left, lengths[order[start]][0]), max(right, lengths[order[start]][1])
            tokens = (end - start) * (left + right)
            if options and tokens > budget:
                break
            options.append((costs[start] + tokens + _PASS_COST * budget, start))
        cost, start = min(options)
        costs.append(cost)
        starts.append(start)
    groups, end = [], len(order)
    while end:
        groups.append(order[starts[end] : end])
        end = starts[end]
    return costs[-1], groups
