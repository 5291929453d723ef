"""One SMILES a line, with or without a name after it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from molglot.records import Skipped
from molglot.sources.tables import limits
from molglot.sources.tables.columns import Wanted
from molglot.sources.tables.grid import HEADER_SEARCH_ROWS
from molglot.sources.tables.quoting import Line
from molglot.sources.tables.rows import Record, Table, collect

# The part between bars is a CXSMILES extension, not a name.
_SMILES_LINE = re.compile(r'\s*"?([^\s"]*)"?(?: \|[^|]*\|)?\s*([^\t]*)')


def read_smiles_list(wanted: Wanted, lines: Iterable[Line]) -> Table:
    filled = (line for line in lines if line[1].strip())
    top = list(islice(filled, HEADER_SEARCH_ROWS))
    headers = [wanted.header_for("smiles")]
    for index, (_, text) in enumerate(top):
        words = text.lstrip("# ").split()
        if "smiles" in wanted.match(words[:1]) and wanted.rank(words)[0]:
            headers, top = words, top[index + 1 :]
            break
    body = _without_comments(chain(top, filled))
    if len(headers) > 2:
        return collect(wanted, headers, _split_at_spaces(body, len(headers)))
    records = [(line, split_smiles_line(text)) for line, text in islice(body, limits.MAX_ROWS + 1)]
    if 1 not in wanted.match(headers).values() and any(name for _, (_, name) in records):
        headers = [headers[0], wanted.header_for("id")]
    return collect(wanted, headers, records)


def split_smiles_line(text: str) -> tuple[str, str]:
    found = _SMILES_LINE.match(text)
    assert found, "every part of the pattern is optional"
    return found[1].rstrip(",;"), found[2]


def _without_comments(lines: Iterable[Line]) -> Iterator[Line]:
    """`#` is a triple bond, but no SMILES begins with a bond."""
    return (line for line in lines if not line[1].lstrip().startswith("#"))


def _split_at_spaces(lines: Iterable[Line], width: int) -> Iterator[Record | Skipped]:
    for number, text in lines:
        cells = text.split()
        if len(cells) == width:
            yield number, cells
        else:
            yield Skipped(number, f"{len(cells)} cells where the header has {width}")
