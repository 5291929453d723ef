"""Excel workbooks."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import openpyxl

from molglot.errors import MolglotError
from molglot.sources.tables import limits
from molglot.sources.tables.cells import cell_text
from molglot.sources.tables.columns import Wanted
from molglot.sources.tables.grid import (
    HEADER_SEARCH_ROWS,
    best_header,
    filled_width,
    fit_to_header,
    is_bare_smiles_list,
)
from molglot.sources.tables.rows import Table, collect
from molglot.sources.tables.streams import open_seekable

_SheetRow = tuple[int, list[str]]
# openpyxl passes on whatever its zip, XML and value parsers raise.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(SyntaxError, LookupError, ValueError, TypeError),
)


def read_xlsx(wanted: Wanted) -> Table:
    with open_seekable(wanted.path) as content, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # About styles and extensions, never values.
        try:
            size = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
            unit = "bytes once decompressed"
            limits.require_within(wanted.path, size, limits.MAX_FILE_BYTES, unit)
            workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
            return _read_best_sheet(wanted, workbook)
        except _DAMAGE as error:
            raise MolglotError(
                f"{wanted.path} is not a readable xlsx workbook ({error}). If it is a zip archive, "
                "unpack it; else save it again."
            ) from error


def _read_best_sheet(wanted: Wanted, workbook: Any) -> Table:
    """Read the first sheet that has the required columns, a visible one if there is any."""
    sheets = []
    for sheet in sorted(workbook.worksheets, key=lambda sheet: sheet.sheet_state != "visible"):
        rows = _filled_rows(sheet)
        if top := list(islice(rows, HEADER_SEARCH_ROWS)):
            sheets.append((best_header(wanted, [cells for _, cells in top]), top, rows))
    if not sheets:
        raise MolglotError(f"{wanted.path} is empty.")

    def suitability(sheet: tuple[int, list[_SheetRow], Any]) -> tuple[bool, int]:
        enough, found = wanted.rank(sheet[1][sheet[0]][1])
        return enough, 0 if enough else found

    index, top, rows = max(sheets, key=suitability)
    headers, body = top[index][1], top[index + 1 :]
    lone_cells = [cells[0] for _, cells in top if len(cells) == 1]
    if not wanted.rank(headers)[0] and is_bare_smiles_list(wanted, lone_cells):
        headers, body = [wanted.header_for("smiles")], top
    # Cells keep their columns in a sheet, so a short or long row is not ragged.
    width = len(headers)
    padded = ((line, (cells + [""] * width)[:width]) for line, cells in chain(body, rows))
    return collect(wanted, headers, fit_to_header(headers, padded))


def _filled_rows(sheet: Any) -> Iterator[_SheetRow]:
    sheet.reset_dimensions()  # Some writers state a wrong size, which would cut the sheet short.
    for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        cells = [cell_text(value) for value in values]
        if width := filled_width(cells):
            yield line, cells[:width]
