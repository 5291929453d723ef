"""The LightningModule, for encoder-decoder and decoder-only models alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.strategies import DDPStrategy, ModelParallelStrategy
from torch.utils.checkpoint import checkpoint

from molglot.errors import MolglotError
from molglot.training import sharding
from molglot.training.invariance import Invariance
from molglot.training.losses import Passes
from molglot.training.micro_batches import micro_batches, token_budget
from molglot.training.schedule import Optimization, Schedule
from molglot.training.steps import Step

CHECKPOINT_FORMAT = 1
#: New embeddings are large, and start far from where they must end. They would otherwise lag.
NEW_EMBEDDING_RATE_FACTOR = 10


class FineTuning(pl.LightningModule):
    """A step takes one whole batch, in micro-batches, to the gradient of a plain padded batch."""

    def __init__(
        self,
        passes: Passes,
        schedule: Schedule,
        optimization: Optimization,
        invariance: Invariance,
        *,
        seed: int = 0,
        tokens: int | None = None,
        clip: float | None = None,
        recompute: bool = False,
        from_scratch: bool = False,
        data_digest: str = "",
    ) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.strict_loading = False  # A checkpoint holds only what is trained.
        self.passes = passes.train()  # from_pretrained leaves a model in eval mode.
        self._schedule = schedule
        self._optimization = optimization
        self._invariance = invariance
        self._seed = seed
        self._tokens = tokens
        self._clip = clip
        self._recompute = recompute
        self._from_scratch = from_scratch
        self._data_digest = data_digest

    def configure_model(self) -> None:
        if isinstance(self.trainer.strategy, ModelParallelStrategy):
            sharding.shard(self.passes, self.trainer.strategy.device_mesh["data_parallel"])

    def configure_optimizers(self) -> torch.optim.Optimizer:
        groups = defaultdict(list)
        for name, parameter in self.named_parameters():
            if parameter.requires_grad:
                factor = self._rate_factor(name)
                decays = parameter.ndim > 1 and factor != NEW_EMBEDDING_RATE_FACTOR
                groups[factor, decays * self._optimization.weight_decay].append(parameter)
        return torch.optim.AdamW(
            [
                {"params": members, "factor": factor, "weight_decay": decay}
                for (factor, decay), members in groups.items()
            ],
            fused=self.device.type in ("cpu", "cuda") and self.trainer.precision != "16-mixed",
        )

    def training_step(self, step: Step) -> dict[str, float]:
        assert step.number == self.global_step
        # Dropout then depends on the step alone, not on where the run was resumed.
        torch.manual_seed(hash((self._seed, step.number, self.global_rank)) % 2**63)
        optimizer: Any = self.optimizers()
        optimizer.zero_grad()
        figures = self.accumulate_gradients(step)
        if not all(torch.tensor(list(figures.values())).isfinite()):
            raise MolglotError(
                f"The loss is not finite at step {step.number + 1}, in precision "
                f"{self.trainer.precision}. "
                "Lower optimizer.learning_rate, or avoid float16, in which T5 overflows."
            )
        rate = self._optimization.rate(*self._schedule.position(step.number)[1:])
        for group in optimizer.param_groups:
            group["lr"] = rate * group["factor"]
        optimizer.step()
        return {
            f"train/{name}": value for name, value in (figures | {"learning_rate": rate}).items()
        }

    def accumulate_gradients(self, step: Step) -> dict[str, float]:
        """Returns the whole batch's losses."""
        strategy = self.trainer.strategy
        with strategy.block_backward_sync() if isinstance(strategy, DDPStrategy) else nullcontext():
            figures = self._task_gradients(step) if step.pairs else {"loss": 0.0}
            if step.views:
                figures["invariance_loss"] = self._invariance_gradients(step)
                figures["loss"] += self._invariance.weight * figures["invariance_loss"]
        if not isinstance(strategy, ModelParallelStrategy):
            # One last, empty pass has DDP average the sums once, whichever weights took part.
            trained = [each.view(-1)[0] for each in self.parameters() if each.requires_grad]
            self.manual_backward(torch.stack(trained).sum() * 0)
        return figures

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        if self._clip:
            torch.nn.utils.clip_grad_norm_(self.parameters(), self._clip)

    def on_save_checkpoint(self, saved: dict[str, Any]) -> None:
        frozen = {
            name
            for name, each in self.named_parameters(remove_duplicate=False)
            if not each.requires_grad
        }
        saved["state_dict"] = {
            name: each for name, each in saved["state_dict"].items() if name not in frozen
        }
        saved["molglot"] = {"format": CHECKPOINT_FORMAT, "data": self._data_digest}

    def on_load_checkpoint(self, saved: dict[str, Any]) -> None:
        if saved["molglot"]["format"] > CHECKPOINT_FORMAT:
            raise MolglotError("The checkpoint was written by a newer molglot. Upgrade it.")
        if saved["molglot"]["data"] != self._data_digest:
            raise MolglotError(
                "The training data has changed since the checkpoint, so the run cannot resume."
            )

    def _rate_factor(self, name: str) -> float:
        owner = self.get_submodule(name.rpartition(".")[0])
        if "trainable_tokens" in name or (
            self._from_scratch and isinstance(owner, torch.nn.Embedding)
        ):
            return NEW_EMBEDDING_RATE_FACTOR
        if self._from_scratch and name.endswith(".q.weight"):
            # T5 scales attention by starting these small, which Adam's full steps would soon undo.
            return float(self.passes.network.config.d_kv**-0.5)
        return 1

    def _task_gradients(self, step: Step) -> dict[str, float]:
        pairs = step.pairs
        tokens = sum(len(pair.target) for pair in pairs)
        if self.passes.network.config.is_encoder_decoder:
            lengths = [(len(pair.prompt), len(pair.target)) for pair in pairs]
        else:
            lengths = [(len(pair.prompt) + len(pair.target), 0) for pair in pairs]
        sums = torch.zeros(len(pairs), device=self.device)
        for share, counts in self._shares(lengths):
            losses = self.passes(pairs=[pairs[index] for index in share]) * counts
            self.manual_backward(losses.sum() * self.trainer.world_size / tokens)
            sums[share] += losses.detach()
        by_pair = self._summed_over_ranks(sums).tolist()
        figures = {"loss": sum(by_pair) / tokens}
        for task in dict.fromkeys(pair.task for pair in pairs):
            members = [index for index, pair in enumerate(pairs) if pair.task == task]
            figures[f"{task}/loss"] = sum(by_pair[i] for i in members) / sum(
                len(pairs[i].target) for i in members
            )
        return figures

    def _invariance_gradients(self, step: Step) -> float:
        """Every rank sees the whole batch's embeddings, and takes the gradient of its own."""
        places, parts = [], []
        for share, counts in self._shares([(len(ids), 0) for ids in step.views]):
            views = [step.views[index] for index in share]
            embedded = (
                checkpoint(self.passes, (), views, use_reentrant=False)
                if self._recompute
                else self.passes((), views)
            )
            places += share
            parts.append(embedded * counts)
        embedded = torch.cat(parts)
        own = embedded.new_zeros(len(step.views), embedded.shape[1])
        own = own.index_add(0, torch.tensor(places, device=self.device), embedded)
        loss = self._invariance.loss(
            own + (self._summed_over_ranks(own.detach().clone()) - own.detach())
        )
        self.manual_backward(loss * self._invariance.weight * self.trainer.world_size)
        return loss.item()

    def _shares(self, lengths: Sequence[tuple[int, int]]) -> Iterator[tuple[list[int], bool]]:
        """This rank's part of each micro-batch, and whether it counts.

        FSDP needs as many passes on every rank, so one with no part repeats another's, for nothing.
        """
        ranks = self.trainer.world_size
        self._tokens = self._tokens or token_budget(self.passes.network)
        for group in micro_batches(lengths, self._tokens * ranks):
            share = group[self.global_rank :: ranks]
            yield share or group[:1], bool(share)

    def _summed_over_ranks(self, tensor: torch.Tensor) -> torch.Tensor:
        summed: torch.Tensor = self.trainer.strategy.reduce(tensor, reduce_op="sum")
        return summed
