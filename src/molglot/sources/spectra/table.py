"""Spectra one to a row, with their peaks as lists in two cells."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from molglot.records import Skipped
from molglot.sources.spectra.entries import METADATA, Entry
from molglot.sources.tables import Column, read_table

_COLUMNS = {
    "mzs": Column(("mzs", "mz", "m/z", "mz_array", "m/z array", "peaks_mz", "mz_values")),
    "intensities": Column(("intensities", "intensity", "intensity_array", "peaks_intensity")),
    **METADATA,
}
_DECIMAL_COMMAS = re.compile(r"[0-9]+(?:,[0-9]+)?(?:(?: *; *| +)[0-9]+(?:,[0-9]+)?)+")
_PUNCTUATION = str.maketrans(",;|", "   ")


def table_entries(path: Path, named: Mapping[str, str]) -> Iterator[Entry | Skipped]:
    table = read_table(path, _COLUMNS, named)
    yield from table.skipped
    # Rows are let go as they are read: MassSpecGym's text alone takes hundreds of megabytes.
    table.rows.reverse()
    while table.rows:
        row = table.rows.pop()
        try:
            mzs, intensities = (_numbers(row.values.pop(name)) for name in ("mzs", "intensities"))
        except ValueError:
            yield Skipped(row.line, "peaks that are not lists of numbers")
        else:
            yield Entry(row.line, row.number, mzs, intensities, row.values)


def _numbers(cell: str) -> list[float]:
    """Read `1.5,2`, `[1.5, 2]`, `[1.5 2. ]`, `1.5;2` or `1,5;2`."""
    listed = cell.strip("[](){} ")
    if _DECIMAL_COMMAS.fullmatch(listed):
        listed = listed.replace(",", ".")
    return list(map(float, listed.translate(_PUNCTUATION).split()))
