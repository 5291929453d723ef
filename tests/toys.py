"""Small data and ways to run commands, shared by the tests."""

import csv
import json
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]

_STEMS = {
    "C": "methyl",
    "CC": "ethyl",
    "CCC": "propyl",
    "c1ccccc1": "phenyl",
    "C1CC1": "cyclopropyl",
}
_ENDINGS = {
    "O": "alcohol",
    "N": "amine",
    "Cl": "chloride",
    "C(=O)O": "acid",
    "C#N": "nitrile",
    "/C=C\\F": "fluoroalkene",
    "[C@H](N)Br": "bromoamine",
    "S": "thiol",
}
CAPTIONS = {
    stem + ending: f"The molecule is {first} {second}."
    for stem, first in _STEMS.items()
    for ending, second in _ENDINGS.items()
}

#: The tiny preset made smaller still, with nothing that a test does not ask for.
SMALL = (
    *("model=tiny", "model.scratch.d_model=32", "model.scratch.d_ff=64", "model.scratch.d_kv=8"),
    *("model.scratch.num_layers=1", "model.scratch.num_decoder_layers=1"),
)
BARE = ("logger=csv", "benchmark=none", "data.validation_limit=0")


def write_table(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def values(result):
    return {name: each["value"] for name, each in result["metrics"].items()}


def curve(run, name):
    with (run / "logs" / "metrics.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["name"] == name]
    return {int(row["step"]): float(row["value"]) for row in rows}


def weights(run):
    from safetensors.torch import load_file

    return load_file(next(run.glob("*/*.safetensors")))


def command_line(*arguments):
    return [sys.executable, "-c", "from molglot.cli.main import main; main()", *map(str, arguments)]


def run_command(*arguments, **options):
    return subprocess.run(
        command_line(*arguments), capture_output=True, text=True, timeout=300, **options
    )
