"""A bounded choice of wrong answers, with their molecules drawn."""

import zlib
from bisect import insort
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from molglot.chem.drawing import draw_png
from molglot.chem.parsing import InvalidMolecule
from molglot.errors import MolglotError
from molglot.records import Status
from molglot.report.evaluations import Evaluation
from molglot.report.study import Study

_MOST_IN_ALL = 120
_MOST_A_RUN = 24
_LONGEST_TEXT = 1200
# Laying out a degenerate output of hundreds of atoms takes seconds, and shows nothing.
_LONGEST_DRAWN = 400
_PIXELS = 300
# The first of these that an example has says whether it is right.
_RIGHT_OR_WRONG = ("exact_match", "localization", "accuracy", "top1_accuracy", "acc1")

Sample = dict[str, Any]


@dataclass(frozen=True)
class Panel:
    """The input, the reference or the answer. `picture` is a PNG, or why there is none."""

    role: str
    text: str
    picture: bytes | str | None = None


@dataclass(frozen=True)
class Failure:
    benchmark: str
    run: str
    id: str
    status: str
    scores: Mapping[str, float]
    panels: Sequence[Panel]
    output: str


def choose_failures(study: Study) -> tuple[list[Failure], int, list[str]]:
    """The failures to show, how many there are in all, and notes on runs that cannot be read."""
    runs = [
        (section.lead, f"{group.label}, seed {run.seed}", run)
        for section in study.sections
        for group in section.groups
        for run in group.runs
    ]
    share = max(1, min(_MOST_A_RUN, _MOST_IN_ALL // len(runs)))
    failures: list[Failure] = []
    total, notes = 0, []
    for lead, label, run in runs:
        try:
            chosen, count = _choose(run, lead, min(share, _MOST_IN_ALL - len(failures)))
        except MolglotError as error:
            notes.append(str(error))
            continue
        total += count
        failures += [_failure(sample, run, label) for sample in chosen]
    return failures, total, notes


def _choose(run: Evaluation, lead: str, share: int) -> tuple[list[Sample], int]:
    """The lowest scores of each status in turn, so that a rare status is not crowded out."""
    by_status: dict[str, list[tuple[float, int, Sample]]] = defaultdict(list)
    count = 0
    for sample in run.samples():
        scores = sample["scores"]
        score = next((scores[name] for name in (*_RIGHT_OR_WRONG, lead) if name in scores), 1)
        if score < 1 or sample["status"] != Status.OK:
            count += 1
            # Ties fall the same way in every run, so runs show the same examples where they can.
            entry = (score, zlib.crc32(ascii(sample["id"]).encode()), sample)
            kept = by_status[sample["status"]]
            insort(kept, entry, key=lambda each: each[:2])
            del kept[share:]
    turns = zip_longest(*(by_status[name] for name in sorted(by_status, key=Status.OK.__ne__)))
    return [entry[2] for turn in turns for entry in turn if entry][:share], count


def _failure(sample: Sample, run: Evaluation, label: str) -> Failure:
    molecules, scores, output = sample["molecules"], sample["scores"], sample["output"]
    given = molecules.get("input")
    picture = _drawn("input", given).picture if given else None
    panels = [Panel("input", _cut(sample["prompt"]), picture)]
    if "reference" in molecules:
        # A spectrum's answer lists its candidates, best first.
        answer = molecules.get("answer", "")
        valid = scores.get("validity", 1)
        first = answer.split(",")[0] if valid else answer
        panels += [_drawn("reference", molecules["reference"]), _drawn("answer", first, valid)]
    else:
        panels += [Panel(role, _cut(sample[role] or "")) for role in ("reference", "answer")]
    shown = dict.fromkeys([*(name.rpartition("/")[2] for name in run.headline), "rank"])
    return Failure(
        run.benchmark,
        label,
        _cut(sample["id"]),
        "wrong" if sample["status"] == Status.OK else sample["status"],
        {name: scores[name] for name in shown if name in scores},
        panels,
        _cut(output if isinstance(output, str) else "\n".join(output)),
    )


def _drawn(role: str, smiles: str, valid: bool = True) -> Panel:
    """The scorer's word on validity counts: a refused SELFIES can parse as some SMILES."""
    picture: bytes | str = "not a valid molecule" if smiles else "no answer"
    if valid and len(smiles) > _LONGEST_DRAWN:
        picture = "too large to draw"
    elif valid:
        try:
            picture = draw_png(smiles, _PIXELS)
        except InvalidMolecule:
            pass
        except (ValueError, RuntimeError):
            picture = "cannot be drawn"
    return Panel(role, _cut(smiles), picture)


def _cut(text: str) -> str:
    """Keeps both ends, since an answer follows its reasoning."""
    if len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2
    return f"{text[:half]} [… {len(text) - 2 * half:,} characters …] {text[-half:]}"
