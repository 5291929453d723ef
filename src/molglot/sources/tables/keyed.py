"""Records that each carry their own keys, as JSON objects and SDF entries do."""

from collections.abc import Iterable, Mapping
from typing import Any

from molglot.errors import MolglotError
from molglot.records import Skipped
from molglot.sources.tables import limits
from molglot.sources.tables.columns import Wanted, header_key
from molglot.sources.tables.rows import Record, Table, collect

KeyedRecord = tuple[int, Mapping[str, Any]]


def collect_keyed(wanted: Wanted, records: Iterable[KeyedRecord | Skipped]) -> Table:
    """The headers are the keys of all records, since writers leave out empty values."""
    keys: dict[str, str] = {}
    kept: list[KeyedRecord | Skipped] = []
    for record in records:
        limits.require_within(wanted.path, len(kept) + 1, limits.MAX_ROWS, "rows")
        if isinstance(record, Skipped):
            kept.append(record)
            continue
        line, content = record
        keys.update({name: header_key(name) for name in content if name not in keys})
        kept.append((line, {name: v for name, v in content.items() if keys[name] in wanted.keys}))
    if not kept:
        raise MolglotError(f"{wanted.path} is empty.")
    if not keys and isinstance(first := kept[0], Skipped):
        raise MolglotError(
            f"{wanted.path} has no readable record. At line {first.line}: {first.reason}."
        )
    headers = list(keys)
    spellings = {
        place: sorted(
            (name for name in headers if keys[name] == keys[headers[place]]),
            key=lambda name: name != headers[place],
        )
        for place in wanted.locate(headers).values()
    }
    return collect(wanted, headers, (_by_position(record, spellings) for record in kept))


def _by_position(
    record: KeyedRecord | Skipped, spellings: Mapping[int, list[str]]
) -> Record | Skipped:
    if isinstance(record, Skipped):
        return record
    line, content = record
    return line, {
        place: next((content[name] for name in names if name in content), None)
        for place, names in spellings.items()
    }
