"""The table that every format is read into, and the checks that its rows share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from molglot.records import Skipped
from molglot.sources.tables import limits
from molglot.sources.tables.cells import cell_bytes, cell_text
from molglot.sources.tables.columns import Wanted
from molglot.sources.tables.streams import is_undecodable

# A line, and its cells by position.
Record = tuple[int, Sequence[Any] | Mapping[int, Any]]


@dataclass(frozen=True, slots=True)
class Row:
    """`line` is where the user finds it. `number` counts data rows from 0, bad ones included."""

    line: int
    number: int
    values: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Table:
    """`columns` gives the header that was found for each field."""

    rows: list[Row]
    skipped: list[Skipped]
    columns: dict[str, str]


def collect(wanted: Wanted, headers: Sequence[str], records: Iterable[Record | Skipped]) -> Table:
    places = wanted.locate(headers)
    table = Table([], [], {field: headers[place].strip() for field, place in places.items()})
    readers = [
        (field, place, cell_bytes if wanted.columns[field].binary else cell_text)
        for field, place in places.items()
    ]
    for number, record in enumerate(records):
        limits.require_within(wanted.path, number + 1, limits.MAX_ROWS, "rows")
        if isinstance(record, Skipped):
            table.skipped.append(record)
            continue
        line, cells = record
        values = {field: read(cells[place]) for field, place, read in readers}
        if _is_readable(wanted, line, values):
            table.rows.append(Row(line, number, values))
        else:
            table.skipped.append(Skipped(line, "bytes that are not text in the file's encoding"))
    return table


def _is_readable(wanted: Wanted, line: int, values: Mapping[str, Any]) -> bool:
    for field, value in values.items():
        if isinstance(value, str):
            if len(value) > limits.MAX_CELL_CHARACTERS:
                unit = f"characters a cell, for {field} at line {line}"
                limits.require_within(wanted.path, len(value), limits.MAX_CELL_CHARACTERS, unit)
            if is_undecodable(value):
                return False
    return True
