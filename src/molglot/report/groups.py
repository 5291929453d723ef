"""Runs that differ only in their seed, taken together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from molglot.report import settings
from molglot.report.evaluations import Evaluation
from molglot.report.intervals import Value, over_seeds
from molglot.report.scales import bounds


@dataclass(frozen=True, eq=False)
class Group:
    """One arm of a study on one benchmark. Its runs have distinct seeds."""

    runs: Sequence[Evaluation]
    settings: settings.Settings
    label: str = ""

    @property
    def first(self) -> Evaluation:
        return self.runs[0]

    @property
    def checksums(self) -> set[str]:
        return {run.checksum for run in self.runs}

    @property
    def size(self) -> str:
        least, most = min(run.n for run in self.runs), max(run.n for run in self.runs)
        return str(least) if least == most else f"{least} to {most}"

    @cached_property
    def metrics(self) -> dict[str, Value]:
        values = defaultdict(list)
        for run in self.runs:
            for name, value in run.metrics.items():
                values[name].append(value)
        return {name: over_seeds(each).within(*bounds(name)) for name, each in values.items()}


def group_seeds(evaluations: Sequence[Evaluation]) -> tuple[list[Group], list[str]]:
    """The groups among one benchmark's results, and notes on those that repeat a seed."""
    same_data = len({each.checksum for each in evaluations}) == 1
    groups: list[Group] = []
    notes = []
    for run in evaluations:
        telling = settings.telling(run.settings, same_data)
        alike = [
            group
            for group in groups
            if settings.identity(group.settings) == settings.identity(telling)
            and all(_same_exam(run, other) for other in group.runs)
        ]
        twins = [other for group in alike for other in group.runs if other.seed == run.seed]
        if copy := next((other for other in twins if _scores(other) == _scores(run)), None):
            notes.append(f"{run.name} repeats {copy.name}, and is counted once.")
            continue
        if twins:
            notes.append(
                f"{run.name} has the settings and seed of {twins[0].name} but other scores, so "
                "it is shown apart."
            )
        home = next((g for g in alike if all(other.seed != run.seed for other in g.runs)), None)
        if home:
            groups[groups.index(home)] = replace(home, runs=[*home.runs, run])
        else:
            groups.append(Group([run], telling))
    return groups, notes


def labelled(groups: Sequence[Group], everywhere: Sequence[Group]) -> list[Group]:
    """Each is named by what tells it from the rest, or if alone, from the report's other arms."""
    arms = [group.settings for group in (groups if len(groups) > 1 else everywhere)]
    if len(groups) == 1:
        arms = [{k: v for k, v in arm.items() if not k.startswith("benchmark.")} for arm in arms]
    keys = settings.enough_to_tell(arms)
    labels = [_label(group, keys, arms) for group in groups]
    uses = Counter(labels)
    return [
        replace(group, label=label if uses[label] == 1 else f"{label} ({group.first.name})")
        for group, label in zip(groups, labels, strict=True)
    ]


def _label(group: Group, keys: Sequence[str], arms: Sequence[settings.Settings]) -> str:
    """A null setting is named only where there is nothing else to say."""
    own = [key for key in keys if key in group.settings]
    named = [key for key in own if group.settings[key] is not None] or own
    label = ", ".join(f"{key}={settings.written(key, group.settings, arms)}" for key in named)
    return label or settings.path_end(str(group.settings.get("model") or group.first.model))


def _same_exam(one: Evaluation, other: Evaluation) -> bool:
    """The same examples, or another seed's draw from the same data."""
    redrawn = one.is_sample and one.data == other.data and one.sample_seed != other.sample_seed
    same_task = (one.task, one.version) == (other.task, other.version)
    return same_task and (one.checksum == other.checksum or redrawn)


def _scores(run: Evaluation) -> dict[str, float]:
    return {name: value.mean for name, value in run.metrics.items()}
