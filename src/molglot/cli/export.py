"""`molglot export`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from molglot.errors import MolglotError


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        "molglot export", description="Merge a run into a model that plain transformers loads."
    )
    parser.add_argument("run", metavar="RUN", help="a training run's folder")
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, required=True, help="a new or empty folder"
    )
    options = parser.parse_args(arguments)
    from molglot.files import atomic
    from molglot.models.runs import Run

    run, output = Run.open(options.run), options.output.resolve()
    model = run.trained_model()
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise MolglotError(f"{output} is not empty. Choose another folder.")
    from molglot.models.local.loading import load

    with atomic(output) as scratch:
        for part in load(model):
            part.save_pretrained(scratch)
    print(
        f"Exported to {output}. It reads and writes {run.notation.upper()}, with "
        f"{model.prompt_style} prompts."
    )
