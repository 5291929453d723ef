"""Writes that leave the old content or the new, never a part of either."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from molglot.errors import MolglotError


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path, for a file or a folder, that becomes `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield scratch
        if scratch.is_dir() and path.is_dir():
            shutil.rmtree(path)
        scratch.replace(path)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        else:
            scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def write_json_lines(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def read_versioned_json(path: Path, newest_format: int) -> dict[str, Any]:
    """Read one of molglot's own files, refusing a format that this version does not know."""
    try:
        content: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
        known = 1 <= content["format"] <= newest_format
    except (ValueError, KeyError, TypeError) as error:
        raise MolglotError(f"{path} is damaged, or was not written by molglot: {error}") from error
    if not known:
        raise MolglotError(
            f"{path} has format {content['format']}, and this molglot reads up to "
            f"{newest_format}. Upgrade molglot."
        )
    return content
