"""One reader for every table, in any format and as people really save it."""

from molglot.sources.tables.columns import Column
from molglot.sources.tables.limits import MAX_CELL_CHARACTERS, MAX_FILE_BYTES, MAX_LINES, MAX_ROWS
from molglot.sources.tables.reader import TABLE_SUFFIXES, read_table
from molglot.sources.tables.rows import Row, Table
from molglot.sources.tables.streams import open_text

__all__ = [
    "MAX_CELL_CHARACTERS",
    "MAX_FILE_BYTES",
    "MAX_LINES",
    "MAX_ROWS",
    "TABLE_SUFFIXES",
    "Column",
    "Row",
    "Table",
    "open_text",
    "read_table",
]
