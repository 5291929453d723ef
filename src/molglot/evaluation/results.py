"""A benchmark's folder of results."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from molglot.errors import MolglotError
from molglot.files import write_json, write_json_lines, write_text
from molglot.metrics.bootstrap import Estimate
from molglot.tasks.base import Summary

FORMAT = 1
METRICS = "metrics.json"
SAMPLES = "samples.jsonl"
SKIPPED = "skipped.txt"

_LIBRARIES = (
    *("molglot", "rdkit", "selfies", "nltk", "rouge-score", "fcd", "numpy"),
    *("torch", "transformers", "peft", "ctranslate2", "openai"),
)


@dataclass(frozen=True)
class Result:
    benchmark: str
    n: int
    headline: Sequence[str]
    summary: Summary
    samples: list[dict[str, Any]]
    provenance: dict[str, Any]
    skipped: Sequence[str] = ()
    statuses: Mapping[str, int] = field(default_factory=dict)

    def metrics(self) -> dict[str, dict[str, float]]:
        known = self.summary.metrics.items()
        return {name: _figures(each) for name, each in known if math.isfinite(each.value)}

    def write(self, folder: Path) -> None:
        """metrics.json comes last: a folder that has it is whole."""
        (folder / METRICS).unlink(missing_ok=True)
        write_json_lines(folder / SAMPLES, self.samples)
        write_skipped(folder, self.skipped)
        content = {
            "format": FORMAT,
            "benchmark": self.benchmark,
            "n": self.n,
            "headline": [name for name in self.headline if name in self.summary.metrics],
            "metrics": self.metrics(),
            "statuses": dict(self.statuses),
            "notes": self.summary.notes,
            "provenance": self.provenance | {"libraries": _library_versions()},
        }
        write_json(folder / METRICS, content)


def write_skipped(folder: Path, skipped: Sequence[str]) -> None:
    (folder / SKIPPED).unlink(missing_ok=True)
    if skipped:
        write_text(folder / SKIPPED, "".join(f"{line}\n" for line in skipped))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep a second command from writing to the folder at the same time."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise MolglotError(
            f"Another command is writing to {folder}. Choose another output_dir."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _figures(estimate: Estimate) -> dict[str, float]:
    figures = {"value": estimate.value}
    if interval := estimate.interval:
        figures["low"], figures["high"] = interval
    if estimate.chance is not None and math.isfinite(estimate.chance):
        figures["chance"] = estimate.chance
    return figures


def _library_versions() -> dict[str, str]:
    versions = {}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions
