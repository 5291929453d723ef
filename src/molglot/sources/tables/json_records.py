"""JSON Lines, and JSON documents that hold a list of objects."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from molglot.errors import MolglotError
from molglot.records import Skipped
from molglot.sources.tables.columns import Wanted
from molglot.sources.tables.keyed import KeyedRecord, collect_keyed
from molglot.sources.tables.quoting import Line
from molglot.sources.tables.rows import Table
from molglot.sources.tables.streams import numbered_lines, open_marked_text

_DOCUMENT_START = re.compile(r"\s*(\[\s*[{\]]|\{[ \t]*\n)")
_BETWEEN_VALUES = re.compile(r"[\s,\x1a]*")
_DECODER = json.JSONDecoder(strict=False)


def read_json(wanted: Wanted) -> Table:
    with open_marked_text(wanted.path) as text:
        is_document = _DOCUMENT_START.match(text.read(4096))
        text.seek(0)
        if is_document:
            values = _document_values(wanted, text.read())
        else:
            values = _line_values(numbered_lines(wanted.path, text))
        return collect_keyed(wanted, _objects(wanted, values))


def _line_values(lines: Iterable[Line]) -> Iterator[tuple[int, Any] | Skipped]:
    for number, line in lines:
        if line := line.strip():
            try:
                yield number, _DECODER.decode(line.removesuffix(","))
            except (ValueError, RecursionError):
                yield Skipped(number, "not valid JSON")


def _document_values(wanted: Wanted, text: str) -> Iterator[tuple[int, Any] | Skipped]:
    """The items of an array, or indented objects one after another, each with its first line."""
    position, end = 0, len(text)
    in_array = text[:4096].lstrip().startswith("[")
    if in_array:
        position = text.index("[") + 1
    line, counted = 1, 0
    while (position := _skip_gap(text, position)) < end:
        if in_array and text[position] == "]" and _skip_gap(text, position + 1) == end:
            return
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise MolglotError(f"{wanted.path} is not valid JSON: {error}.") from error
        yield line, value
    if in_array:
        raise MolglotError(f"{wanted.path} is cut short: its JSON array never ends.")


def _skip_gap(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def _objects(
    wanted: Wanted, values: Iterable[tuple[int, Any] | Skipped]
) -> Iterator[KeyedRecord | Skipped]:
    for index, value in enumerate(values):
        if isinstance(value, Skipped):
            yield value
            continue
        line, content = value
        for item in _unwrapped(wanted, content) if index == 0 else [content]:
            yield (line, item) if isinstance(item, dict) else Skipped(line, "not a JSON object")


def _unwrapped(wanted: Wanted, content: Any) -> list[Any]:
    """The rows of `{"data": [...]}` or of pandas' `{column: {index: value}}`, else the one row."""
    if not isinstance(content, dict) or not content:
        return [content]
    parts = list(content.values())
    if wanted.rank(list(content))[0]:
        if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
            return [{name: part[index] for name, part in content.items()} for index in parts[0]]
        return [content]
    lists = [part for part in parts if isinstance(part, list) and part]
    holds_rows = len(lists) == 1 and isinstance(lists[0][0], dict)
    return lists[0] if holds_rows and wanted.rank(list(lists[0][0]))[0] else [content]
