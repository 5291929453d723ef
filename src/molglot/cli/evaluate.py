"""`molglot evaluate`."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from molglot.cli.configs import Invocation, flatten, run_command
from molglot.errors import MolglotError, require_choice, require_count

if TYPE_CHECKING:
    from molglot.evaluation.benchmark import Setup
    from molglot.models.runs import Run

_NOT_SETTINGS = (
    "output_dir",
    "logger",
    "requests",
    "run",
    "model.concurrency",
    "model.timeout",
    "model.retries",
)


def main(arguments: Sequence[str]) -> None:
    is_sweep = not {"-m", "--multirun"}.isdisjoint(arguments)
    if is_sweep and not any(each.startswith("output_dir=") for each in arguments):
        # A folder of its own, which the same command gets again.
        name = f"output_dir=outputs/evaluate/sweep-{zlib.crc32(repr(arguments).encode()):08x}"
        place = next(index for index, each in enumerate([*arguments, "="]) if "=" in each)
        arguments = [*arguments[:place], name, *arguments[place:]]
    run_command("evaluate", arguments, evaluate)


def evaluate(invocation: Invocation) -> dict[str, Path]:
    """Returns each benchmark's folder."""
    # Imported here, so that --help is quick.
    from molglot.cli.building import apply_prompt_options, build, build_benchmarks
    from molglot.cli.scoring import score_all
    from molglot.evaluation.batch_file import write_batch_file
    from molglot.evaluation.benchmark import Setup
    from molglot.evaluation.saved_answers import read_saved_answers
    from molglot.models.runs import Run
    from molglot.tracking import tracked

    config = invocation.config
    _require_one_subject(invocation)
    require_count("seed", config["seed"], least=0, unset=False)
    run = Run.open(str(config["run"])) if config["run"] is not None else None
    notation = config["notation"] or (run.notation if run else "smiles")
    if run:
        apply_prompt_options(config["benchmark"], run.prompt_options, invocation.overridden)
    settings = settings_of(invocation, _NOT_SETTINGS) | {"notation": notation}
    setup = Setup(
        _output_dir(invocation, settings),
        notation=notation,
        encodable_only=config["encodable_only"],
        decoding=build(config["decoding"]),
        settings=settings,
    )
    if run:
        setup = _with_run(setup, run, config["model"])
    elif config["predictions"] is not None:
        setup = replace(
            setup, saved=read_saved_answers(Path(str(config["predictions"])).expanduser())
        )
    else:
        setup = replace(setup, model=build(config["model"]))
    benchmarks = build_benchmarks(config["benchmark"])
    if config["requests"] is not None:
        count = write_batch_file(benchmarks, setup, Path(str(config["requests"])).expanduser())
        print(
            f"Wrote {count:,} requests to {config['requests']}. Score their results with "
            "predictions=FILE."
        )
        return {}
    for benchmark in benchmarks:
        benchmark.check(setup)
    with tracked(
        build(config["logger"]) or None, setup.output_dir, setup.settings, invocation.sweep
    ) as tracker:
        results = score_all(benchmarks, setup, tracker)
    return {result.benchmark: setup.output_dir / result.benchmark for result in results}


def _with_run(setup: "Setup", run: "Run", model_config: dict[str, Any]) -> "Setup":
    """The settings are then those of its training, with what this command changes."""
    changes = {key: value for key, value in model_config.items() if value is not None}
    model = run.trained_model()
    for key in changes:
        require_choice("With run=, a model setting", key, [each.name for each in fields(model)])
    if "name_or_path" in changes and not (run.folder / "adapter").is_dir():
        raise MolglotError(
            "model.name_or_path moves an adapter's base, and this run has no adapter."
        )
    settings = {k: value for k, value in run.settings.items() if not k.startswith("benchmark")}
    settings |= {
        key: value
        for key, value in setup.settings.items()
        if key.startswith(("benchmark", "decoding", "notation"))
        or key.removeprefix("model.") in changes
    }
    settings["encodable_only"] = setup.encodable_only or run.settings["encodable_only"]
    notes = []
    if setup.notation != run.notation:
        notes.append(f"The run was trained on {run.notation}, and is asked in {setup.notation}.")
    if not run.trained:
        notes.append("The run is unfinished: this is its best model so far.")
        settings["unfinished"] = True
    return replace(
        setup,
        model=replace(model, **changes),
        encodable_only=settings["encodable_only"],
        settings=settings,
        trained_on=run.training_molecules(),
        notes=notes,
    )


def settings_of(invocation: Invocation, left_out: Sequence[str]) -> dict[str, Any]:
    """What could make one job's scores differ from another's, for W&B and for reports."""
    settings = invocation.choices | flatten(invocation.config)
    prefixes = tuple(f"{name}." for name in left_out)
    return {
        key: value
        for key, value in settings.items()
        if key not in left_out and not key.startswith(prefixes)
    }


def _require_one_subject(invocation: Invocation) -> None:
    config = invocation.config
    if invocation.choices.get("benchmark") in (None, "own", "none"):
        raise MolglotError(
            "Name a benchmark, such as benchmark=captioning. molglot evaluate --help lists them."
        )
    given = ["model"] * ("_target_" in config["model"]) + [
        key for key in ("run", "predictions") if config[key] is not None
    ]
    # The command that wrote a batch file can score its results, with predictions= added.
    if len(given) != 1 and (given, invocation.choices["model"]) != (
        ["model", "predictions"],
        "api",
    ):
        raise MolglotError(
            f"Give one of model=NAME, run=DIR and predictions=FILE{', not several' * bool(given)}."
        )


def _output_dir(invocation: Invocation, settings: dict[str, Any]) -> Path:
    """By default a name that the same command gets again, so that a rerun carries on."""
    from molglot.cache import digest

    config = invocation.config
    folder = Path(config["output_dir"]).expanduser()
    if invocation.sweep or "output_dir" in invocation.overridden:
        return folder
    subject = config["run"] or config["predictions"]
    label = Path(str(subject)).stem if subject else invocation.choices["model"]
    key = digest(
        [json.dumps(settings, sort_keys=True), str(subject and Path(str(subject)).resolve())]
    )
    return folder / f"{''.join(c if c.isascii() and c.isalnum() else '-' for c in label)}-{key[:8]}"
