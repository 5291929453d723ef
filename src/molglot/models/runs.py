"""A training run's folder, as far as using its model needs."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from molglot.errors import MolglotError
from molglot.files import read_versioned_json, write_json
from molglot.models.local.spec import LocalModel

log = logging.getLogger(__name__)

FORMAT = 1
RECORD = "run.json"
CONFIG = "config.yaml"
CHECKPOINT = "last.ckpt"
MOLECULES = "training_molecules.txt"


@dataclass(frozen=True)
class Run:
    """`prompt_options` shaped its prompts; `settings` name it in reports."""

    folder: Path
    model: LocalModel
    notation: str
    tasks: list[str]
    prompt_options: Mapping[str, Any]
    settings: Mapping[str, Any]
    trained: bool = False
    notes: list[str] = field(default_factory=list)

    @classmethod
    def open(cls, folder: str | Path) -> "Run":
        folder = Path(str(folder) if isinstance(folder, int) else folder).expanduser()
        if not (folder / RECORD).is_file():
            jobs = sorted(str(path.parent) for path in folder.glob(f"*/{RECORD}"))
            hint = f" It holds several: {', '.join(jobs[:4])}." if jobs else ""
            raise MolglotError(f"{folder} is not a training run: it has no {RECORD}.{hint}")
        record = read_versioned_json(folder / RECORD, FORMAT)
        del record["format"]
        # A folder from elsewhere must not be able to turn remote code on.
        model = LocalModel(**record.pop("model") | {"trust_remote_code": False, "weights": None})
        return cls(folder, model, **record)

    def save(self) -> None:
        record = asdict(self)
        del record["folder"]
        write_json(self.folder / RECORD, {"format": FORMAT, **record})

    def trained_model(self) -> LocalModel:
        for name in ("adapter", "model"):
            if (self.folder / name).is_dir():
                if not self.trained:
                    log.warning("%s is unfinished. Its best model so far is used.", self.folder)
                return replace(self.model, weights=str(self.folder / name))
        raise MolglotError(
            f"{self.folder} has saved no model yet. Finish it: molglot train resume={self.folder}"
        )

    def training_molecules(self) -> set[str]:
        """The InChIKey first blocks of all that it was trained on."""
        path = self.folder / MOLECULES
        return set(path.read_text(encoding="utf-8").split()) if path.is_file() else set()
