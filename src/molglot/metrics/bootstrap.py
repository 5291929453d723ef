"""Seeded bootstrap estimates, which can be averaged and subtracted with their uncertainty."""

import zlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

REPLICATES = 1000
_MAX_DRAWS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Estimate:
    """A value, the same value over resampled data, and the score of no skill."""

    value: float
    replicates: Floats | None = field(default=None, repr=False)
    chance: float | None = None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% percentile interval."""
        if self.replicates is None or np.isnan(self.replicates).all():
            return None
        low, high = np.nanpercentile(self.replicates, [2.5, 97.5])
        return float(low), float(high)

    def with_chance(self, chance: float | None) -> "Estimate":
        return replace(self, chance=chance)

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The difference. It is paired if both were resampled from the same examples in order."""
        if self.replicates is None or other.replicates is None:
            return Estimate(self.value - other.value)
        return Estimate(self.value - other.value, self.replicates - other.replicates)


def average(estimates: Sequence[Estimate]) -> Estimate:
    """The unweighted mean, as over subtasks."""
    replicates = [each.replicates for each in estimates if each.replicates is not None]
    chances = [each.chance for each in estimates if each.chance is not None]
    return Estimate(
        float(np.mean([each.value for each in estimates])),
        np.mean(replicates, axis=0) if len(replicates) == len(estimates) else None,
        float(np.mean(chances)) if len(chances) == len(estimates) else None,
    )


class Resampled:
    """Sums of per-example values: over the data itself (row 0), then over each resample.

    Examples of one cluster, such as the spectra of a molecule, are drawn together. The draws
    depend only on `stream` and the number of clusters, which is what pairs two estimates.
    """

    def __init__(
        self,
        values: Sequence[Mapping[str, float]],
        clusters: Sequence[Hashable] | None = None,
        stream: str = "",
    ) -> None:
        names = list(dict.fromkeys(name for row in values for name in row))
        table = np.array([[row.get(name, np.nan) for name in names] for row in values], float)
        columns = np.hstack([np.nan_to_num(table), ~np.isnan(table)])
        if clusters is not None:
            number = {cluster: index for index, cluster in enumerate(dict.fromkeys(clusters))}
            merged = np.zeros((len(number), columns.shape[1]))
            np.add.at(merged, [number[cluster] for cluster in clusters], columns)
            columns = merged
        totals = resample(len(columns), lambda weights: weights @ columns, stream)
        self.sums = dict(zip(names, totals[:, : len(names)].T, strict=True))
        self._counts = dict(zip(names, totals[:, len(names) :].T, strict=True))

    def mean(self, name: str) -> Estimate:
        """The mean over the examples that have this value."""
        with np.errstate(invalid="ignore"):
            return estimate(self.sums[name] / self._counts[name])


def resample(size: int, statistic: Callable[[Floats], Floats], stream: str = "") -> Floats:
    """Apply `statistic` to rows of example weights: all ones first, then each resample's counts."""
    random = np.random.default_rng(zlib.crc32(stream.encode()))
    results = [statistic(np.ones((1, size)))]
    at_once = max(1, _MAX_DRAWS_AT_ONCE // size)
    for start in range(0, REPLICATES, at_once):
        draws = random.integers(size, size=(min(at_once, REPLICATES - start), size))
        results.append(
            statistic(np.array([np.bincount(row, minlength=size) for row in draws], float))
        )
    return np.concatenate(results)


def estimate(resampled: Floats) -> Estimate:
    """Wrap a statistic in the layout that `resample` returns."""
    return Estimate(float(resampled[0]), resampled[1:])
