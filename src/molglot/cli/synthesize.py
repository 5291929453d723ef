"""`molglot synthesize`."""

import argparse
import json
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from molglot.errors import MolglotError, require_count

log = logging.getLogger(__name__)


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        "molglot synthesize", description="Make training or test data from molecules."
    )
    parser.add_argument("kind", choices=("rewrites", "recognition", "descriptions", "edits"))
    parser.add_argument("molecules", metavar="MOLECULES", help="any table, .smi or SDF file")
    parser.add_argument("-o", "--output", metavar="FILE.jsonl", type=Path, required=True)
    parser.add_argument("--seed", metavar="N", type=int, default=0)
    parser.add_argument(
        "--limit", metavar="N", type=int, help="use a seeded sample of this many molecules"
    )
    parser.add_argument(
        "--column", metavar="HEADER", help="the SMILES column, if it has an unusual name"
    )
    options = parser.parse_args(arguments)
    from molglot.files import write_json_lines
    from molglot.sources.base import Source
    from molglot.sources.splits import sample

    require_count("--limit", options.limit)
    if options.output.resolve() == Path(options.molecules).resolve():
        raise MolglotError("The output would overwrite the molecules. Choose another file.")
    molecules = Source(
        options.molecules, {"smiles": options.column} if options.column else None
    ).every_row()
    for line in [*molecules.skipped, *molecules.notes]:
        log.warning("%s", line)
    smiles = [
        example.inputs["smiles"]
        for example in sample(molecules.examples, options.limit, options.seed)
    ]
    rows = (
        _questions(smiles, options.seed)
        if options.kind == "recognition"
        else _made(options.kind, smiles, options.seed)
    )
    if not rows:
        raise MolglotError(f"No {options.kind} could be made from these {len(smiles):,} molecules.")
    write_json_lines(options.output, rows)
    print(f"Wrote {len(rows):,} rows from {len(smiles):,} molecules to {options.output}")


def _made(kind: str, molecules: list[str], seed: int) -> list[dict[str, Any]]:
    from molglot.synthesis.made import make_descriptions, make_edits, make_rewrites

    make = {"rewrites": make_rewrites, "descriptions": make_descriptions, "edits": make_edits}[kind]
    outcomes = list(zip(molecules, make(molecules, seed), strict=True))
    for reason, count in Counter(
        each for _, each in outcomes if isinstance(each, str)
    ).most_common():
        log.warning("%s molecules were left out: %s.", f"{count:,}", reason)
    made = [(smiles, columns) for smiles, columns in outcomes if isinstance(columns, dict)]
    if kind == "rewrites":
        return [
            {"smiles": s, "rewrite": name, "rewritten": text}
            for s, each in made
            for name, text in each.items()
        ]
    return [
        {"original_smiles" if kind == "edits" else "smiles": smiles, **columns}
        for smiles, columns in made
    ]


def _questions(molecules: list[str], seed: int) -> list[dict[str, Any]]:
    from molglot.chem.facts import CLASS_TARGETS, GROUP_PATTERNS, SUBTASKS
    from molglot.synthesis.recognition import make_questions

    rows = []
    for question in make_questions(molecules, seed):
        subtask, targets, label = (
            question.tags["subtask"],
            question.inputs["target_atoms"],
            question.inputs["label"],
        )
        located = label.groups if subtask in GROUP_PATTERNS else sum(label.groups, ())
        rows.append(
            {
                "smiles": question.inputs["smiles"],
                "task": subtask,
                "target_atoms": json.dumps(targets[0] if len(targets) == 1 else targets)
                if targets
                else "",
                "result_1": label.value,
                "result_2": "" if subtask in CLASS_TARGETS else json.dumps(located),
            }
        )
    if absent := [subtask for subtask in SUBTASKS if all(row["task"] != subtask for row in rows)]:
        log.warning(
            "These molecules give no varied answers, and so no questions, for: %s.",
            ", ".join(absent),
        )
    return rows
