"""How the time of reading, synthesis and scoring grows with ten times the rows, and of --help."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from timing import arguments, chebi20, timed

from molglot.chem.similarity import features
from molglot.evaluation.scoring import score_examples
from molglot.files import write_json_lines
from molglot.records import Completion, Example
from molglot.sources.chebi20 import Chebi20
from molglot.sources.splits import sample
from molglot.synthesis.made import make_descriptions, make_edits, make_rewrites
from molglot.synthesis.recognition import make_questions
from molglot.tasks.base import Prompting
from molglot.tasks.text_to_molecule import TextToMolecule


def reading(rows: list[Example]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write_json_lines(file := Path(folder, "rows.jsonl"), (row.inputs for row in rows))
        return timed(Chebi20(str(file)).rows)


def synthesis(make: Callable[[list[str]], object]) -> Callable[[list[Example]], float]:
    return lambda rows: timed(lambda: make([row.inputs["smiles"] for row in rows]))


def scoring(rows: list[Example]) -> float:
    features.cache_clear()
    task = TextToMolecule(Prompting(), fcd=False)
    examples = [task.pose(row) for row in rows]
    answers = {each.id: Completion(each.id, (each.reference,)) for each in examples}
    return timed(lambda: task.summarize(score_examples(task, examples, answers)))


def main() -> None:
    # Fewer than the cache takes, so that every round does the work.
    options = arguments(__doc__, examples=1_900).parse_args()
    many = sample(chebi20("test"), options.examples, seed=0)
    few = sorted(many, key=lambda row: len(row.inputs["smiles"]))[5::10]
    works = {
        "reading": reading,
        "rewrites": synthesis(make_rewrites),
        "recognition": synthesis(make_questions),
        "descriptions": synthesis(make_descriptions),
        "edits": synthesis(make_edits),
        "scoring": scoring,
    }
    rounds = range(options.rounds)
    growth = {
        name: round(statistics.median(work(many) / work(few) for _ in rounds), 1)
        for name, work in works.items()
    }
    asking = [sys.executable, Path(__file__).parents[1] / "train.py", "--help"]
    helps = [timed(lambda: subprocess.check_output(asking)) for _ in range(5)]
    print(json.dumps({"growth": growth, "help_seconds": round(statistics.median(helps), 2)}))


if __name__ == "__main__":
    main()
