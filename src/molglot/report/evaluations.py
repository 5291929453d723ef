"""Finding the results under some folders, and reading them."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from molglot.errors import MolglotError
from molglot.evaluation.predictions import PREDICTIONS
from molglot.evaluation.results import FORMAT, METRICS, SAMPLES
from molglot.files import read_versioned_json
from molglot.models.runs import RECORD
from molglot.report.intervals import Value

# Enough for outputs/train/SWEEP/JOB/BENCHMARK, without searching a whole disk.
_DEPTH = 6


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One benchmark's finished folder. `name` tells its run from the others in the report."""

    folder: Path
    name: str
    benchmark: str
    n: int
    headline: Sequence[str]
    metrics: Mapping[str, Value]
    notes: Sequence[str]
    model: str
    task: str
    version: int
    data: str
    published: str | None
    checksum: str
    sample_seed: int
    settings: Mapping[str, Any]

    @property
    def seed(self) -> int:
        """For a trained model, the seed of its training."""
        return self.settings.get("seed", self.sample_seed)

    @property
    def is_sample(self) -> bool:
        return any(self.settings.get(key) for key in ("benchmark.limit", "data.limit"))

    def samples(self) -> Iterator[dict[str, Any]]:
        """Read as needed: the prompts of a whole sweep would not fit in memory."""
        try:
            with (self.folder / SAMPLES).open(encoding="utf-8") as file:
                yield from map(json.loads, file)
        except (OSError, ValueError) as error:
            raise MolglotError(f"{self.folder / SAMPLES} is missing or damaged.") from error


def find_evaluations(folders: Sequence[Path]) -> tuple[list[Evaluation], list[str]]:
    """The results in the order given, and a note on each folder that had to be left out."""
    for folder in folders:
        if not folder.is_dir():
            raise MolglotError(f"{folder} is not a folder. Name a run, an evaluation or a sweep.")
    found: list[Path] = []
    notes = []
    for folder in folders:
        below = list(_walk(folder.resolve(), _DEPTH))
        finished = [each for each in below if (each / METRICS).is_file()]
        found += finished
        parents = {each.parent for each in finished}
        notes += [
            f"{each} is left out: it has no finished results."
            for each in below
            if each not in finished and each not in parents and _was_started(each)
        ] or [f"{folder} holds no results."] * (not finished)
    evaluations = []
    for folder, name in _named(list(dict.fromkeys(found))):
        try:
            evaluations.append(_read(folder, name))
        except MolglotError as error:
            notes.append(f"Left out: {error}")
    if not evaluations:
        advice = f"molglot train and molglot evaluate write DIR/BENCHMARK/{METRICS}."
        raise MolglotError(" ".join(["There is nothing to report.", *notes[:3], advice]))
    return evaluations, notes


def natural_order(text: str) -> list[str | int]:
    """A sort key that puts job 2 before job 10."""
    parts = re.split(r"([0-9]+)", text)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _walk(folder: Path, depth: int) -> Iterator[Path]:
    if not os.access(folder, os.R_OK | os.X_OK):
        return
    yield folder
    if depth:
        children = [each for each in folder.iterdir() if each.is_dir() and each.name[0] != "."]
        for child in sorted(children, key=lambda each: natural_order(each.name)):
            yield from _walk(child.resolve(), depth - 1)


def _was_started(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (RECORD, PREDICTIONS))


def _named(folders: Sequence[Path]) -> list[tuple[Path, str]]:
    if not folders:
        return []
    shared = Path(os.path.commonpath([each.parent.parent for each in folders]))
    return [(each, each.parent.relative_to(shared).as_posix()) for each in folders]


def _read(folder: Path, name: str) -> Evaluation:
    content = read_versioned_json(folder / METRICS, FORMAT)
    try:
        provenance = content["provenance"]
        data = provenance["data"]
        if not content["metrics"]:
            raise MolglotError(f"{folder / METRICS} holds no metrics.")
        described = " ".join(filter(None, (data["path"] or "synthetic", data["split"])))
        return Evaluation(
            folder=folder,
            name=name,
            benchmark=content["benchmark"],
            n=content["n"],
            headline=content["headline"],
            metrics={
                metric: Value(each["value"], each.get("low"), each.get("high"), each.get("chance"))
                for metric, each in content["metrics"].items()
            },
            notes=content["notes"],
            model=str(provenance["model"].get("name") or "model"),
            task=provenance["task"]["name"],
            version=provenance["task"]["version"],
            data=data["published"] or described,
            published=data["published"],
            checksum=data["checksum"],
            sample_seed=provenance["seed"],
            settings=provenance["settings"],
        )
    except (KeyError, TypeError, AttributeError) as error:
        raise MolglotError(f"{folder / METRICS} is damaged: {error!r}.") from error
