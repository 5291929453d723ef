"""CSV, TSV and their relatives."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, islice

from molglot.errors import MolglotError
from molglot.records import Skipped
from molglot.sources.tables.columns import Wanted
from molglot.sources.tables.grid import (
    HEADER_SEARCH_ROWS,
    best_header,
    fit_to_header,
    is_bare_smiles_list,
)
from molglot.sources.tables.quoting import Line, Split, Splitter
from molglot.sources.tables.rows import Table, collect
from molglot.sources.tables.smiles_list import read_smiles_list, split_smiles_line
from molglot.sources.tables.streams import numbered_lines, open_marked_text

_DELIMITERS = "\t,;|"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)
_LONGEST_HEADER = 200_000


def read_delimited(wanted: Wanted, smiles_file: bool = False) -> Table:
    with open_marked_text(wanted.path) as text:
        lines = numbered_lines(wanted.path, text)
        top = _top_lines(lines)
        filled = [line for line in top if line[1].strip()]
        delimiters = _DELIMITERS
        if filled and (declared := _DECLARED_DELIMITER.fullmatch(filled[0][1])):
            delimiters, top, filled = declared[1], top[1:], filled[1:]
        if not filled:
            raise MolglotError(f"{wanted.path} is empty.")
        header_line, delimiter, headers = _find_header(wanted, filled, delimiters)
        if wanted.rank(headers)[0]:
            starts_with_smiles = delimiter == "\t" and "smiles" in wanted.match(headers[:1])
            is_list = smiles_file and starts_with_smiles and len(headers) <= 2
        else:
            is_list = smiles_file or _is_smiles_list(wanted, filled)
        if is_list:
            return read_smiles_list(wanted, chain(top, lines))
        body = chain((line for line in top if line[0] > header_line), lines)
        quoting = True if '"' in dict(top)[header_line] else None

        @cache
        def keeps_quotes() -> bool:
            may_be_text = delimiter == "\t" and not quoting
            return may_be_text and _is_unquoted(wanted, header_line, len(headers))

        records = _cells(Splitter(body, delimiter, len(headers), quoting), keeps_quotes)
        return collect(wanted, headers, fit_to_header(headers, records))


def _top_lines(lines: Iterator[Line]) -> list[Line]:
    top: list[Line] = []
    filled = 0
    while filled < HEADER_SEARCH_ROWS and (line := next(lines, None)):
        if filled or line[1].strip():
            top.append(line)
            filled += bool(line[1].strip())
    return top


def _find_header(wanted: Wanted, lines: list[Line], delimiters: str) -> tuple[int, str, list[str]]:
    candidates = []
    for number, text in lines:
        splits = [(mark, _header_cells(text[:_LONGEST_HEADER], mark)) for mark in delimiters]
        mark, cells = max(splits, key=lambda split: (wanted.rank(split[1]), len(split[1])))
        candidates.append((number, mark, cells))
    if not any(wanted.match(cells) for _, _, cells in candidates):
        # Prose below may have more commas than the header has cells.
        return next((found for found in candidates if len(found[2]) > 1), candidates[0])
    number, mark, cells = candidates[best_header(wanted, [cells for _, _, cells in candidates])]
    return number, mark, cells


def _header_cells(text: str, delimiter: str) -> list[str]:
    split = next(iter(Splitter(iter([(0, text)]), delimiter, width=0)))
    return split.cells if isinstance(split, Split) else text.split(delimiter)


def _is_smiles_list(wanted: Wanted, lines: list[Line]) -> bool:
    starts = [split_smiles_line(text)[0] for _, text in lines if not text.startswith("#")]
    return is_bare_smiles_list(wanted, starts)


def _cells(
    splitter: Splitter, keeps_quotes: Callable[[], bool]
) -> Iterator[tuple[int, list[str]] | Skipped]:
    for split in splitter:
        if isinstance(split, Skipped):
            yield split
        elif split.literal is not None and keeps_quotes():
            yield split.line, split.literal.split("\t")
        else:
            yield split.line, split.cells


def _is_unquoted(wanted: Wanted, header_line: int, width: int) -> bool:
    """Whether a tab-separated file's quotes are text. The row that tells may be far below."""
    with open_marked_text(wanted.path) as text:
        lines = islice(numbered_lines(wanted.path, text), header_line, None)
        splitter = Splitter(lines, "\t", width)
        return next((not splitter.quoting for _ in splitter if splitter.quoting is not None), False)
