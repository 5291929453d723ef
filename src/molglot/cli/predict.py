"""`molglot predict`."""

import argparse
import json
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from molglot.errors import MolglotError, require_choice

log = logging.getLogger(__name__)

_NEEDS_MORE = {
    "recognition": "SMILES, a subtask and any target atoms, as in 'CCO one_hop_neighbors 1'",
    "editing": "SMILES, a space and the instruction",
}


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        "molglot predict", description="Ask a trained run. Prints one answer a line."
    )
    parser.add_argument("run", metavar="RUN", help="a training run's folder")
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="*",
        help="SMILES, texts or files of spectra, by the task; else read from standard input. "
        + "; ".join(f"For {task}: {form}" for task, form in _NEEDS_MORE.items()),
    )
    parser.add_argument("--task", help="which of the run's tasks; by default its first")
    parser.add_argument("--beams", type=int, help="by default the model preset's")
    parser.add_argument("--constrain", action="store_true", help="keep to each spectrum's formula")
    parser.add_argument(
        "--json", action="store_true", help="print saved answers: JSON Lines with id and output"
    )
    options = parser.parse_intermixed_args(arguments)
    inputs = options.inputs or [line.strip() for line in sys.stdin if line.strip()]
    for identifier, outputs in answers(
        options.run, inputs, options.task, options.beams, options.constrain
    ):
        line = json.dumps(
            {"id": identifier, "output": outputs[0] if len(outputs) == 1 else outputs}
        )
        print(line if options.json else "\t".join(" ".join(output.split()) for output in outputs))


def answers(
    folder: str | Path,
    inputs: Sequence[str],
    task_name: str | None,
    beams: int | None = None,
    constrain: bool = False,
) -> list[tuple[str, list[str]]]:
    """Each input's id and ranked outputs, in order. Molecules come as SMILES in any notation."""
    from molglot.chem.notation import to_smiles
    from molglot.cli.building import apply_prompt_options, build
    from molglot.cli.configs import compose
    from molglot.evaluation.predictions import generate_distinct
    from molglot.evaluation.typed_inputs import typed_examples
    from molglot.models.protocols import Decoding
    from molglot.models.runs import Run
    from molglot.tasks.answers import after_reasoning, tagged_molecule

    run = Run.open(folder)
    if not run.tasks or not inputs:
        raise MolglotError(
            "There is no input."
            if run.tasks
            else f"{folder} was trained on no task, only on embeddings."
        )
    name = task_name or run.tasks[0]
    require_choice("--task", name, run.tasks)
    if run.settings["data"] == "custom":
        raise MolglotError("predict knows only molglot's own tasks. Use evaluate benchmark=custom.")
    config = compose("evaluate", [f"benchmark={name}"]).config["benchmark"]["task"]
    apply_prompt_options(config, run.prompt_options, ())
    model = run.trained_model()
    task = build(config)(model.prompting(run.notation))
    try:
        requests = [task.request(each) for each in typed_examples(task, inputs, run.prompt_options)]
    except ValueError as error:
        form = f" For {name}, an input is {_NEEDS_MORE[name]}." if name in _NEEDS_MORE else ""
        raise MolglotError(f"{error}.{form}") from error
    generator = model.generator(Decoding(beams=beams, constrain=constrain))
    completions = {each.id: each for each in generate_distinct(generator.generate, requests)}
    if cut := sum(
        each.finish_reason == "length" or bool(each.input_cut_at) for each in completions.values()
    ):
        log.warning("%s inputs or answers were cut at the model's token limit.", cut)

    def readable(output: str) -> str:
        if not task.answers_with_molecule:
            return output
        return to_smiles(tagged_molecule(output) or after_reasoning(output), run.notation)

    return [
        (each.id, [readable(output) for output in completions[each.id].outputs])
        for each in requests
    ]
