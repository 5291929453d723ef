"""A public data set, or the user's copy of one, as checked examples by split."""

import copy
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from molglot.chem.identity import faults
from molglot.chem.parsing import tidy
from molglot.downloads import DownloadError
from molglot.errors import MolglotError
from molglot.records import Example, Skipped
from molglot.sources.folders import files_by_split, split_named
from molglot.sources.splits import HELD_OUT, split_by_molecule
from molglot.sources.tables import Column, Row, read_table

ID = Column(("id", "CID", "identifier"), required=False)
FOLD = Column(("fold",), required=False)
SMILES = Column(("smiles", "isomeric_smiles", "canonical_smiles", "mol", "molecule", "structure"))

_MOLECULE_FIELDS = ("smiles", "edited_smiles")
_LINES_SHOWN = 5


class BadRow(ValueError):
    """A row that cannot be used. The message is the reason."""


@dataclass(frozen=True)
class Rows:
    """`skipped` has an entry, `FILE line N: reason`, for each row that could not be used."""

    examples: list[Example]
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def keeping(self, examples: list[Example], why_others_go: str = "") -> "Rows":
        gone = len(self.examples) - len(examples)
        note = [f"{gone:,} of {len(self.examples):,} rows {why_others_go}."]
        return Rows(examples, self.notes + (note if gone and why_others_go else []), self.skipped)


class Source:
    """A subclass names its `columns`, and overrides what else differs."""

    #: The public set's name. It is empty where there is none to download.
    title: str = ""
    columns: Mapping[str, Column] = {"smiles": SMILES}
    #: Words that mark this source's files in a folder that holds several sets.
    folder_words: ClassVar[tuple[str, ...]] = ()
    #: Whether the public set is a benchmark that training data in its columns must not stand for.
    stands_alone: ClassVar[bool] = False

    def __init__(self, path: str | None = None, columns: Mapping[str, str] | None = None) -> None:
        self.path = None if path is None else Path(str(path)).expanduser()
        self.named = dict(columns or {})
        self._read: dict[tuple[Path, ...], Rows] = {}
        self._divided: dict[str, list[Example]] = {}

    def at(self, path: str, columns: Mapping[str, str] | None = None) -> "Source":
        """A source with the same settings, for another file or folder."""
        other = copy.copy(self)
        for name in ("_location", "_files"):
            vars(other).pop(name, None)
        Source.__init__(other, path, columns or self.named)
        return other

    def download(self) -> Path:
        """The file or folder that holds the public set."""
        raise DownloadError("This data has no download.")

    def convert(self, row: Row) -> Example:
        """A row's fields as an example's inputs and tags, or `BadRow`."""
        values = {name: value for name, value in row.values.items() if value}
        if missing := [
            n for n, column in self.columns.items() if column.required and n not in values
        ]:
            raise BadRow(f"no {missing[0]}")
        identifier = values.pop("id", str(row.number))
        tags = {"fold": values.pop("fold")} if "fold" in values else {}
        return Example(identifier, values, tags=tags)

    def read(self, file: Path, first_row: int) -> tuple[list[tuple[int, Example]], Rows, int]:
        """Each example with its line; the file's notes and bad rows; and how many rows it has."""
        table = read_table(file, {"id": ID, "fold": FOLD, **self.columns}, self.named)
        lined, skipped = [], list(table.skipped)
        for row in table.rows:
            try:
                lined.append((row.line, self.convert(replace(row, number=first_row + row.number))))
            except BadRow as error:
                skipped.append(Skipped(row.line, str(error)))
        return lined, Rows([], [], listed(file, skipped)), len(table.rows) + len(table.skipped)

    def divide(self, examples: list[Example], held_out: Sequence[str]) -> dict[str, list[Example]]:
        return split_by_molecule(examples, held_out)

    def published_as(self, split: str | None, examples: Sequence[Example]) -> str | None:
        """The public split's name if these rows are that very split, for published figures."""
        return f"{self.title} {split or 'test'}" if self.title and self.path is None else None

    def rows(self, split: str | None = None) -> Rows:
        """One split. None is what a benchmark uses: the test split, or all of an unsplit file."""
        given = self._given_splits()
        if split is None and not given:
            return self._load(self._files[None])
        wanted = split_named(split or "test") or str(split)
        missing = [name for name in HELD_OUT if name not in given]
        carved = "train" in given or not given
        if split is not None and carved and missing and wanted in ("train", *missing):
            whole = self._given("train") if given else self._load(self._files[None])
            self._divided = self._divided or self.divide(whole.examples, missing)
            divided = whole.keeping(self._divided[wanted])
            note = f"The data has no {' or '.join(missing)} split: training rows are set aside."
            return replace(divided, notes=[*divided.notes, note]) if given else divided
        if wanted not in given:
            raise MolglotError(
                f"{self._location} has no {wanted} split. It has: "
                f"{', '.join(given or ['train', *HELD_OUT])}. Training needs one named train, and "
                "a benchmark takes any with benchmark.split=NAME."
            )
        return self._given(wanted)

    def every_row(self) -> Rows:
        """All of one file, whatever its folds."""
        if None not in self._files:
            raise MolglotError(f"{self._location} holds several splits. Name one of its files.")
        return self._load(self._files[None])

    def is_used_whole(self) -> bool:
        """Whether a benchmark takes every row, which leaves no training split."""
        return not self._given_splits()

    @cached_property
    def _location(self) -> Path:
        if self.path is None:
            try:
                return self.download()
            except DownloadError as error:
                raise DownloadError(
                    f"{error} Give a local copy with data.path= (training) or benchmark.path=."
                ) from error
        if not self.path.exists():
            raise MolglotError(f"There is no file or folder {self.path}.")
        return self.path

    @cached_property
    def _files(self) -> dict[str | None, tuple[Path, ...]]:
        return files_by_split(self._location, self.folder_words)

    def _given_splits(self) -> list[str]:
        if None not in self._files:
            return [name for name in self._files if name]
        return list(dict.fromkeys(filter(None, map(_fold, self._load(self._files[None]).examples))))

    def _given(self, split: str) -> Rows:
        if None not in self._files:
            return self._load(self._files[split])
        whole = self._load(self._files[None])
        whole = whole.keeping([each for each in whole.examples if _fold(each)], "have no fold")
        return whole.keeping([each for each in whole.examples if _fold(each) == split])

    def _load(self, files: tuple[Path, ...]) -> Rows:
        if files not in self._read:
            self._read[files] = self._read_checked(files)
        return self._read[files]

    def _read_checked(self, files: tuple[Path, ...]) -> Rows:
        examples: list[Example] = []
        notes: list[str] = []
        skipped: list[str] = []
        total = 0
        for file in files:
            lined, found, count = self.read(file, total)
            valid, invalid = with_valid_molecules(lined)
            examples += valid
            notes += found.notes
            skipped += found.skipped + listed(file, invalid)
            total += count
        return checked_rows(files[0], Rows(examples, notes, skipped))


