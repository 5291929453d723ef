"""Structure descriptions: MolLangData, or any file in its columns or those that we synthesize."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from molglot.downloads import download_from_hub
from molglot.errors import (
    MolglotError,
    require_choice,
)
from molglot.records import Example
from molglot.sources.base import SMILES, BadRow, Rows, Source, read_flag
from molglot.sources.folders import split_named
from molglot.sources.splits import HELD_OUT, molecule_keys, split_by_molecule
from molglot.sources.tables import Column, Row

REPOSITORY = "ChemFM/MolLangData"
DIFFICULTIES = ("easy", "medium", "hard")


class MolLangData(Source):
    title = "MolLangData"
    columns: Mapping[str, Column] = {
        "smiles": SMILES,
        "description": Column(("structure_description", "description")),
        "final_pass": Column(("final_pass",), required=False),
        "difficulty": Column(("difficulty_level", "difficulty"), required=False),
    }

    def __init__(
        self,
        path: str | None = None,
        columns: Mapping[str, str] | None = None,
        difficulty: Sequence[str] | str | None = None,
        final_pass: bool = True,
    ) -> None:
        super().__init__(path, columns)
        self._difficulties = [difficulty] if isinstance(difficulty, str) else list(difficulty or ())
        for each in self._difficulties:
            require_choice("data.difficulty", each, DIFFICULTIES)
        self._final_pass = final_pass

    def download(self) -> Path:
        return download_from_hub(REPOSITORY, ["*generated*", "*validated*"])

    def convert(self, row: Row) -> Example:
        example = super().convert(row)
        text = example.inputs["description"].split("<description>")[-1]
        if not (text := text.split("</description>")[0].strip()):
            raise BadRow("no description")
        passed = read_flag(example.inputs.get("final_pass", "true"), "final_pass")
        tags = {
            "difficulty": example.inputs.get("difficulty", "").lower(),
            "passed": "yes" * passed,
        }
        inputs = {"smiles": example.inputs["smiles"], "description": text}
        return replace(example, inputs=inputs, tags={**example.tags, **tags})

    def rows(self, split: str | None = None) -> Rows:
        rows = (
            self._validated_held_out(split) if "validated" in self._files else super().rows(split)
        )
        if self._final_pass:
            rows = rows.keeping(
                [each for each in rows.examples if each.tags["passed"]], "fail final_pass"
            )
        if self._difficulties:
            kept = [each for each in rows.examples if each.tags["difficulty"] in self._difficulties]
            rows = rows.keeping(kept, "are of another difficulty, or of none")
        if not rows.examples:
            raise MolglotError(
                f"data.difficulty and data.final_pass leave no {split} rows. {rows.notes[-1]}"
            )
        return rows

    def _validated_held_out(self, split: str | None) -> Rows:
        validated = super().rows("validated")
        split = split_named(split or "test") or split
        require_choice("benchmark.split", split, ("train", *HELD_OUT, "validated"))
        if split == "validated":
            return validated
        if split != "train":
            halves = split_by_molecule(validated.examples, ["validation"], share=0.5)
            return validated.keeping(halves["validation" if split == "validation" else "train"])
        if "train" not in self._files:
            raise MolglotError(
                f"{self._location} has validated_data, but no generated_data to train on."
            )
        generated = self._given("train")
        held_out = set(molecule_keys(validated.examples))
        keyed = zip(generated.examples, molecule_keys(generated.examples), strict=True)
        kept = [example for example, key in keyed if key not in held_out]
        return generated.keeping(kept, "are of validated molecules, and are held out")
