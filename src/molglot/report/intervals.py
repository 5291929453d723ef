"""95% intervals that cover the choice of seeds as well as the choice of examples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, variance


@dataclass(frozen=True)
class Value:
    """A mean over `seeds` runs, its interval, and the score of no skill."""

    mean: float
    low: float | None = None
    high: float | None = None
    chance: float | None = None
    seeds: int = 1

    def widened(self, margin: float) -> "Value":
        """Add an independent source of error. Each side is done alone, which keeps any skew."""
        if self.low is None or self.high is None or not margin:
            return self
        return replace(
            self,
            low=self.mean - math.hypot(self.mean - self.low, margin),
            high=self.mean + math.hypot(self.high - self.mean, margin),
        )

    def within(self, least: float, most: float) -> "Value":
        if self.low is None or self.high is None:
            return self
        return replace(self, low=max(self.low, least), high=min(self.high, most))


def over_seeds(values: Sequence[Value]) -> Value:
    """Seeds share their examples, so more of them do not narrow the examples' part."""
    means = [each.mean for each in values]
    pooled = Value(
        fmean(means),
        _mean_of_all([each.low for each in values]),
        _mean_of_all([each.high for each in values]),
        _mean_of_all([each.chance for each in values]),
        len(values),
    )
    return pooled.widened(seed_margin(means))


def seed_margin(*groups: Sequence[float]) -> float:
    """Half the t interval of one group's mean, or Welch's of the difference of two."""
    parts = [(variance(each) / len(each), len(each) - 1) for each in groups if len(each) > 1]
    total = sum(part for part, _ in parts)
    if not total:
        return 0.0
    from scipy.special import stdtrit  # Slow to import, and a single run has no use for it.

    freedom = 1 / sum((part / total) ** 2 / degrees for part, degrees in parts)
    return float(stdtrit(freedom, 0.975)) * math.sqrt(total)


def _mean_of_all(values: Sequence[float | None]) -> float | None:
    known = [each for each in values if each is not None]
    return fmean(known) if len(known) == len(values) else None
