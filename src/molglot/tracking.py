"""Logging a job: always to a local CSV file, and to W&B unless `logger=csv`."""

import csv
import io
import logging
import netrc
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from molglot.chem.drawing import draw_png
from molglot.chem.parsing import try_parse
from molglot.errors import (
    require_choice,
)
from molglot.evaluation.results import Result
from molglot.files import write_text

log = logging.getLogger(__name__)

SAMPLES_SHOWN = 16

_TEXT_COLUMNS = ("id", "prompt", "output", "reference", "status")
_DRAWN_COLUMNS = ("input", "reference", "answer")


@dataclass(frozen=True)
class Wandb:
    project: str = "molglot"
    entity: str | None = None
    name: str | None = None
    group: str | None = None
    tags: Sequence[str] = ()
    mode: str | None = None

    def __post_init__(self) -> None:
        if self.mode is not None:
            require_choice("logger.mode", self.mode, ("online", "offline", "disabled"))

    def start(
        self, folder: Path, config: Mapping[str, Any], sweep: str | None, resume: bool
    ) -> Any:
        import wandb

        mode = (
            self.mode or os.environ.get("WANDB_MODE") or ("online" if _logged_in() else "offline")
        )
        id_file = folder / "wandb-id.txt"
        run = wandb.init(
            project=self.project,
            entity=self.entity,
            name=self.name or (f"{sweep}/{folder.parent.name}" if sweep else folder.parent.name),
            group=self.group or sweep,
            tags=list(self.tags),
            config=dict(config),
            dir=folder,
            mode=mode,
            id=id_file.read_text().strip() if resume and id_file.is_file() else None,
            resume="allow" if resume and mode == "online" else None,
            settings=wandb.Settings(silent=True, console="off"),
        )
        write_text(id_file, run.id)
        # Our own step axis: W&B drops a step that goes back, as it does after a resume.
        run.define_metric("*", step_metric="step")
        if mode == "online":
            log.info("W&B: %s", run.url)
        elif mode == "offline":
            log.info("W&B is offline. To upload this run: wandb sync %s", Path(run.dir).parent)
        return run


class Tracker:
    """`logs/metrics.csv` has a row for each step, name and value."""

    def __init__(self, folder: Path, run: Any) -> None:
        self._curves = folder / "metrics.csv"
        self._run = run

    def log(self, values: Mapping[str, float], step: int) -> None:
        new = not self._curves.is_file()
        with self._curves.open("a", newline="", encoding="utf-8") as file:
            rows = [(step, name, value) for name, value in values.items()]
            csv.writer(file, lineterminator="\n").writerows(
                [("step", "name", "value")] * new + rows
            )
        if self._run:
            self._run.log({**values, "step": step})

    def rewind(self, step: int) -> None:
        """Forget the steps past a checkpoint, which a resumed run takes again."""
        if self._curves.is_file():
            header, *rows = self._curves.read_text(encoding="utf-8").split("\n")[:-1] or [
                "step,name,value"
            ]
            kept = [row for row in rows if int(row.split(",")[0]) <= step]
            write_text(self._curves, "".join(f"{row}\n" for row in [header, *kept]))

    def log_samples(self, name: str, samples: Sequence[Mapping[str, Any]]) -> None:
        if not self._run:
            return
        import wandb

        columns = [*_TEXT_COLUMNS, *(f"{role} drawn" for role in _DRAWN_COLUMNS)]
        rows = [
            [str(each[column]) for column in _TEXT_COLUMNS]
            + [_drawn(each["molecules"].get(role, "")) for role in _DRAWN_COLUMNS]
            for each in samples[:SAMPLES_SHOWN]
        ]
        self._run.log({f"{name}/samples": wandb.Table(columns=columns, data=rows)})

    def log_result(self, result: Result) -> None:
        if self._run:
            metrics = result.metrics().items()
            self._run.summary.update(
                {f"{result.benchmark}/{name}": each["value"] for name, each in metrics}
            )
        self.log_samples(result.benchmark, result.samples)


@contextmanager
def tracked(
    logger: Wandb | None,
    output_dir: Path,
    config: Mapping[str, Any],
    sweep: str | None,
    resume: bool = False,
) -> Iterator[Tracker]:
    """One W&B run for the block, marked as failed if the block raises."""
    folder = output_dir.resolve() / "logs"
    folder.mkdir(parents=True, exist_ok=True)
    run = logger.start(folder, config, sweep, resume) if logger else None
    exit_code = 1
    try:
        yield Tracker(folder, run)
        exit_code = 0
    finally:
        if run:
            run.finish(exit_code=exit_code)


def _logged_in() -> bool:
    """Read without W&B's own check, which may prompt or call its server."""
    if os.environ.get("WANDB_API_KEY") or os.environ.get("WANDB_IDENTITY_TOKEN_FILE"):
        return True
    host = urlsplit(os.environ.get("WANDB_BASE_URL", "https://api.wandb.ai")).netloc
    for file in (os.environ.get("NETRC"), Path.home() / ".netrc", Path.home() / "_netrc"):
        with suppress(OSError, netrc.NetrcParseError):
            if file and host in netrc.netrc(file).hosts:
                return True
    return False


def _drawn(smiles: str) -> Any:
    import wandb
    from PIL import Image

    return wandb.Image(Image.open(io.BytesIO(draw_png(smiles, 256)))) if try_parse(smiles) else None
