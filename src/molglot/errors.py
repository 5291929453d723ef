"""The error that a user can fix."""

import difflib
from collections.abc import Collection


class MolglotError(Exception):
    """A mistake in the input or the set-up. Its message names the cause and the remedy."""


def require_choice(setting: str, value: object, choices: Collection[str]) -> None:
    if isinstance(value, str) and value in choices:
        return
    close = difflib.get_close_matches(str(value), list(choices), n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    raise MolglotError(f"{setting} cannot be {value!r}: choose from {', '.join(choices)}.{hint}")


def require_count(setting: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`. None means unset, and passes."""
    if value is not None and (type(value) is not int or value < least):
        raise MolglotError(f"{setting} must be a whole number of at least {least}, not {value!r}.")
