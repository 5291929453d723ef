"""A run's per-example scores, and the metrics that are means of them."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from molglot.report.evaluations import Evaluation


@dataclass(frozen=True, slots=True)
class Marks:
    """One example's scores. `subject` is what it asks about, however the prompt is worded."""

    scores: Mapping[str, float]
    stratum: str
    cluster: str
    subject: tuple[Any, ...]


class Marksheet:
    def __init__(self, run: Evaluation) -> None:
        self.run = run
        #: By variant, then id. The originals are the variant "".
        self.variants: dict[str, dict[str, Marks]] = defaultdict(dict)
        slices = {name.split("/")[0] for name in run.metrics if "/" in name}
        for sample in run.samples():
            tags, molecules = sample["tags"], sample["molecules"]
            subtask = tags.get("subtask")
            self.variants[tags.get("rewrite") or tags.get("asked") or ""][sample["id"]] = Marks(
                sample["scores"],
                subtask if subtask in slices else "",
                tags.get("cluster", sample["id"]),
                (subtask, molecules.get("input"), molecules.get("reference"), sample["reference"]),
            )

    def reproduces(self, metric: str) -> bool:
        """Whether the mean of the examples' scores, subtasks weighing the same, is the saved value.

        Trying it needs no list of corpus metrics, and holds for users' own tasks too.
        """
        variant, _, score = metric.rpartition("/")
        strata = defaultdict(list)
        for marks in self.variants[variant].values():
            if score in marks.scores:
                strata[marks.stratum].append(marks.scores[score])
        if not strata:
            return False
        mean = fmean(map(fmean, strata.values()))
        return math.isclose(mean, self.run.metrics[metric].mean, rel_tol=1e-9, abs_tol=1e-9)
