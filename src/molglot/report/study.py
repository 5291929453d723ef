"""Everything that a report says, by benchmark, before it is given a form."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from molglot.chem.rewrites import REWRITES
from molglot.errors import require_choice
from molglot.evaluation.variants import STRUCTURE_FIRST
from molglot.report import settings
from molglot.report.comparability import choose_standard, mismatch
from molglot.report.evaluations import find_evaluations
from molglot.report.groups import Group, group_seeds, labelled
from molglot.report.paired import Comparison, compare_groups
from molglot.report.scales import leaf


@dataclass(frozen=True)
class Section:
    """One benchmark's groups. `chosen` names metrics to show in place of the headline ones."""

    benchmark: str
    groups: Sequence[Group]
    notes: Sequence[str]
    chosen: Sequence[str] = ()

    @cached_property
    def every_metric(self) -> list[str]:
        return list(dict.fromkeys(name for group in self.groups for name in group.metrics))

    @cached_property
    def headline(self) -> list[str]:
        names = (name for group in self.groups for run in group.runs for name in run.headline)
        return self._present(list(names)) or self.every_metric[:1]

    @property
    def lead(self) -> str:
        """The metric that slices are shown under."""
        return leaf(self.headline[0])

    @cached_property
    def metrics(self) -> list[str]:
        """The main table's: the headline metrics, and the first under each rewrite."""
        variants = [f"{name}/{self.lead}" for name in (*REWRITES, STRUCTURE_FIRST)]
        # SELFIES has no bleu or levenshtein, and notations are compared by their canonical forms.
        partial = [
            name for name in self.headline if any(name not in g.metrics for g in self.groups)
        ]
        canonical = [f"{name}_canonical" for name in partial]
        return self._present(self.chosen or [*self.headline, *canonical, *variants])

    @cached_property
    def standard(self) -> Group:
        return choose_standard(self.groups)

    def flag(self, group: Group) -> str:
        """Why the group cannot be compared with the standard one, if it cannot."""
        return mismatch(group, self.standard)

    @cached_property
    def differing(self) -> dict[str, list[str]]:
        """Each setting that differs, with its value in each group."""
        arms = [group.settings for group in self.groups]
        keys = settings.differing(arms)
        return {key: [settings.written(key, arm, arms) for arm in arms] for key in keys}

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return compare_groups(self.groups, self.metrics)

    def _present(self, names: Sequence[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if name in self.every_metric]


@dataclass(frozen=True)
class Study:
    sections: Sequence[Section]
    notes: Sequence[str]

    @classmethod
    def read(cls, folders: Sequence[str | Path], metrics: Sequence[str] = ()) -> "Study":
        """`metrics` replace the headline ones, and benchmarks with none of them are left out."""
        evaluations, notes = find_evaluations([Path(each).expanduser() for each in folders])
        known = dict.fromkeys(name for each in evaluations for name in each.metrics)
        for name in metrics:
            alike = [each for each in known if each.count("/") <= name.count("/")]
            require_choice("--metric", name, alike)
        by_benchmark = defaultdict(list)
        for each in evaluations:
            by_benchmark[each.benchmark].append(each)
        grouped = {name: group_seeds(each) for name, each in by_benchmark.items()}
        everywhere = [group for groups, _ in grouped.values() for group in groups]
        sections = [
            Section(name, labelled(groups, everywhere), repeats, metrics)
            for name, (groups, repeats) in grouped.items()
        ]
        return cls([each for each in sections if each.metrics], notes)

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(g.label for section in self.sections for g in section.groups))
