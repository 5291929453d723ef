"""MoleculeNet's yes-or-no sets, on a scaffold split."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from molglot.cache import data_folder
from molglot.downloads import download
from molglot.records import Example
from molglot.sources.base import SMILES, Rows, Source, read_flag
from molglot.sources.splits import split_by_scaffold
from molglot.sources.tables import Column, Row

URL = "https://deepchemdata.s3-us-west-1.amazonaws.com/datasets"


class MoleculeNet(Source):
    _file: str
    _published_rows: int

    def __init__(
        self, path: str | None = None, columns: Mapping[str, str] | None = None, url: str = URL
    ) -> None:
        super().__init__(path, columns)
        self._url = url.rstrip("/")

    def download(self) -> Path:
        return download(f"{self._url}/{self._file}", data_folder() / "moleculenet" / self._file)

    def convert(self, row: Row) -> Example:
        example = super().convert(row)
        label = read_flag(example.inputs["label"], "the label")
        return replace(example, inputs={**example.inputs, "label": label})

    def divide(self, examples: list[Example], held_out: Sequence[str]) -> dict[str, list[Example]]:
        return split_by_scaffold(examples, held_out)

    def is_used_whole(self) -> bool:
        """A copy of the public file is split too: whole, it would test on training rows."""
        if not super().is_used_whole():
            return False
        whole = super().rows()
        return (
            self.path is not None
            and len(whole.examples) + len(whole.skipped) != self._published_rows
        )

    def rows(self, split: str | None = None) -> Rows:
        if split is not None or self.is_used_whole() or not super().is_used_whole():
            return super().rows(split)
        test = super().rows("test")
        return replace(
            test, notes=[*test.notes, f"These are {self.title}'s scaffold-split test rows."]
        )


class Bbbp(MoleculeNet):
    title = "BBBP"
    columns: Mapping[str, Column] = {
        "smiles": SMILES,
        "label": Column(("p_np", "label", "class", "y")),
    }
    _file = "BBBP.csv"
    _published_rows = 2050


class Bace(MoleculeNet):
    title = "BACE"
    columns: Mapping[str, Column] = {"smiles": SMILES, "label": Column(("Class", "label", "y"))}
    _file = "bace.csv"
    _published_rows = 1513
