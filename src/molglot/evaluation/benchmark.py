"""What every benchmark is given, and how it picks its examples."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from molglot.cache import digest
from molglot.chem.identity import skeleton_keys
from molglot.chem.notation import encodable
from molglot.chem.rewrites import REWRITES
from molglot.errors import (
    MolglotError,
    require_choices,
    require_count,
)
from molglot.evaluation.results import Result
from molglot.evaluation.saved_answers import SavedAnswers
from molglot.models.protocols import Decoding, Model
from molglot.records import Example
from molglot.sources.base import Rows, Source
from molglot.sources.published_rewrites import read_published_rewrites
from molglot.sources.splits import sample

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Setup:
    """Who answers, and where results go. `settings` name this evaluation's arm in a report."""

    output_dir: Path
    model: Model | None = None
    saved: SavedAnswers | None = None
    notation: str = "smiles"
    encodable_only: bool = False
    decoding: Decoding = field(default_factory=Decoding)
    settings: Mapping[str, Any] = field(default_factory=dict)
    trained_on: Collection[str] = ()
    notes: Sequence[str] = ()

    @property
    def needs_selfies(self) -> bool:
        return self.notation == "selfies" or self.encodable_only

    def notes_on(self, rows: Sequence[Example]) -> list[str]:
        return [*self.notes, *overlap_notes(rows, self.trained_on)]


@dataclass(frozen=True, kw_only=True)
class Benchmark(ABC):
    name: str
    source: Source
    split: str | None = None
    limit: int | None = None
    seed: int = 0
    rewrites: Sequence[str] = ()
    rewritten: str | None = None

    def __post_init__(self) -> None:
        require_count("benchmark.limit", self.limit)
        require_choices("benchmark.rewrites", self.rewrites, REWRITES)

    @abstractmethod
    def run(self, setup: Setup) -> Result:
        """Score, and write the folder `OUTPUT_DIR/NAME`."""

    def check(self, setup: Setup) -> None:
        """Read the data, so that a mistake in it shows before any work is done or paid for."""
        if not (setup.saved and setup.saved.rows):
            self.source.rows(self.split)

    def _chosen(self, rows: Rows, setup: Setup) -> tuple[Rows, dict[str, Any]]:
        """The sample to ask, and its provenance, which is the same in either notation."""
        drawn = rows.keeping(sample(rows.examples, self.limit, self.seed))
        asked = only_encodable(drawn) if setup.needs_selfies else drawn
        whole = len(asked.examples) == len(rows.examples)
        data = {
            "path": str(self.source.path or self.source.title),
            "split": self.split,
            "published": self.source.published_as(self.split, rows.examples) if whole else None,
            "checksum": digest(_content(example) for example in drawn.examples),
        }
        return asked, data

    def _rewrite_kinds(self) -> tuple[list[str], dict[str, dict[str, str]] | None]:
        if self.rewritten is None:
            return list(dict.fromkeys(self.rewrites)), None
        published = read_published_rewrites(Path(self.rewritten).expanduser())
        return [kind for kind in published if kind in self.rewrites], published

    def on_test_split_of(self, source: Source, limit: int | None) -> "Benchmark":
        """After training, a benchmark of the same data set uses the test split of the same copy."""
        same_set = type(source) is type(self.source) and not source.stands_alone
        if self.source.path is not None or not same_set:
            return self
        copy = self.source
        if source.path is not None:
            copy = copy.at(str(source.path), source.named)
            log.info("%s will be scored on the test split of %s.", self.name, source.path)
        return replace(self, source=copy, split=self.split or "test", limit=self.limit or limit)


def only_encodable(rows: Rows) -> Rows:
    good = encodable(smiles for example in rows.examples for smiles in row_molecules(example))
    kept = [example for example in rows.examples if good.issuperset(row_molecules(example))]
    if not kept:
        raise MolglotError("No molecule in the data can be written as SELFIES.")
    return rows.keeping(kept, "cannot be written as SELFIES, and are left out")


def row_molecules(row: Example) -> list[str]:
    return [row.inputs[name] for name in ("smiles", "edited_smiles") if name in row.inputs]


def all_keys(rows: Sequence[Example]) -> set[str]:
    """The InChIKey first blocks of every molecule in the rows, an edit's product too."""
    return set(skeleton_keys(smiles for row in rows for smiles in row_molecules(row)))


def apart_from(rows: Sequence[Example], keys: Collection[str]) -> list[Example]:
    """The rows that have no molecule among `keys`."""
    molecules = [smiles for row in rows for smiles in row_molecules(row)]
    known = {s for s, key in zip(molecules, skeleton_keys(molecules), strict=True) if key in keys}
    return [row for row in rows if known.isdisjoint(row_molecules(row))]


def overlap_notes(rows: Sequence[Example], trained_on: Collection[str]) -> list[str]:
    if not trained_on:
        return []
    seen = len(rows) - len(apart_from(rows, trained_on))
    note = (
        f"{seen:,} of {len(rows):,} examples share an InChIKey first block with the training data."
    )
    return [note] if seen else []


def _content(row: Example) -> str:
    inputs = sorted((name, value) for name, value in row.inputs.items() if name != "image")
    return repr((row.id, row.tags.get("subtask"), inputs))
