"""Results of slow, pure work, kept on disk under a digest of everything they depend on."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from molglot.files import write_text
from molglot.parallel import parallel_map

log = logging.getLogger(__name__)

#: Less work than this is quicker to redo than to keep.
MIN_CACHED_ITEMS = 2_000

_PACKAGE = Path(__file__).parent


def data_folder() -> Path:
    """Where downloads and caches go: MOLGLOT_DATA, a checkout's `data/`, or the user's cache."""
    if named := os.environ.get("MOLGLOT_DATA"):
        return Path(named).expanduser()
    checkout = _PACKAGE.parents[1]
    if (checkout / "train.py").is_file():
        return checkout / "data"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "molglot"


def digest(texts: Iterable[str]) -> str:
    hashed = hashlib.sha256()
    for text in texts:
        hashed.update(text.encode("utf-8", "surrogatepass") + b"\0")
    return hashed.hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cached(key: str, compute: Callable[[], Any]) -> Any:
    """`compute()`, which must return plain JSON values, once for each key."""
    path = data_folder() / "cache" / f"{digest([key, _code_digest()])}.json"
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        result = compute()
    try:
        write_text(path, json.dumps(result))
    except OSError as error:
        log.warning("Could not write the cache in %s: %s", path.parent, error.strerror)
    return result


def cached_map(name: str, function: Callable[[str], Any], texts: Sequence[str]) -> list[Any]:
    """`parallel_map` with its results kept. `name` must cover all else that they depend on."""
    if len(texts) < MIN_CACHED_ITEMS:
        return parallel_map(function, texts)
    results: list[Any] = cached(digest([name, *texts]), lambda: parallel_map(function, texts))
    return results


@cache
def _code_digest() -> str:
    """Any change to the code or to the chemistry libraries makes old entries miss."""
    sources = (path.read_text(encoding="utf-8") for path in sorted(_PACKAGE.rglob("*.py")))
    return digest([*map(version, ("rdkit", "selfies", "tokenizers")), *sources])
