"""What the speed scripts share: their data, taking turns, and the closing line of JSON."""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from molglot.records import Example
from molglot.sources.chebi20 import Chebi20

MODEL = "google/flan-t5-small"


def arguments(description: str | None, examples: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--examples", type=int, default=examples)
    parser.add_argument("--rounds", type=int, default=3)
    return parser


def reference(*parts: str) -> Path | None:
    folder = os.environ.get("MOLGLOT_REFERENCE_DATA")
    return Path(folder, *parts) if folder else None


def chebi20(split: str) -> list[Example]:
    folder = reference("chebi20-small")
    return Chebi20(str(folder) if folder else None).rows(split).examples


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(contenders: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, list[float]]:
    """Each returns its own rate. Taking turns spreads the machine's moods over all of them."""
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for number in range(1, rounds + 1):
        for name, measure in contenders.items():
            rates[name].append(measure())
            print(f"round {number}, {name}: {rates[name][-1]:.2f} a second", file=sys.stderr)
    return rates


def ratio(rates: Mapping[str, list[float]], ours: str, peer: str) -> float:
    return round(statistics.median(a / b for a, b in zip(rates[ours], rates[peer], strict=True)), 2)


def conclude(rates: Mapping[str, list[float]], **figures: Any) -> None:
    medians = {name: round(statistics.median(each), 2) for name, each in rates.items()}
    print(json.dumps(figures | {"per_second": medians}))
