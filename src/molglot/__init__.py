"""Train and test molecule-language models. The public names are these alone: see docs/api.md."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the command line starts at once.
_HOMES = {
    **dict.fromkeys(("train", "evaluate", "predict", "rewrite"), "molglot.cli.api"),
    **dict.fromkeys(("Example", "Completion", "Score", "Status"), "molglot.records"),
    "Task": "molglot.tasks.base",
    "MolglotError": "molglot.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'molglot' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
