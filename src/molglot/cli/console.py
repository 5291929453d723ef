"""What a command says: its log, and a few lines in place of a traceback for a user's mistake."""

import errno
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from molglot.errors import MolglotError

_FULL_DISK_WORDS = (
    "No space left on device",
    "Disk quota exceeded",
    "File too large",
    "unexpected pos",
)


class _AboveTheBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tqdm.write(self.format(record), file=sys.stderr)


def show_log() -> None:
    log = logging.getLogger("molglot")
    if not log.handlers:
        log.addHandler(_AboveTheBar())
        log.setLevel(logging.INFO)
        log.propagate = False


@contextmanager
def as_command() -> Iterator[None]:
    show_log()
    try:
        yield
    except KeyboardInterrupt as stop:
        print(
            f"\nStopped. {stop.args[0] if stop.args else 'Finished work is kept.'}", file=sys.stderr
        )
        sys.exit(130)
    except BrokenPipeError:  # As under `| head`. Python would complain again on closing.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except Exception as error:
        message = _explained(error)
        if message is None or os.environ.get("MOLGLOT_TRACEBACK"):
            raise
        sys.exit(f"error: {message}")


def _explained(error: BaseException) -> str | None:
    """None for what must be a fault of ours, which keeps its traceback."""
    # torch and safetensors report a full disk in errors of their own.
    if getattr(error, "errno", None) == errno.ENOSPC or any(
        words in str(error) for words in _FULL_DISK_WORDS
    ):
        return (
            "The disk is full. Finished work is kept: free some space, then run an evaluation "
            "again, "
            "or a training run with resume=DIR."
        )
    if isinstance(error, MolglotError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return None
