"""Finding a data set's splits among the files of a folder."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from molglot.errors import MolglotError
from molglot.sources.tables import TABLE_SUFFIXES

log = logging.getLogger(__name__)

_SUFFIXES = (*TABLE_SUFFIXES, ".mgf", ".msp")
_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
    "extended": "extended",
    # MolLangData's two configs.
    "generated": "train",
    "validated": "validated",
}
_SHARD = re.compile(r"\d+-of-\d+|^\d+\.")
_MAX_DEPTH = 3


def split_named(word: str) -> str | None:
    return _SPLITS.get(word.strip().lower())


def files_by_split(location: Path, words: Sequence[str]) -> dict[str | None, tuple[Path, ...]]:
    """The files of each split, or under None those of an unsplit set.

    Where some paths hold one of `words`, the others belong to another set and are left alone.
    """
    if not location.is_dir():
        return {None: (location,)}
    paths = {
        path: re.findall(r"[a-z]+", str(path.relative_to(location)).lower())
        for depth in range(1, _MAX_DEPTH + 1)
        for path in sorted(location.glob("/".join(["[!.]*"] * depth)))
        if path.name.lower().removesuffix(".gz").endswith(_SUFFIXES) and path.is_file()
    }
    paths = {path: held for path, held in paths.items() if set(words) & set(held)} or paths
    found: dict[str | None, list[Path]] = defaultdict(list)
    for path, held in paths.items():
        names = [name for name in map(split_named, held) if name]
        # A config outranks the name of its only split, and "test_extended" is not "test".
        found[
            min(names, key=lambda name: name not in ("validated", "extended"), default=None)
        ].append(path)
    if len(found) > 1:
        for path in found.pop(None, ()):
            log.warning("%s is left out: its name has none of train, validation and test.", path)
    if not found:
        raise MolglotError(f"{location} holds no data file ({', '.join(_SUFFIXES)}).")
    for split, files in found.items():
        shards = len({file.parent for file in files}) == 1 and all(
            _SHARD.search(f.name) for f in files
        )
        if len(files) > 1 and not shards:
            shown = ", ".join(str(file.relative_to(location)) for file in files[:6])
            raise MolglotError(
                f"{location} has several files that could be its {split or 'data'}: {shown}. "
                "Name one file, or a folder with one each for train, validation and test."
            )
    return {split: tuple(files) for split, files in found.items()}
