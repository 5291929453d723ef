"""The sizes past which a file is refused."""

from pathlib import Path

from molglot.errors import MolglotError

MAX_FILE_BYTES = 2**30
MAX_LINES = 50_000_000
MAX_ROWS = 1_000_000
MAX_CELL_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 16 * MAX_CELL_CHARACTERS


def require_within(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise MolglotError(
            f"{path} is past the limit of {limit:,} {unit}. Split it, or leave out what is not "
            "needed."
        )
