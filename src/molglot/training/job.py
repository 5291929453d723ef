"""One training job, from data to a saved model."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from molglot.errors import MolglotError, require_count
from molglot.evaluation.benchmark import Benchmark
from molglot.evaluation.results import write_skipped
from molglot.files import atomic, write_text
from molglot.models.local.batches import is_out_of_memory
from molglot.models.local.codec import Codec
from molglot.models.local.loading import load_network, load_tokenizer
from molglot.models.local.spec import LocalModel
from molglot.models.local.vocabulary import lossless
from molglot.models.runs import CHECKPOINT, MOLECULES
from molglot.tracking import Tracker
from molglot.training import sharding
from molglot.training.adapters import Lora, initialize_new_tokens
from molglot.training.audit import Audit
from molglot.training.callbacks import Keeper, Progress
from molglot.training.data import Data
from molglot.training.invariance import Invariance
from molglot.training.lightning import make_trainer
from molglot.training.losses import Passes
from molglot.training.module import FineTuning
from molglot.training.schedule import Optimization, Schedule
from molglot.training.speedups import collecting_rarely, flushing_subnormals, speed_up
from molglot.training.steps import Steps, vocabulary_texts
from molglot.training.validation import Validation

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """`batch_size` is a step's examples over all devices, before any accumulation."""

    model: LocalModel
    data: Data
    adapter: Lora | None
    trainer: Mapping[str, Any]
    optimizer: Optimization = field(default_factory=Optimization)
    invariance: Invariance = field(default_factory=Invariance)
    notation: str = "smiles"
    encodable_only: bool = False
    seed: int = 0
    batch_size: int = 16
    token_budget: int | None = None
    gradient_checkpointing: bool = False
    checkpoint_every: int = 200
    patience: int | None = None
    workers: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.model, LocalModel):
            raise MolglotError("Only a local model can be trained.")
        for name in ("batch_size", "token_budget", "checkpoint_every", "patience"):
            require_count(name, getattr(self, name), unset=name in ("token_budget", "patience"))
        for name in ("seed", "workers"):
            require_count(name, getattr(self, name), least=0, unset=False)
        has_tasks = bool(self.data.task_makers())
        if not (has_tasks or self.invariance.weight):
            raise MolglotError("data=molecules has no task, so it needs invariance.weight above 0.")
        if has_tasks and self.model.kind == "encoder":
            raise MolglotError(
                "An encoder cannot learn to answer. Train it with experiment=invariance."
            )
        if self.adapter and not self.adapter.pretrained_only and self.model.name_or_path is None:
            raise MolglotError(
                "A model from scratch has nothing for LoRA to adapt. Use adapter=none."
            )