def listed(file: Path, skipped: Iterable[Skipped]) -> list[str]:
    return [f"{file.name} line {row.line}: {row.reason}" for row in skipped]


def with_valid_molecules(lined: list[tuple[int, Example]]) -> tuple[list[Example], list[Skipped]]:
    def molecules(example: Example) -> dict[str, str]:
        return {
            name: tidy(example.inputs[name]) for name in _MOLECULE_FIELDS if name in example.inputs
        }

    tidied = [molecules(example) for _, example in lined]
    reasons = faults(smiles for each in tidied for smiles in each.values())
    valid, invalid = [], []
    for (line, example), each in zip(lined, tidied, strict=True):
        if bad := [
            f"{name} is {reasons[smiles]}" for name, smiles in each.items() if smiles in reasons
        ]:
            invalid.append(Skipped(line, bad[0]))
        else:
            valid.append(Example(example.id, {**example.inputs, **each}, tags=example.tags))
    return valid, invalid


def checked_rows(file: Path, rows: Rows) -> Rows:
    """Refuse a file with nothing usable, count its bad rows, and make its ids unique."""
    shown = "; ".join(rows.skipped[:_LINES_SHOWN]) + "; ..." * (len(rows.skipped) > _LINES_SHOWN)
    if not rows.examples:
        raise MolglotError(f"{file} has no usable rows. {shown}".strip())
    notes = list(rows.notes)
    if rows.skipped:
        total = len(rows.examples) + len(rows.skipped)
        notes.append(f"{len(rows.skipped):,} of {total:,} rows were skipped ({shown}).")
    taken = {example.id for example in rows.examples}
    seen: Counter[str] = Counter()
    examples = []
    for example in rows.examples:
        seen[example.id] += 1
        if seen[example.id] > 1:
            while (free := f"{example.id}#{seen[example.id]}") in taken:
                seen[example.id] += 1
            example = replace(example, id=free)
        examples.append(example)
    if repeats := len(examples) - len(seen):
        notes.append(
            f"{repeats:,} rows of {file.name} repeat an id, and go by ID#2, ID#3 and so on."
        )
    return Rows(examples, notes, rows.skipped)


def read_flag(text: str, what: str) -> bool:
    word = text.strip().lower().removesuffix(".0")
    if word not in ("1", "true", "yes", "0", "false", "no"):
        raise BadRow(f"{what} is not 1 or 0")
    return word in ("1", "true", "yes")


def _fold(example: Example) -> Any:
    fold = example.tags.get("fold", "")
    return split_named(fold) or fold
