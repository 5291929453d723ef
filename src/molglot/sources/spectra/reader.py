"""Turning a file's spectra into examples: the format, the peaks kept, and the ids."""

import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from molglot.chem.formula import formula_of, parse_formula
from molglot.chem.parsing import try_parse
from molglot.errors import MolglotError, require_choice, require_count
from molglot.records import Example, Skipped, Spectrum
from molglot.sources.spectra.entries import METADATA, Entry, is_given
from molglot.sources.spectra.mgf import mgf_entries
from molglot.sources.spectra.msp import msp_entries
from molglot.sources.spectra.table import table_entries
from molglot.sources.tables import MAX_ROWS, open_text
from molglot.sources.tables.limits import require_within
from molglot.sources.tables.streams import numbered_lines, open_bytes

_READERS: dict[str, Callable[..., Iterator[Entry | Skipped]]] = {
    ".mgf": mgf_entries,
    ".msp": msp_entries,
}
_SIGNATURES = {
    ".mgf": re.compile(rb"^(?:\xef\xbb\xbf)?\s*BEGIN IONS\s*$", re.MULTILINE),
    ".msp": re.compile(rb"^num ?peaks ?: *[0-9]+\s*$", re.MULTILINE | re.IGNORECASE),
}
_LEADING_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)?(?:[eE]\+?[0-9])?")


@dataclass
class SpectraFile:
    """`lines` holds the line on which each example starts."""

    examples: list[Example] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_spectra(
    path: Path, named: Mapping[str, str] | None = None, max_peaks: int = 60
) -> SpectraFile:
    """`named` gives the file's own header or key for some fields. SMILES are left unchecked."""
    require_count("max_peaks", max_peaks)
    read = SpectraFile()
    numbers = []
    incomplete = []
    cut = 0
    for entry in _entries(path, named or {}):
        if isinstance(entry, Skipped):
            read.skipped.append(entry)
        elif fault := _fault(entry):
            read.skipped.append(Skipped(entry.line, fault))
        else:
            require_within(path, entry.number + 1, MAX_ROWS, "spectra")
            peaks = [peak for peak in zip(entry.mzs, entry.intensities, strict=True) if peak[1]]
            if len(peaks) > max_peaks:
                cut += 1
                peaks = sorted(peaks, key=lambda peak: -peak[1])[:max_peaks]
            read.examples.append(_example(entry, peaks))
            read.lines.append(entry.line)
            numbers.append(entry.number)
            if entry.incomplete:
                incomplete.append(entry.line)
    if not read.examples and not read.skipped:
        raise MolglotError(f"{path} holds no spectra. Give a table, an MGF file or an MSP file.")
    read.skipped.sort(key=lambda skipped: skipped.line)
    if incomplete:
        read.notes.append(
            f"{len(incomplete):,} spectra, the first at line {incomplete[0]:,}, have peaks that "
            "cannot be read or are not as many as declared. Their readable peaks are used."
        )
    if cut:
        read.notes.append(f"{cut:,} spectra were cut to their {max_peaks} strongest peaks.")
    if repeated := [id for id, count in Counter(e.id for e in read.examples).items() if count > 1]:
        read.examples = [replace(e, id=str(n)) for e, n in zip(read.examples, numbers, strict=True)]
        read.notes.append(
            f"Several spectra have the id {repeated[0]!r}, so all are numbered from 0 instead."
        )
    return read


def _entries(path: Path, named: Mapping[str, str]) -> Iterator[Entry | Skipped]:
    with open_bytes(path) as file:
        start = file.read(65_536)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    suffix = next((name for name, mark in _SIGNATURES.items() if mark.search(start)), suffix)
    if suffix not in _READERS:
        yield from table_entries(path, named)
        return
    for name in named:
        require_choice("The field in columns.FIELD", name, METADATA)
    keys = {name: str(key) for name, key in named.items() if key is not None}
    with open_text(path) as text:
        yield from _READERS[suffix](numbered_lines(path, text), keys)


def _fault(entry: Entry) -> str | None:
    mzs, intensities = entry.mzs, entry.intensities
    if len(mzs) != len(intensities):
        return f"{len(mzs)} m/z values and {len(intensities)} intensities"
    if not any(intensities):
        return "no peaks"
    if not math.isfinite(sum(mzs) + sum(intensities)) or min(mzs) < 0 or min(intensities) < 0:
        return "a peak whose m/z or intensity is missing or negative"
    return None


def _example(entry: Entry, peaks: list[tuple[float, float]]) -> Example:
    # Interning lets a large file's rows share their few adducts, instruments and structures.
    given = {name: sys.intern(text) for name, text in entry.metadata.items() if is_given(text)}
    mzs, intensities = zip(*sorted(peaks), strict=True)
    strongest = max(intensities)
    precursor = _LEADING_NUMBER.match(given.get("precursor_mz", ""))
    spectrum = Spectrum(
        mzs,
        tuple([intensity / strongest for intensity in intensities]),
        formula=_formula(given.get("formula", ""), given.get("smiles", "")),
        precursor_mz=(float(precursor[0].replace(",", ".")) or None) if precursor else None,
        adduct=given.get("adduct"),
        instrument=given.get("instrument"),
        collision_energy=given.get("collision_energy"),
    )
    structure = {"smiles": given["smiles"]} if "smiles" in given else {}
    tags = {"fold": given["fold"]} if "fold" in given else {}
    return Example(
        given.get("id", str(entry.number)), {"spectrum": spectrum, **structure}, tags=tags
    )


@lru_cache(maxsize=65_536)
def _formula(written: str, smiles: str) -> str | None:
    """In Hill order. The structure's stands in for one that is missing or unreadable."""
    formula = parse_formula(written)
    if formula is None and (molecule := try_parse(smiles)):
        formula = formula_of(molecule)
    return str(formula) if formula else None
