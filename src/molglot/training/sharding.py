"""FSDP: sharding a network by block, and gathering it to generate or to save."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.distributed.fsdp import FSDPModule, fully_shard
from torch.distributed.tensor import DTensor


def shard(passes: Any, mesh: Any) -> None:
    # A T5 block returns its position bias as a view, which nothing changes in place.
    warnings.filterwarnings("ignore", ".*FSDPT5Block.*returned a view")
    blocks = passes.network._no_split_modules or ()
    for module in [each for each in passes.modules() if type(each).__name__ in blocks]:
        fully_shard(module, mesh=mesh)
    fully_shard(passes, mesh=mesh)


@contextmanager
def gathered(passes: torch.nn.Module) -> Iterator[None]:
    """Hold whole weights on every rank, so that each can generate at its own pace."""
    sharded = [module for module in passes.modules() if isinstance(module, FSDPModule)]
    for module in sharded:
        module.set_reshard_after_forward(False, recurse=False)
        module.unshard()
    yield
    for module in sharded:
        module.reshard()
        module.set_reshard_after_forward(module is not passes, recurse=False)


def whole_state(module: torch.nn.Module) -> dict[str, torch.Tensor]:
    """Every rank must call this. Tied weights stay one tensor, and so are saved once."""
    state = module.state_dict(keep_vars=True)
    whole = {
        key: (each.full_tensor().cpu() if isinstance(each, DTensor) else each).detach()
        for key, each in {id(each): each for each in state.values()}.items()
    }
    return {name: whole[id(each)] for name, each in state.items()}
