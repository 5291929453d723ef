"""The commands as Python functions."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from molglot.chem import rewrites
from molglot.chem.parsing import InvalidMolecule
from molglot.cli import evaluate as evaluate_command
from molglot.cli import train as train_command
from molglot.cli.configs import compose
from molglot.cli.predict import answers
from molglot.errors import MolglotError, require_choice
from molglot.evaluation.results import METRICS


def train(*overrides: str) -> Path:
    """Train as `molglot train` does, and return the run's folder."""
    return train_command.train(compose("train", overrides))


def evaluate(*overrides: str) -> dict[str, dict[str, Any]]:
    """Score as `molglot evaluate` does, and return each benchmark's metrics.json by its name."""
    folders = evaluate_command.evaluate(compose("evaluate", overrides))
    return {
        name: json.loads((folder / METRICS).read_text(encoding="utf-8"))
        for name, folder in folders.items()
    }


def predict(run: str | Path, inputs: Sequence[str], *, task: str | None = None) -> list[str]:
    """A trained run's first answer to each input, as `molglot predict` reads and prints them."""
    listed = [inputs] if isinstance(inputs, str) else inputs
    return [outputs[0] if outputs else "" for _, outputs in answers(run, listed, task)]


def rewrite(smiles: str, kind: str, *, seed: int = 0) -> str:
    """Another spelling of the same molecule: canonical, hydrogen, kekule, cycles or random."""
    require_choice("kind", kind, rewrites.REWRITES)
    try:
        return rewrites.rewrite(smiles, kind, seed).text
    except InvalidMolecule as error:
        raise MolglotError(f"Cannot rewrite {smiles[:80]!r}: {error}.") from error
