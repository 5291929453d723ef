"""What happens between steps: reporting progress, and keeping the best model and a checkpoint."""

import logging
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
from tqdm import tqdm

from molglot.tracking import Tracker
from molglot.training.schedule import Schedule
from molglot.training.validation import Validation

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 30


class Progress(pl.Callback):
    """A bar on a terminal, else a line now and then. A logged loss is the mean since the last."""

    def __init__(self, tracker: Tracker, schedule: Schedule, log_every: int, bar: bool) -> None:
        self._tracker = tracker
        self._schedule = schedule
        self._log_every = log_every
        self._wants_bar = bar
        self._unlogged: dict[str, list[float]] = defaultdict(list)
        self._last_line = 0.0
        self._refused = 0

    def on_train_start(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self._tracker.rewind(trainer.global_step)
        hidden = None if self._wants_bar else True
        self._bar = tqdm(
            total=trainer.max_steps, initial=trainer.global_step, unit="step", disable=hidden
        )

    def on_train_batch_end(
        self, trainer: pl.Trainer, module: Any, outputs: Any, batch: Any, index: int
    ) -> None:
        step, stage = trainer.global_step, self._schedule.stage(batch.number).name
        self._refused += batch.rewrites_refused
        for name, value in outputs.items():
            self._unlogged[name].append(value)
        if step % self._log_every == 0 or step in (1, trainer.max_steps):
            self._tracker.log(
                {name: sum(each) / len(each) for name, each in self._unlogged.items()}, step
            )
            self._unlogged.clear()
        self._bar.set_description(stage, refresh=False)
        self._bar.set_postfix(loss=f"{outputs['train/loss']:.3f}", refresh=False)
        self._bar.update()
        due = (
            time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES or step == trainer.max_steps
        )
        if self._bar.disable and due:
            log.info(
                "%s: step %s of %s, loss %.3f",
                stage,
                step,
                trainer.max_steps,
                outputs["train/loss"],
            )
            self._last_line = time.monotonic()

    def on_train_end(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        self._bar.close()
        if self._refused:
            log.info(
                "%s rewrites failed or were too long, and the data's own spelling stood in.",
                self._refused,
            )


class Keeper(pl.Callback):
    """Validates, saves the best model, stops early, and checkpoints, also on Ctrl-C and SIGTERM.

    Only the last stage competes for the best model. A tie goes to the later one.
    """

    def __init__(
        self,
        checkpoint: Path,
        save_model: Callable[[], None],
        validation: Validation | None,
        tracker: Tracker | None,
        *,
        validate_every: int,
        checkpoint_every: int,
        patience: int | None,
        first_competing_step: int,
    ) -> None:
        self._checkpoint = checkpoint
        self._save_model = save_model
        self._validation = validation
        self._tracker = tracker
        self._validate_every = validate_every
        self._checkpoint_every = checkpoint_every
        self._patience = patience
        self._first_competing_step = first_competing_step
        self._state: dict[str, Any] = {"best": None, "best_step": None, "stale": 0, "done": False}
        self.interrupted = False

    @property
    def best_step(self) -> int | None:
        step: int | None = self._state["best_step"]
        return step

    def state_dict(self) -> dict[str, Any]:
        return self._state

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._state = state

    def on_train_start(self, trainer: pl.Trainer, module: pl.LightningModule) -> None:
        trainer.should_stop = self._state["done"]
        if threading.current_thread() is threading.main_thread():
            self._handlers = {
                each: signal.signal(each, self._interrupt)
                for each in (signal.SIGINT, signal.SIGTERM)
            }

    def on_train_batch_end(
        self, trainer: pl.Trainer, module: Any, outputs: Any, batch: Any, index: int
    ) -> None:
        step = trainer.global_step
        last = step == trainer.max_steps or trainer.should_stop
        validates = self._validation is not None and (last or step % self._validate_every == 0)
        if validates:
            last |= self._validate(module, step, last)
        elif last:
            self._save_model()
        self._state["done"] = last
        self.interrupted = trainer.strategy.reduce_boolean_decision(self.interrupted, all=False)
        if last or validates or self.interrupted or step % self._checkpoint_every == 0:
            scratch = self._checkpoint.with_suffix(".partial")
            trainer.save_checkpoint(scratch, weights_only=False)
            if trainer.is_global_zero:
                scratch.replace(self._checkpoint)
        trainer.should_stop = last or self.interrupted

    def teardown(self, trainer: pl.Trainer, module: pl.LightningModule, stage: str) -> None:
        self._restore_signals()

    def on_exception(
        self, trainer: pl.Trainer, module: pl.LightningModule, exception: BaseException
    ) -> None:
        self._restore_signals()
        if trainer.is_global_zero:
            self._checkpoint.with_suffix(".partial").unlink(missing_ok=True)

    def _validate(self, module: Any, step: int, last: bool) -> bool:
        """Returns whether patience has run out."""
        assert self._validation
        score, figures, samples = self._validation(module.passes)
        if self._tracker:
            self._tracker.log(figures, step)
            self._tracker.log_samples("validation", samples)
            shown = ", ".join(
                f"{name.removeprefix('validation/')} {value:.3f}"
                for name, value in list(figures.items())[:4]
            )
            log.info("Validation at step %s: %s", step, shown)
        if step <= self._first_competing_step and not last:
            return False
        best = self._state["best"]
        self._state["stale"] = 0 if best is None or score > best else self._state["stale"] + 1
        if best is None or score >= best:
            self._save_model()
            self._state |= {"best": score, "best_step": step}
        return self._patience is not None and self._state["stale"] >= self._patience

    def _interrupt(self, number: int, frame: Any) -> None:
        """Finish the step and save. A second Ctrl-C stops at once."""
        self.interrupted = True
        self._restore_signals()
        log.info("Stopping after this step, with a checkpoint.")

    def _restore_signals(self) -> None:
        for number, handler in vars(self).pop("_handlers", {}).items():
            signal.signal(number, handler)
