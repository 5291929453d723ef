"""Examples from what a user types, with no reference."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from molglot.chem.facts import SUBTASKS, Label, target_count
from molglot.chem.parsing import parse, tidy
from molglot.chem.rewrites import heavy_atoms
from molglot.errors import require_choice
from molglot.records import Example
from molglot.sources.base import listed
from molglot.sources.spectra import read_spectra
from molglot.tasks.base import Task

log = logging.getLogger(__name__)


def typed_examples(task: Task, inputs: Sequence[str], options: Mapping[str, Any]) -> list[Example]:
    """Raises ValueError, naming the input, for one that does not fit the task."""
    if task.name == "ms_to_smiles":
        return _spectra(task, [Path(each).expanduser() for each in inputs], options["max_peaks"])
    examples = []
    for number, text in enumerate(inputs):
        try:
            examples.append(replace(_example(task, text), id=str(number)))
        except ValueError as error:
            raise ValueError(f"Input {number + 1}, {text[:80]!r}: {error}") from error
    return examples


def _example(task: Task, text: str) -> Example:
    if task.reference_field == "smiles":
        return Example("", {"description": text})
    smiles, *rest = (
        text.split(maxsplit=1)
        if task.name in ("recognition", "editing") and text.strip()
        else [text]
    )
    atoms = len(heavy_atoms(parse(smiles)))
    inputs = {"smiles": tidy(smiles)}
    if task.name not in ("recognition", "editing"):
        return Example("", inputs)
    if not rest:
        raise ValueError("it has no question")
    if task.name == "editing":
        return Example("", inputs | {"edit_instructions": rest[0]})
    subtask, *targets = rest[0].split()
    require_choice("The subtask", subtask, SUBTASKS)
    if len(targets) != target_count(subtask) or not all(
        each.isdigit() and int(each) < atoms for each in targets
    ):
        raise ValueError(f"{subtask} takes {target_count(subtask)} atom indices below {atoms}")
    return Example(
        "", {**inputs, "target_atoms": tuple(map(int, targets))}, Label(0), {"subtask": subtask}
    )


def _spectra(task: Task, files: Sequence[Path], max_peaks: int) -> list[Example]:
    examples: dict[str, Example] = {}
    for file in files:
        spectra = read_spectra(file, None, max_peaks)
        for note in [*spectra.notes, *listed(file, spectra.skipped)]:
            log.warning("%s", note)
        for example in spectra.examples:
            identifier = (
                example.id if example.id not in examples else f"{example.id}#{len(examples)}"
            )
            examples[identifier] = replace(task.pose(example), id=identifier)
    return list(examples.values())
