"""The `molglot` command."""

import sys
from collections.abc import Sequence
from importlib import import_module

from molglot.cli.console import as_command

COMMANDS = {
    "train": "fine-tune a model, and score it",
    "evaluate": "score a model, a run or saved answers on a benchmark",
    "predict": "ask a trained run about molecules, texts or spectra",
    "synthesize": "make rewrites, questions, descriptions or edits from molecules",
    "report": "compare runs and evaluations on one page",
    "export": "merge a run into a model that plain transformers loads",
}


def main(arguments: Sequence[str] | None = None) -> None:
    command, *rest = (sys.argv[1:] if arguments is None else arguments) or [""]
    if command not in COMMANDS:
        listed = "".join(f"\n  {name:<12}{purpose}" for name, purpose in COMMANDS.items())
        usage = f"usage: molglot COMMAND [--help] ...\n{listed}"
        if command not in ("-h", "--help"):
            sys.exit(f"error: there is no command {command!r}.\n{usage}" if command else usage)
        print(usage)
        return
    with as_command():
        import_module(f"molglot.cli.{command}").main(rest)
