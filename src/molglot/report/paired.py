"""Differences between groups, on the examples that they share."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations
from statistics import fmean

from molglot.errors import MolglotError
from molglot.metrics.bootstrap import Estimate, Resampled, average
from molglot.report.comparability import other_data, other_task
from molglot.report.evaluations import Evaluation
from molglot.report.examples import Marks, Marksheet
from molglot.report.groups import Group
from molglot.report.intervals import Value, seed_margin

_EVERY_PAIR_UP_TO = 4
# Five examples that all fall one way have p = 1/16, yet their bootstrap interval excludes zero.
_FEWEST_THAT_DIFFER = 6


@dataclass(frozen=True)
class Difference:
    """`differing` counts the examples, or their clusters, that the two groups scored unlike."""

    metric: str
    value: Value
    shared: int
    differing: int

    @property
    def is_clear(self) -> bool:
        return self._excludes_zero and self.differing >= _FEWEST_THAT_DIFFER

    @property
    def verdict(self) -> str:
        if self.is_clear:
            return "higher" if self.value.mean > 0 else "lower"
        if self._excludes_zero:
            return "within noise: too few examples differ"
        return "within noise" if self.differing else "within noise: no example differs"

    @property
    def _excludes_zero(self) -> bool:
        low, high = self.value.low, self.value.high
        return low is not None and high is not None and (low > 0 or high < 0)


@dataclass(frozen=True)
class Comparison:
    """`group` minus `baseline`."""

    group: Group
    baseline: Group
    differences: list[Difference] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def compare_groups(groups: Sequence[Group], metrics: Sequence[str]) -> list[Comparison]:
    """Every pair of a few groups. Of many, each against the first."""
    pairs = list(combinations(groups, 2))
    if len(groups) > _EVERY_PAIR_UP_TO:
        pairs = pairs[: len(groups) - 1]
    read = cache(Marksheet)
    comparisons = []
    for baseline, group in pairs:
        try:
            comparisons.append(_compare(group, baseline, metrics, read))
        except MolglotError as error:
            comparisons.append(Comparison(group, baseline, notes=[f"Not paired: {error}"]))
    return comparisons


def _compare(
    group: Group, baseline: Group, metrics: Sequence[str], read: Callable[[Evaluation], Marksheet]
) -> Comparison:
    if reason := other_task(group, baseline):
        raise MolglotError(f"{reason}.")
    if group.first.task == "amore" and other_data(group, baseline):
        raise MolglotError("a rank depends on all the other molecules, and they differ.")
    ours, theirs = ([read(run) for run in each.runs] for each in (group, baseline))
    if group.checksums != baseline.checksums:
        _require_same_subjects(ours + theirs)
    known = [name for name in metrics if all(name in each.run.metrics for each in ours + theirs)]
    means = [name for name in known if all(each.reproduces(name) for each in ours + theirs)]
    differences = [each for name in means if (each := _difference(name, ours, theirs))]
    if means and not differences:
        raise MolglotError("they share no example ids.")
    paired = [each.metric for each in differences]
    left_out = {
        "not a mean of per-example scores": [name for name in known if name not in means],
        "not scored in every run": [
            name for name in metrics if name not in paired and (name in means or name not in known)
        ],
    }
    notes = [f"Left out, as {why}: {', '.join(names)}." for why, names in left_out.items() if names]
    if alone := [each.label for each in (group, baseline) if len(each.runs) == 1]:
        notes.append(f"One seed only, so its variation is not covered: {'; '.join(alone)}.")
    return Comparison(group, baseline, differences, notes)


def _require_same_subjects(sheets: Sequence[Marksheet]) -> None:
    """Any two files share row numbers."""
    subjects: dict[str, object] = {}
    for sheet in sheets:
        for identifier, marks in sheet.variants[""].items():
            if subjects.setdefault(identifier, marks.subject) != marks.subject:
                raise MolglotError(f"the id {identifier} names different examples in the two.")


def _difference(
    metric: str, ours: Sequence[Marksheet], theirs: Sequence[Marksheet]
) -> Difference | None:
    variant, _, score = metric.rpartition("/")
    runs = [sheet.variants[variant] for sheet in (*ours, *theirs)]
    split = len(ours)
    examples = {identifier: marks for run in runs[:split] for identifier, marks in run.items()}
    shared = {i: marks for i, marks in examples.items() if any(i in run for run in runs[split:])}
    # One row an example, and one column a run, so that a resample draws an example for all runs.
    rows = {
        i: {
            str(index): run[i].scores[score]
            for index, run in enumerate(runs)
            if i in run and score in run[i].scores
        }
        for i in sorted(shared)
    }
    estimates = _estimates(rows, shared, len(runs))
    if estimates is None:
        return None
    difference = average(estimates[:split]) - average(estimates[split:])
    means = [each.value for each in estimates]
    margin = _margin(means[:split], means[split:], ours, theirs)
    value = Value(difference.value, *(difference.interval or (None, None))).widened(margin)
    differing = {shared[i].cluster for i, row in rows.items() if _differs(row, split)}
    return Difference(metric, value, len(shared), len(differing))


def _estimates(
    rows: dict[str, dict[str, float]], marks: dict[str, Marks], runs: int
) -> list[Estimate] | None:
    """Each run's mean over subtasks, or None if a run has no score among these examples."""
    strata = defaultdict(list)
    for identifier in rows:
        strata[marks[identifier].stratum].append(identifier)
    parts = defaultdict(list)
    for name, ids in strata.items():
        resampled = Resampled([rows[i] for i in ids], [marks[i].cluster for i in ids], name)
        for column in resampled.sums:
            parts[int(column)].append(resampled.mean(column))
    return [average(parts[index]) for index in range(runs)] if len(parts) == runs else None


def _margin(
    ours: Sequence[float],
    theirs: Sequence[float],
    our_sheets: Sequence[Marksheet],
    their_sheets: Sequence[Marksheet],
) -> float:
    """Where each seed drew its own sample, the runs that drew the same one are a pair."""
    one, other = (
        {sheet.run.checksum: mean for sheet, mean in zip(sheets, means, strict=True)}
        for sheets, means in ((our_sheets, ours), (their_sheets, theirs))
    )
    if one.keys() == other.keys() and len(one) == len(ours) == len(theirs):
        return seed_margin([one[sample] - other[sample] for sample in one])
    return seed_margin(ours, theirs)


def _differs(row: dict[str, float], split: int) -> bool:
    ours = [value for column, value in row.items() if int(column) < split]
    theirs = [value for column, value in row.items() if int(column) >= split]
    if not (ours and theirs):
        return bool(ours or theirs)
    return abs(fmean(ours) - fmean(theirs)) > 1e-12
