"""From the `trainer.*` settings to a Lightning Trainer, and to the processes that it runs in."""

import inspect
import logging
import os
import socket
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.strategies import ModelParallelStrategy

from molglot.errors import (
    MolglotError,
    require_choice,
    require_count,
    require_number,
)
from molglot.parallel import exit_with_parent

# The schedule and the callbacks apply these, since a step holds a whole batch.
_APPLIED_BY_US = (
    *(
        "max_steps",
        "max_epochs",
        "accumulate_grad_batches",
        "gradient_clip_val",
        "val_check_interval",
    ),
    *("check_val_every_n_epoch", "log_every_n_steps", "enable_progress_bar"),
)
_REPLACED = {
    "limit_train_batches": "data.limit",
    "overfit_batches": "data.limit",
    "limit_val_batches": "data.validation_limit",
    "fast_dev_run": "trainer.max_steps",
    "gradient_clip_algorithm": "trainer.gradient_clip_val",
    "logger": "logger",
    "enable_checkpointing": "checkpoint_every",
    "default_root_dir": "output_dir",
}

logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
logging.getLogger("lightning_fabric").setLevel(logging.WARNING)
warnings.filterwarnings(
    "ignore", ".*(does not have many workers|ended mid-epoch|before the epoch ended|LeafSpec)"
)


def check(settings: Mapping[str, Any]) -> None:
    for name in settings:
        if name in _REPLACED:
            raise MolglotError(f"trainer.{name} has no effect here. Use {_REPLACED[name]}=.")
        require_choice(
            "trainer.NAME",
            name,
            [each for each in inspect.signature(pl.Trainer).parameters if each not in _REPLACED],
        )
    for name in ("accumulate_grad_batches", "log_every_n_steps", "num_nodes"):
        require_count(f"trainer.{name}", settings[name], unset=False)
    require_count("trainer.check_val_every_n_epoch", settings["check_val_every_n_epoch"])
    require_number("trainer.gradient_clip_val", settings["gradient_clip_val"], unset=True)
    require_choice("trainer.strategy", settings["strategy"], ("auto", "ddp", "fsdp"))


def make_trainer(settings: Mapping[str, Any], steps: int) -> pl.Trainer:
    options = {name: value for name, value in settings.items() if name not in _APPLIED_BY_US}
    on_gpu = torch.cuda.is_available() and options["accelerator"] != "cpu"
    if options["precision"] == "auto":
        native = on_gpu and torch.cuda.is_bf16_supported(including_emulation=False)
        options["precision"] = "bf16-mixed" if native else "32-true"
    if local_ranks(settings) * settings["num_nodes"] == 1:
        options["strategy"] = "auto"
    elif options["strategy"] == "fsdp":
        options["strategy"] = ModelParallelStrategy(
            data_parallel_size=local_ranks(settings) * settings["num_nodes"],
            tensor_parallel_size=1,
            save_distributed_checkpoint=False,
        )
    else:
        options["strategy"] = "ddp"
    if not _launched_by_slurm():
        options["plugins"] = (
            [LightningEnvironment()] if "TORCHELASTIC_RUN_ID" not in os.environ else None
        )
    try:
        return pl.Trainer(
            **options,
            max_steps=steps,
            max_epochs=-1,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            use_distributed_sampler=False,
        )
    except (ValueError, TypeError, pl.utilities.exceptions.MisconfigurationException) as error:
        raise MolglotError(f"Lightning refuses the trainer settings: {error}") from error


def local_ranks(settings: Mapping[str, Any]) -> int:
    devices = settings["devices"]
    if devices in ("auto", -1):
        return max(1, torch.cuda.device_count() * (settings["accelerator"] != "cpu"))
    if not isinstance(devices, list):
        require_count("trainer.devices", devices, unset=False)
    return len(devices) if isinstance(devices, list) else int(devices)


def is_first_rank() -> bool:
    return int(os.environ.get("RANK") or (_launched_by_slurm() and os.environ["SLURM_PROCID"])) == 0


def on_every_rank(settings: Mapping[str, Any], work: Callable[..., None], *arguments: Any) -> None:
    """Lightning's own launcher would start the whole command again, a sweep's every job too."""
    ranks = local_ranks(settings)
    if ranks == 1 or "LOCAL_RANK" in os.environ or _launched_by_slurm():
        work(*arguments)
        return
    if settings["num_nodes"] > 1:
        raise MolglotError("trainer.num_nodes needs Slurm or torchrun to start the processes.")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    processes = torch.multiprocessing.spawn(
        _as_rank, (ranks, port, os.getpid(), work, arguments), ranks, join=False
    )
    try:
        while not processes.join():
            pass
    except KeyboardInterrupt:
        for process in processes.processes:  # They got the signal too, and are saving.
            process.join()
        raise
    except torch.multiprocessing.ProcessExitedException as error:
        raise MolglotError(
            f"Rank {error.error_index} stopped with exit code {error.exit_code}."
        ) from error


def _as_rank(
    rank: int,
    ranks: int,
    port: int,
    parent: int,
    work: Callable[..., None],
    arguments: Sequence[Any],
) -> None:
    threading.Thread(target=exit_with_parent, args=(parent,), daemon=True).start()
    os.environ.update(
        MASTER_ADDR="127.0.0.1", MASTER_PORT=str(port), LOCAL_RANK=str(rank), RANK=str(rank)
    )
    torch.set_num_threads(max(1, torch.get_num_threads() // ranks))
    work(*arguments)


def _launched_by_slurm() -> bool:
    return (
        int(os.environ.get("SLURM_NTASKS", "1")) > 1
        and "SLURM_PROCID" in os.environ
        and "RANK" not in os.environ
    )
