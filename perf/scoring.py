"""Scoring text-to-molecule answers without FCD: molglot against a plain loop over NLTK and RDKit.

Both sides go from pairs of strings to metrics, and molglot also gives intervals and chance levels.
The whole command is timed too, with its imports, results folder and report.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nltk.translate.bleu_score import corpus_bleu
from rapidfuzz.distance import Levenshtein
from rdkit import Chem, DataStructs, RDLogger
from rdkit.Chem import AllChem, MACCSkeys
from timing import arguments, conclude, in_turn, ratio, reference, timed

from molglot.cache import data_folder
from molglot.chem.similarity import features
from molglot.downloads import download
from molglot.evaluation.scoring import score_examples
from molglot.records import Completion, Example
from molglot.sources.chebi20 import URL
from molglot.tasks.base import Prompting
from molglot.tasks.text_to_molecule import TextToMolecule

FILE = "molt5-base-caption2smiles.txt"
FINGERPRINTS = {
    "maccs": MACCSkeys.GenMACCSKeys,
    "rdk": Chem.RDKFingerprint,
    "morgan": lambda molecule: AllChem.GetMorganFingerprint(molecule, 2),
}


def plain_loop(pairs: list[list[str]]) -> dict[str, float]:
    found = defaultdict(list)
    for reference_text, answer in pairs:
        wanted, given = Chem.MolFromSmiles(reference_text), Chem.MolFromSmiles(answer)
        found["levenshtein"].append(Levenshtein.distance(reference_text, answer))
        found["validity"].append(given is not None)
        found["exact_match"].append(
            bool(given) and Chem.MolToInchi(given) == Chem.MolToInchi(wanted)
        )
        for name, make in FINGERPRINTS.items() if given else ():
            found[name].append(DataStructs.TanimotoSimilarity(make(wanted), make(given)))
    bleu = corpus_bleu([[list(wanted)] for wanted, _ in pairs], [list(given) for _, given in pairs])
    return {name: statistics.fmean(each) for name, each in found.items()} | {"bleu": bleu}


def molglot(pairs: list[list[str]]) -> dict[str, float]:
    task = TextToMolecule(Prompting(), fcd=False)
    examples = [Example(str(n), {}, wanted) for n, (wanted, _) in enumerate(pairs)]
    answers = {str(n): Completion(str(n), (given,)) for n, (_, given) in enumerate(pairs)}
    metrics = task.summarize(score_examples(task, examples, answers)).metrics
    assert all(each.interval for each in metrics.values())
    return {name: each.value for name, each in metrics.items()}


def whole_command(lines: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, FILE).write_text("".join(lines), encoding="utf-8")
        script = Path(__file__).parents[1] / "evaluate.py"
        overrides = ["benchmark=text_to_molecule", "benchmark.fcd=false", "logger=csv"]
        overrides += [f"predictions={folder}/{FILE}", f"output_dir={folder}"]
        subprocess.run([sys.executable, script, *overrides], check=True, capture_output=True)
        result = json.loads(Path(folder, "text_to_molecule", "metrics.json").read_text())
    return {name: each["value"] for name, each in result["metrics"].items()}


def main() -> None:
    options = arguments(__doc__, examples=3_300).parse_args()
    RDLogger.DisableLog("rdApp.*")
    url = URL.replace("ChEBI-20_data", f"predictions/{FILE}")
    path = reference("molt5-predictions", FILE) or download(url, data_folder() / FILE)
    header, *lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    lines = lines[: options.examples]
    pairs = [[cell.strip() for cell in line.split("\t")[1:]] for line in lines]
    values: dict[str, dict[str, float]] = {}

    def rate(work: Callable[[Any], dict[str, float]], given: list[Any]) -> float:
        features.cache_clear()
        return len(pairs) / timed(lambda: values.update({work.__name__: work(given)}))

    works = {molglot: pairs, plain_loop: pairs, whole_command: [header, *lines]}
    contenders = {work.__name__: partial(rate, work, given) for work, given in works.items()}
    rates = in_turn(contenders, options.rounds)
    plain = values["plain_loop"]
    conclude(
        rates,
        speedup=ratio(rates, "molglot", "plain_loop"),
        speedup_of_whole_command=ratio(rates, "whole_command", "plain_loop"),
        largest_difference=max(abs(each[n] - plain[n]) for each in values.values() for n in plain),
    )


if __name__ == "__main__":
    main()
