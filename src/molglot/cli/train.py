"""`molglot train`."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from molglot.cli.configs import Invocation, flatten, run_command
from molglot.cli.console import as_command
from molglot.cli.evaluate import settings_of
from molglot.errors import MolglotError

log = logging.getLogger(__name__)

#: What does not change a run's result, and so may change when it is resumed.
_INCIDENTAL = (
    *(
        "output_dir",
        "resume",
        "logger",
        "checkpoint_every",
        "workers",
        "token_budget",
        "gradient_checkpointing",
    ),
    *("trainer.devices", "trainer.accelerator", "trainer.num_nodes", "trainer.enable_progress_bar"),
    *(
        "trainer.log_every_n_steps",
        "decoding.devices",
        "decoding.batch_size",
        "model.trust_remote_code",
    ),
)


def main(arguments: Sequence[str]) -> None:
    run_command("train", arguments, train)


def train(invocation: Invocation) -> Path:
    """Returns the run's folder."""
    from molglot.models.runs import RECORD

    if invocation.config["resume"] is not None:
        invocation = _resumed(invocation)
    elif "data.epochs" in invocation.overridden and "data.steps" not in invocation.overridden:
        # A preset's budget in steps would otherwise win.
        invocation.config["data"]["steps"] = invocation.config["make"]["data"]["steps"] = None
    folder = Path(invocation.config["output_dir"]).expanduser()
    if invocation.config["resume"] is None and any(
        (folder / name).exists() for name in (RECORD, "adapter", "model")
    ):
        raise MolglotError(
            f"{folder} already holds a run. Carry it on with resume={folder}, or choose another "
            "output_dir."
        )
    # Imported here, so that --help and the mistakes above are quick.
    from molglot.training import lightning

    settings = invocation.config["trainer"]
    lightning.check(settings)
    lightning.on_every_rank(
        settings,
        _train_as_rank if lightning.local_ranks(settings) > 1 else _train,
        invocation,
        folder,
    )
    return folder


def _train_as_rank(invocation: Invocation, folder: Path) -> None:
    with as_command():
        _train(invocation, folder)


def _train(invocation: Invocation, folder: Path) -> None:
    from molglot.cli.building import apply_prompt_options, build, build_benchmarks, prompt_options
    from molglot.cli.scoring import score_all
    from molglot.evaluation.benchmark import Setup
    from molglot.evaluation.results import locked
    from molglot.files import write_text
    from molglot.models.runs import CONFIG, Run
    from molglot.tracking import tracked
    from molglot.training.job import Job
    from molglot.training.lightning import is_first_rank

    config, resuming = invocation.config, invocation.config["resume"] is not None
    options = prompt_options(config["data"]["make"])
    if not resuming:
        apply_prompt_options(config["benchmark"], options, invocation.overridden)
    recipe, decoding, logger = (build(config[key]) for key in ("make", "decoding", "logger"))
    closing = recipe.data.closing(build_benchmarks(config["benchmark"]))
    for benchmark in closing:
        benchmark.check(Setup(folder, notation=recipe.notation))
    run = Run.open(folder) if resuming else None
    job = None if run and run.trained else Job(recipe, closing)
    if not is_first_rank():
        if job:
            job.fit(folder, None)
        return
    if run is None:
        assert job
        tasks = list(
            dict.fromkeys(lesson.task.name for lesson in job.course.lessons() if lesson.task)
        )
        run = Run(
            folder, job.model, recipe.notation, tasks, options, settings_of(invocation, _INCIDENTAL)
        )
    with (
        locked(folder),
        tracked(logger or None, folder, run.settings, invocation.sweep, resuming) as tracker,
    ):
        try:
            if job:
                if not resuming:
                    write_text(folder / CONFIG, yaml.safe_dump(config, sort_keys=False))
                    run.save()
                log.info(
                    "\n".join(
                        [
                            *job.course.notes,
                            f"Training for {job.schedule.steps:,} steps in {folder}",
                        ]
                    )
                )
                job.fit(folder, tracker)
                run = replace(run, trained=True, notes=job.course.notes)
                run.save()
                del job  # The benchmarks load the saved model, as a later evaluation would.
            model = replace(run.trained_model(), trust_remote_code=recipe.model.trust_remote_code)
            print(f"Saved: {model.weights}")
            setup = Setup(
                folder,
                model,
                None,
                run.notation,
                recipe.encodable_only,
                decoding,
                run.settings,
                run.training_molecules(),
            )
            score_all(closing, setup, tracker)
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f"Carry on with: molglot train resume={folder}") from None


def _resumed(invocation: Invocation) -> Invocation:
    """The run's own config, with any incidental settings that the command changes."""
    from molglot.models.runs import CONFIG, Run

    run = Run.open(str(invocation.config["resume"]))
    config = yaml.safe_load((run.folder / CONFIG).read_text(encoding="utf-8"))
    typed = invocation.choices | flatten(invocation.config)
    for key in {*invocation.overridden, "model.trust_remote_code"} - {"resume", "output_dir"}:
        if key in _INCIDENTAL or key.startswith("logger."):
            _copy(key.split("."), invocation.config, config)
            _copy(key.split("."), invocation.config, config["make"])
        elif typed.get(key) != run.settings.get(key):
            raise MolglotError(
                f"A run resumes with its own settings, and its {key} is {run.settings.get(key)}."
            )
    return replace(
        invocation, config=config | {"resume": str(run.folder), "output_dir": str(run.folder)}
    )


def _copy(keys: list[str], source: Any, target: Any) -> None:
    first, *rest = keys
    if first in target and first in source:
        if rest:
            _copy(rest, source[first], target[first])
        else:
            target[first] = source[first]
