"""Validation by generation, through the evaluator that benchmarks use."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import torch

from molglot.evaluation.predictions import generate_distinct
from molglot.evaluation.scoring import score_examples
from molglot.evaluation.task_benchmark import sample_line
from molglot.models.local.codec import Codec
from molglot.models.local.decoder import Decoder
from molglot.models.protocols import Decoding
from molglot.records import Completion, Example
from molglot.tasks.base import Task
from molglot.training import sharding
from molglot.training.losses import Passes


class Validation:
    """Greedy, for one candidate, and little past the longest target: a young model rambles."""

    def __init__(self, sets: Sequence[tuple[Task, list[Example]]], codec: Codec) -> None:
        self._sets = sets
        self._codec = codec
        for task, _ in sets:
            task.prepare_scoring()

    def __call__(self, passes: Passes) -> tuple[float, dict[str, float], list[dict[str, Any]]]:
        """The score to maximise, all headline metrics, and the samples, the same on every rank."""
        watched, samples = [], []
        figures: dict[str, float] = {}
        for task, examples in self._sets:
            passes.eval()
            with sharding.gathered(passes):
                answers = self._answers(passes.network, task, examples)
            passes.train()
            rows = score_examples(task, examples, answers)
            metrics = task.summarize(rows).metrics
            name = task.watched or task.headline[0]
            watched.append(fmean(row.score.values.get(name, 0) for row in rows))
            figures |= {
                f"validation/{task.name}/{m}": metrics[m].value
                for m in task.headline
                if m in metrics
            }
            samples += [sample_line(task, row) for row in rows]
        return fmean(watched), figures, samples

    def _answers(self, network: Any, task: Task, examples: list[Example]) -> dict[str, Completion]:
        longest = max(map(len, self._codec.targets([task.target(example) for example in examples])))
        described = task.settings().get("describe_first")
        limit = (
            self._codec.target_limit
            if described
            else min(self._codec.target_limit, longest * 5 // 4 + 4)
        )
        decoder = Decoder(network, self._codec, Decoding(beams=1, max_new_tokens=limit))
        requests = [replace(task.request(example), candidates=1) for example in examples]
        if not torch.distributed.is_initialized():
            return {each.id: each for each in generate_distinct(decoder.generate, requests)}
        rank, ranks = torch.distributed.get_rank(), torch.distributed.get_world_size()
        shares: list[Any] = [None] * ranks
        torch.distributed.all_gather_object(
            shares, list(generate_distinct(decoder.generate, requests[rank::ranks]))
        )
        return {each.id: each for share in shares for each in share}
