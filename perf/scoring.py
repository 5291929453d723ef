"""Scoring text-to-molecule answers without FCD: molglot against a plain loop over NLTK and RDKit.

molglot's time is the whole command's, in a new process: imports, reading, intervals, chance
levels, the results folder and the report. The loop's is that of its point values alone.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from nltk.translate.bleu_score import corpus_bleu
from rapidfuzz.distance import Levenshtein
from rdkit import Chem, DataStructs, RDLogger
from rdkit.Chem import AllChem, MACCSkeys
from timing import arguments, conclude, in_turn, ratio, reference, timed

from molglot.cache import data_folder
from molglot.downloads import download
from molglot.sources.chebi20 import URL

FILE = "molt5-base-caption2smiles.txt"
FINGERPRINTS = {
    "maccs": MACCSkeys.GenMACCSKeys,
    "rdk": Chem.RDKFingerprint,
    "morgan": lambda molecule: AllChem.GetMorganFingerprint(molecule, 2),
}


def plain_loop(lines: list[str]) -> dict[str, float]:
    pairs = [[cell.strip() for cell in line.split("\t")[1:]] for line in lines]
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


def molglot(lines: list[str]) -> dict[str, float]:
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
    ours: dict[str, float] = {}
    theirs: dict[str, float] = {}
    contenders = {
        "molglot": lambda: len(lines) / timed(lambda: ours.update(molglot([header, *lines]))),
        "loop": lambda: len(lines) / timed(lambda: theirs.update(plain_loop(lines))),
    }
    rates = in_turn(contenders, options.rounds)
    difference = max(abs(ours[name] - value) for name, value in theirs.items())
    conclude(rates, speedup=ratio(rates, "molglot", "loop"), largest_difference=difference)


if __name__ == "__main__":
    main()
