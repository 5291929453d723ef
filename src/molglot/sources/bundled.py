"""The molecules that ship inside RDKit, so that the quickstart needs no data set."""

import csv
from pathlib import Path

from rdkit import RDConfig

from molglot.downloads import DownloadError
from molglot.records import Example
from molglot.sources.base import Rows, Source

#: 10,000 screening compounds from the Walter and Eliza Hall Institute, with no header.
_FILE = Path(RDConfig.RDDataDir) / "Pains" / "test_data" / "wehi_mols.csv"


class BundledMolecules(Source):
    def download(self) -> Path:
        if not _FILE.is_file():
            raise DownloadError("This build of RDKit ships no sample molecules.")
        return _FILE

    def read(self, file: Path, first_row: int) -> tuple[list[tuple[int, Example]], Rows, int]:
        if file != _FILE:
            return super().read(file, first_row)
        rows = enumerate(csv.reader(file.read_text(encoding="utf-8").splitlines()), 1)
        lined = [(line, Example(name, {"smiles": smiles})) for line, (smiles, name) in rows]
        return lined, Rows([]), len(lined)
