"""Metrics for answers that are counts or classes."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from molglot.metrics.bootstrap import Estimate, Floats, estimate, resample


def majority_share(answers: Sequence[Hashable]) -> float:
    """The accuracy of always giving the most common answer."""
    return max(Counter(answers).values()) / len(answers)


def roc_auc(labels: Sequence[bool], scores: Sequence[float]) -> Estimate:
    """The chance that a positive outscores a negative, a tie counting half. Needs both classes."""
    order = np.argsort(scores)
    positive = np.array(labels)[order]
    _, tie_starts = np.unique(np.array(scores)[order], return_index=True)

    def weighted(weights: Floats) -> Floats:
        positives, negatives = (
            np.add.reduceat(weights[:, order] * members, tie_starts, axis=1)
            for members in (positive, ~positive)
        )
        wins = (positives * (negatives.cumsum(axis=1) - negatives / 2)).sum(axis=1)
        with np.errstate(invalid="ignore"):
            return wins / (positives.sum(axis=1) * negatives.sum(axis=1))

    return estimate(resample(len(labels), weighted)).with_chance(0.5)
