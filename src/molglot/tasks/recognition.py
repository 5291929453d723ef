"""Answer a question about a molecule's structure, and point at the atoms.

Count the halogen atoms in FCCCl
-> <count>2</count> <atom_indices>[0, 3]</atom_indices>
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from molglot.chem.facts import CLASS_TARGETS, SUBTASKS, Label
from molglot.chem.notation import to_selfies
from molglot.chem.rewrites import Spelling
from molglot.errors import MolglotError, require_choice
from molglot.metrics.bootstrap import Resampled, average
from molglot.metrics.classification import majority_share
from molglot.records import Completion, Example, Query, Request, Score, Status
from molglot.tasks.answers import after_reasoning, last_tagged
from molglot.tasks.base import Prompting, Scored, Summary, Task
from molglot.tasks.images import IMAGE_SOURCES, picture
from molglot.tasks.recognition_answers import read_groups, read_value
from molglot.tasks.recognition_questions import QUESTIONS, full_template


class Recognition(Task):
    name = "recognition"
    headline = ("accuracy", "localization")
    reference_field = "label"
    shuffles = False

    def __init__(self, prompting: Prompting, locate: bool = True, image: str = "none") -> None:
        """With `locate` off, only counts and classes are asked and scored."""
        super().__init__(prompting)
        require_choice("benchmark.image", image, IMAGE_SOURCES)
        self._locate = locate
        self._image = image

    def settings(self) -> dict[str, Any]:
        return {"locate": self._locate, "image": self._image}

    def pose(self, row: Example) -> Example:
        example = super().pose(row)
        label: Label | None = example.reference
        if label and label.value and not label.groups and self._locates(row.tags["subtask"]):
            raise MolglotError(
                "The data has no result_2 column, which lists the atoms. Add it, or ask for counts "
                "alone with benchmark.locate=false (data.locate=false in training)."
            )
        return example

    def template(self, example: Example) -> str:
        subtask = example.tags["subtask"]
        if self.prompting.style == "brief":
            return QUESTIONS[subtask].brief + " in {molecule}"
        return full_template(subtask, locate=self._locates(subtask), pictured=self._image != "none")

    def fields(self, example: Example) -> dict[str, str]:
        fields = super().fields(example)
        if self._image != "none":
            fields["molecule"] = "the structure in the image"
        targets = self._as_shown(example).inputs["target_atoms"]
        names = ["target_atom"] if len(targets) == 1 else ["target_atom_0", "target_atom_1"]
        return fields | dict(zip(names, map(str, targets), strict=False))

    def request(self, example: Example) -> Request:
        return replace(
            super().request(example),
            image=picture(example, self._image, example.inputs["target_atoms"]),
            query=Query(smiles=example.inputs["smiles"], topic=example.tags["subtask"]),
        )

    def respell(self, example: Example, spelling: Spelling) -> Example:
        if not spelling.new_index:
            raise MolglotError(
                "benchmark.rewritten does not say where each atom went, which recognition needs. "
                "Use benchmark.rewrites alone."
            )
        return super().respell(_renumbered(example, spelling.new_index), spelling)

    def target(self, example: Example) -> str:
        subtask = example.tags["subtask"]
        label: Label = self._as_shown(example).reference
        tag = QUESTIONS[subtask].tag
        answer = f"<{tag}>{label.value}</{tag}>"
        if not (label.groups and self._locates(subtask)):
            return answer
        lists = ", ".join(map(str, _ordered(label.groups)))
        return f"{answer} <atom_indices>{lists}</atom_indices>"

    def score(self, example: Example, completion: Completion) -> Score:
        subtask = example.tags["subtask"]
        label: Label = self._as_shown(example).reference
        text = after_reasoning(completion.text)
        value = read_value(last_tagged(text, QUESTIONS[subtask].tag) or "", subtask)
        values = {"accuracy": float(value == label.value)}
        if self._locates(subtask):
            # Words in place of a list name no atoms, which is right for a count of 0.
            groups = read_groups(last_tagged(text, "atom_indices") or "", subtask) or ()
            located = _ordered(groups) == _ordered(label.groups)
            values["localization"] = float(value == label.value and located)
        # The atoms stay out of the answer, which is compared across rewrites that renumber them.
        return Score(values, None, Status.NO_ANSWER) if value is None else Score(values, str(value))

    def summarize(self, rows: Sequence[Scored]) -> Summary:
        """Each subtask's metrics, and their unweighted means."""
        by_subtask = defaultdict(list)
        for row in rows:
            by_subtask[row.example.tags["subtask"]].append(row)
        parts = {
            name: self._summarize_subtask(name, by_subtask[name])
            for name in SUBTASKS
            if name in by_subtask
        }
        summary = Summary()
        for metric in self.headline:
            if known := [part.metrics[metric] for part in parts.values() if metric in part.metrics]:
                summary.metrics[metric] = average(known)
        if "localization" in summary.metrics:
            # The paper's overall figure also takes in the class subtasks, by their accuracy.
            summary.metrics["paper_localization"] = average(
                [p.metrics.get("localization", p.metrics["accuracy"]) for p in parts.values()]
            )
        for name, part in parts.items():
            summary.add_slice(name, part)
        if len(parts) < len(SUBTASKS):
            summary.notes.append(
                f"Overall figures cover {len(parts)} of the {len(SUBTASKS)} subtasks."
            )
        return summary

    def _summarize_subtask(self, subtask: str, rows: list[Scored]) -> Summary:
        resampled = Resampled([row.score.values for row in rows], stream=subtask)
        labels = [self._as_shown(row.example).reference for row in rows]
        chances = {
            "accuracy": majority_share([label.value for label in labels]),
            "localization": majority_share([str(_ordered(label.groups)) for label in labels]),
        }
        return Summary(
            {name: resampled.mean(name).with_chance(chances[name]) for name in resampled.sums}
        )

    def _locates(self, subtask: str) -> bool:
        return self._locate and subtask not in CLASS_TARGETS

    def _as_shown(self, example: Example) -> Example:
        """The example with the indices that the model sees: SELFIES can reorder a few molecules."""
        if self.prompting.notation == "smiles" or self._image != "none":
            return example
        return _renumbered(example, to_selfies(example.inputs["smiles"]).new_index)


def _ordered(groups: Iterable[Iterable[int]]) -> list[list[int]]:
    return sorted(sorted(group) for group in groups)


def _renumbered(example: Example, new_index: Sequence[int]) -> Example:
    label: Label = example.reference
    groups = tuple(tuple(new_index[atom] for atom in group) for group in label.groups)
    targets = tuple(new_index[atom] for atom in example.inputs["target_atoms"])
    return replace(
        example,
        inputs={**example.inputs, "target_atoms": targets},
        reference=Label(label.value, groups),
    )
