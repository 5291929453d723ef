"""Finding the wanted fields among a file's headers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from molglot.errors import MolglotError, require_choice

_IGNORED_IN_HEADERS = re.compile(r"^#|[\s_\-\ufeff\u200b]+")
_HEADERS_SHOWN = 30
_CHARACTERS_SHOWN = 40


@dataclass(frozen=True)
class Column:
    """A field to read. `names` are its usual headers, in order of preference."""

    names: tuple[str, ...]
    required: bool = True
    binary: bool = False


def header_key(header: str) -> str:
    return _IGNORED_IN_HEADERS.sub("", header.strip()).casefold()


class Wanted:
    """The fields asked of one file, with the headers that the user chose for some."""

    def __init__(self, path: Path, columns: Mapping[str, Column], named: Mapping[str, str]) -> None:
        for field in named:
            require_choice("The field in columns.FIELD", field, columns)
        self.path = path
        self.columns = columns
        self.named = {field: str(header) for field, header in named.items() if header is not None}
        self.names = {field: (header,) for field, header in self.named.items()} | {
            field: column.names for field, column in columns.items() if field not in self.named
        }
        self.required = [f for f, column in columns.items() if column.required or f in self.named]
        self.keys = {header_key(name) for names in self.names.values() for name in names}

    def header_for(self, field: str) -> str:
        """A header to stand for a part of the file that has none, such as a molecule's name."""
        return self.columns[field].names[0] if field in self.columns else field

    def match(self, headers: Sequence[str]) -> dict[str, int]:
        """Each field's position. Among equal headers the exact spelling wins, then the first."""
        keys = [header_key(header) for header in headers]
        found: dict[str, int] = {}
        for field, names in self.names.items():
            chosen = () if field in self.named else [found.get(other) for other in self.named]
            for name in names:
                key = header_key(name)
                places = [i for i, other in enumerate(keys) if other == key and i not in chosen]
                if places:
                    found[field] = min(places, key=lambda i: headers[i].strip() != name)
                    break
        return found

    def rank(self, headers: Sequence[str]) -> tuple[bool, int]:
        """How well a row would serve as the header: whether it is enough, and the fields found."""
        found = self.match(headers)
        return bool(found) and all(field in found for field in self.required), len(found)

    def locate(self, headers: Sequence[str]) -> dict[str, int]:
        found = self.match(headers)
        for field in self.required:
            if field not in found:
                raise MolglotError(
                    f"{self.path} has no column for {field}: looked for "
                    f"{', '.join(map(repr, self.names[field]))}, and found {_listed(headers)}. "
                    f"Name the right one with +data.columns.{field}=HEADER or "
                    f"+benchmark.columns.{field}=HEADER."
                )
        return {field: found[field] for field in self.columns if field in found}


def _listed(headers: Sequence[str]) -> str:
    shown = [repr(header.strip()[:_CHARACTERS_SHOWN]) for header in headers if header.strip()]
    rest = f" and {len(shown) - _HEADERS_SHOWN:,} more" if len(shown) > _HEADERS_SHOWN else ""
    return ", ".join(shown[:_HEADERS_SHOWN]) + rest or "no headers"