class Job:
    """Making one reads the data and loads the model, so mistakes show before any writing."""

    @collecting_rarely()
    @flushing_subnormals()
    def __init__(self, recipe: Recipe, closing: Sequence[Benchmark] = ()) -> None:
        self._recipe = recipe
        spec = recipe.model
        self.model = replace(spec, prompt_style="brief") if spec.prompt_style == "auto" else spec
        needs_selfies = recipe.notation == "selfies" or recipe.encodable_only
        self.course = recipe.data.course(
            self.model.prompting(recipe.notation), needs_selfies, closing
        )
        audit = Audit(self.course)
        stock = load_tokenizer(
            spec, vocabulary_texts(self.course, recipe.invariance, recipe.notation)
        )
        tokenizer = lossless(stock, audit.characters())
        network = load_network(spec, tokenizer, recipe.seed)
        self.codec = Codec(spec, tokenizer, network.config)
        audit.drop_unfit(self.codec)
        self._saver = self._adapted(network, list(range(len(stock), len(tokenizer))))
        limits = recipe.trainer
        self.schedule = Schedule(
            self.course,
            recipe.batch_size * limits["accumulate_grad_batches"],
            recipe.seed,
            None if limits["max_steps"] == -1 else limits["max_steps"],
            None if limits["max_epochs"] == -1 else limits["max_epochs"],
        )
        self.steps = Steps(
            self.schedule,
            self.codec,
            recipe.invariance,
            recipe.notation,
            recipe.seed,
            recipe.workers,
        )
        self.module = FineTuning(
            Passes(network, self.codec.pad_id),
            self.schedule,
            recipe.optimizer,
            recipe.invariance,
            seed=recipe.seed,
            tokens=recipe.token_budget,
            clip=limits["gradient_clip_val"],
            recompute=recipe.gradient_checkpointing,
            from_scratch=spec.name_or_path is None,
            data_digest=audit.digest,
        )
        self._validation = (
            Validation(self.course.validation, self.codec) if self.course.validation else None
        )
        self._validate_every = self._validation_interval()
        self._trainer = make_trainer(recipe.trainer, self.schedule.steps)

    @flushing_subnormals()
    def fit(self, folder: Path, tracker: Tracker | None) -> None:
        """Train, from the folder's checkpoint if it has one. Only the first rank has a tracker."""
        recipe, trainer, checkpoint = self._recipe, self._trainer, folder / CHECKPOINT
        keeper = Keeper(
            checkpoint,
            lambda: self._save(folder, writes=tracker is not None),
            self._validation,
            tracker,
            validate_every=self._validate_every,
            checkpoint_every=recipe.checkpoint_every,
            patience=recipe.patience,
            first_competing_step=self.schedule.last_stage_start,
        )
        callbacks: list[Any] = []
        if tracker:
            write_text(
                folder / MOLECULES, "".join(f"{key}\n" for key in sorted(self.course.trained_on))
            )
            write_skipped(folder, self.course.skipped)
            shown = recipe.trainer["log_every_n_steps"], recipe.trainer["enable_progress_bar"]
            callbacks.append(Progress(tracker, self.schedule, *shown))
        # After Lightning's timer, so that the keeper sees a stop coming.
        trainer.callbacks.extend([*callbacks, keeper])  # type: ignore[attr-defined]
        try:
            trainer.fit(
                self.module,
                self.steps,
                ckpt_path=checkpoint if checkpoint.is_file() else None,
                weights_only=True,
            )
        except (RuntimeError, MemoryError) as error:
            if is_out_of_memory(error):
                raise MolglotError(
                    "Out of memory. Lower token_budget, or set gradient_checkpointing=true."
                ) from error
            raise
        if torch.distributed.is_initialized():
            torch.distributed.destroy_process_group()
        if keeper.interrupted:
            raise KeyboardInterrupt
        steps = trainer.global_step
        kept = f"The model kept is from step {keeper.best_step or steps} of {steps}"
        early = f", where training stopped short of {self.schedule.steps}"
        self.course.notes.append(f"{kept}{early * (steps < self.schedule.steps)}.")
        if tracker:
            log.info(self.course.notes[-1])

    def _adapted(self, network: Any, new_tokens: list[int]) -> Any:
        """Prepare the network in place, and return what saves it."""
        recipe, tokenizer = self._recipe, self.codec.tokenizer
        if new_tokens:
            self.course.notes.append(
                f"Added to the tokenizer: {' '.join(tokenizer.convert_ids_to_tokens(new_tokens))}"
            )
            if len(tokenizer) > network.config.vocab_size and recipe.adapter:
                self.course.notes.append(
                    "The embeddings grew, so plain peft cannot load the adapter: use molglot "
                    "export."
                )
            initialize_new_tokens(network, new_tokens, tokenizer.unk_token_id)
        if recipe.gradient_checkpointing:
            network.activation_checkpointing_enable({"use_reentrant": False})
        torch.manual_seed(recipe.seed)
        adapts = recipe.adapter and recipe.model.name_or_path is not None
        saver = (
            recipe.adapter.attach(network, recipe.model.kind, new_tokens)
            if recipe.adapter and adapts
            else network
        )
        speed_up(network)
        return saver

    def _save(self, folder: Path, writes: bool) -> None:
        state = sharding.whole_state(self._saver)
        adapted = self._saver is not self.module.passes.network
        if writes:
            with atomic(folder / ("adapter" if adapted else "model")) as scratch:
                self._saver.save_pretrained(
                    scratch, state_dict=state, **{"save_embedding_layers": False} if adapted else {}
                )
                self.codec.tokenizer.save_pretrained(scratch)
                (scratch / "README.md").unlink(missing_ok=True)  # peft's blank model card.

    def _validation_interval(self) -> int:
        """Steps if whole, else a share of an epoch, as in Lightning. Unset, up to ten a run."""
        settings = self._recipe.trainer
        interval, epoch = settings["val_check_interval"], self.schedule.steps_an_epoch
        if isinstance(interval, float) and 0 < interval <= 1:
            return math.ceil(interval * epoch)
        require_count("trainer.val_check_interval", interval)
        if epochs := settings["check_val_every_n_epoch"]:
            return int(interval or epochs * epoch)
        return int(interval or max(100, math.ceil(self.schedule.steps / 10)))
