"""MolLangBench's three sets, and files in their columns."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from molglot.chem.facts import CLASS_TARGETS, SUBTASKS, Label, target_count
from molglot.chem.parsing import try_parse
from molglot.chem.rewrites import heavy_atoms
from molglot.downloads import download_from_hub
from molglot.records import Example
from molglot.sources.base import SMILES, BadRow, Rows, Source
from molglot.sources.folders import split_named
from molglot.sources.tables import Column, Row
from molglot.tasks.recognition_answers import read_groups

REPOSITORY = "ChemFM/MolLangBench"


class _MolLangBench(Source):
    title = "MolLangBench"
    stands_alone = True

    def __init__(
        self, path: str | None = None, columns: Mapping[str, str] | None = None, image: str = "none"
    ) -> None:
        super().__init__(path, columns)
        if image == "dataset":
            picture = Column(("image", "original_image"), required=False, binary=True)
            self.columns = {**self.columns, "image": picture}
        self._counted: Counter[str] = Counter()

    def download(self) -> Path:
        return download_from_hub(REPOSITORY, [f"*{self.folder_words[0]}*"])

    def read(self, file: Path, first_row: int) -> tuple[list[tuple[int, Example]], Rows, int]:
        if first_row == 0:
            self._counted = Counter()
        return super().read(file, first_row)

    def convert(self, row: Row) -> Example:
        """The official batch files name a row by its number within its subtask, or its split."""
        subtask = row.values.get("task")
        number = self._counted[subtask] if subtask else row.number
        self._counted[subtask or ""] += 1
        example = super().convert(row)
        numbers = {"row": str(number), "set_row": str(row.number)}
        return replace(example, tags={**example.tags, **numbers})

    def rows(self, split: str | None = None) -> Rows:
        """Every split numbers its rows from 0, so the tag `split` tells their results apart."""
        rows = super().rows(split)
        if self.is_used_whole():
            return rows
        named = {"split": split_named(split or "test") or str(split)}
        return rows.keeping([replace(each, tags={**each.tags, **named}) for each in rows.examples])


class RecognitionSet(_MolLangBench):
    folder_words = ("recognition",)
    columns: Mapping[str, Column] = {
        "smiles": SMILES,
        "task": Column(("task", "subtask")),
        "target_atoms": Column(("target_atoms",), required=False),
        "result_1": Column(("result_1",)),
        "result_2": Column(("result_2",), required=False),
    }

    def convert(self, row: Row) -> Example:
        example = super().convert(row)
        inputs = dict(example.inputs)
        subtask = inputs.pop("task")
        if subtask not in SUBTASKS:
            raise BadRow("task is not one of the 18 subtasks")
        targets = sum(_groups(inputs.pop("target_atoms", ""), "", "target_atoms"), ())
        if len(targets) != target_count(subtask):
            raise BadRow(f"{subtask} needs {target_count(subtask)} target atoms")
        if not (value := re.fullmatch(r"([0-9]{1,9})(\.0)?", inputs.pop("result_1"))):
            raise BadRow("result_1 is not a whole number")
        located = inputs.pop("result_2", "")
        groups = () if subtask in CLASS_TARGETS else _groups(located, subtask, "result_2")
        listed = subtask not in CLASS_TARGETS and "result_2" in row.values
        if listed and bool(groups) != bool(int(value[1])):
            raise BadRow("result_2 does not fit the count in result_1")
        named = sum(groups, targets)
        if (
            named
            and (parsed := try_parse(inputs["smiles"]))
            and max(named) >= len(heavy_atoms(parsed))
        ):
            raise BadRow("an atom index is past the molecule's last atom")
        inputs |= {"target_atoms": targets, "label": Label(int(value[1]), groups)}
        return Example(example.id, inputs, tags={**example.tags, "subtask": subtask})


class EditingSet(_MolLangBench):
    folder_words = ("edit", "editing", "edits")
    columns: Mapping[str, Column] = {
        "smiles": Column(("original_smiles",)),
        "edit_instructions": Column(("edit_instructions",)),
        "edited_smiles": Column(("edited_smiles",)),
    }


class GenerationSet(_MolLangBench):
    folder_words = ("generation",)
    columns: Mapping[str, Column] = {
        "smiles": SMILES,
        "description": Column(("structure_description", "description")),
    }


def _groups(text: str, subtask: str, column: str) -> tuple[tuple[int, ...], ...]:
    # A spreadsheet or a data frame writes a lone index as 3.0, and an empty cell as nan.
    groups = read_groups("" if text.lower() == "nan" else text.removesuffix(".0"), subtask)
    if groups is None:
        raise BadRow(f"{column} is not a list of atom indices")
    return groups
