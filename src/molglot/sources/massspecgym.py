"""MassSpecGym, and the user's own spectra."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from molglot.downloads import DownloadError, download_from_hub
from molglot.errors import require_count
from molglot.records import Example, Skipped
from molglot.sources.base import Rows, Source, listed
from molglot.sources.spectra import read_spectra
from molglot.sources.splits import molecule_keys

REPOSITORY = "roman-bushuiev/MassSpecGym"


class MassSpecGym(Source):
    title = "MassSpecGym"

    def __init__(
        self,
        path: str | None = None,
        columns: Mapping[str, str] | None = None,
        file: str = "data/MassSpecGym1.5.tsv",
        max_peaks: int = 60,
        one_per_molecule: bool = False,
    ) -> None:
        super().__init__(path, columns)
        require_count("max_peaks", max_peaks)
        self.max_peaks = max_peaks
        self._file = file
        self._one_per_molecule = one_per_molecule

    def download(self) -> Path:
        path = download_from_hub(REPOSITORY, [self._file]) / self._file
        if not path.is_file():
            raise DownloadError(f"{REPOSITORY} has no {self._file}.")
        return path

    def read(self, file: Path, first_row: int) -> tuple[list[tuple[int, Example]], Rows, int]:
        spectra = read_spectra(file, self.named, self.max_peaks)
        lined = list(zip(spectra.lines, spectra.examples, strict=True))
        unknown = [
            Skipped(line, "no structure") for line, each in lined if "smiles" not in each.inputs
        ]
        notes = list(spectra.notes)
        if unknown:
            notes.append("Spectra with no structure cannot be scored; molglot predict takes them.")
        found = Rows([], notes, listed(file, [*spectra.skipped, *unknown]))
        known = [(line, each) for line, each in lined if "smiles" in each.inputs]
        return known, found, len(lined) + len(spectra.skipped)

    def published_as(self, split: str | None, examples: Sequence[Example]) -> str | None:
        return None if self._one_per_molecule else super().published_as(split, examples)

    def rows(self, split: str | None = None) -> Rows:
        """A molecule's spectra are not independent, so the bootstrap draws them as one cluster."""
        rows = super().rows(split)
        keyed = list(zip(molecule_keys(rows.examples), rows.examples, strict=True))
        if self._one_per_molecule:
            first = {key: example.id for key, example in reversed(keyed)}
            keyed = [(key, example) for key, example in keyed if first[key] == example.id]
        clustered = [
            replace(example, tags={**example.tags, "cluster": key}) for key, example in keyed
        ]
        return rows.keeping(clustered, "repeat a molecule, and are left out")
