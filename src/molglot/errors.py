"""The error that a user can fix."""

import difflib
import math
from collections.abc import Collection, Iterable


class MolglotError(Exception):
    """A mistake in the input or the set-up. Its message names the cause and the remedy."""


def require_choice(setting: str, value: object, choices: Collection[str]) -> None:
    if isinstance(value, str) and value in choices:
        return
    close = difflib.get_close_matches(str(value), list(choices), n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    raise MolglotError(f"{setting} cannot be {value!r}: choose from {', '.join(choices)}.{hint}")


def require_choices(setting: str, values: Iterable[object], choices: Collection[str]) -> None:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise MolglotError(f"{setting} is a list: '{setting}=[{values or ''}]'.")
    for value in values:
        require_choice(setting, value, choices)


def require_number(
    setting: str, value: object, most: float = math.inf, unset: bool = False
) -> None:
    """Refuse anything but a number from 0 to `most`, or None where it may be `unset`."""
    is_number = (
        isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value <= most
    )
    if not (is_number or (unset and value is None)):
        wanted = "of at least 0" if most == math.inf else f"from 0 to {most}"
        raise MolglotError(f"{setting} must be a number {wanted}, not {value!r}.")


def require_count(setting: str, value: object, least: int = 1, unset: bool = True) -> None:
    """Refuse anything but a whole number of at least `least`, or None where it may be `unset`."""
    if not (unset and value is None) and (type(value) is not int or value < least):
        raise MolglotError(f"{setting} must be a whole number of at least {least}, not {value!r}.")
