"""Reading a recognition answer's count or class, and its lists of atoms."""

import re

from molglot.chem.facts import CLASS_TARGETS, GROUP_PATTERNS
from molglot.chem.parsing import MAX_ATOMS

Groups = tuple[tuple[int, ...], ...]

_CLASS_NAMES = {
    "bond_connections": {"none": 0, "no": 0, "single": 1, "double": 2, "triple": 3, "aromatic": 12},
    "bond_stereo": {"e": 1, "z": 2},
    "chiral_stereo": {"none": 0, "r": 1, "s": 2},
}
_COUNT_NAMES = {"none": 0} | {
    name: count
    for count, name in enumerate(
        ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
    )
}
_HEDGES = {"or", "to", "least", "most", "maybe", "possibly"}
_VALUE = re.compile(r"\(?([0-9]{1,9}(?:\.0)?|[a-z]+)([\s():,].*|\.)?", re.DOTALL)

_NOTHING = ("none", "n/a", "null", "-")
_BULLET = re.compile(r"^[ \t]*[-*•][ \t]+", re.MULTILINE)
_CAPTION = re.compile(r"\b(?:[a-z]{1,20} ){0,3}[a-z]{1,20}(?: ?[0-9]{1,3})?:", re.IGNORECASE)
_FILLER = re.compile(r"\b(?:atoms?|and)\b|`", re.IGNORECASE)
_RANGE = re.compile(r"(?<![0-9-])([0-9]{1,4})[-–]([0-9]{1,4})(?![0-9-])")
_INDEX_LIST = re.compile(r"(?:[\s,;\[\](){}]|[0-9]{1,9}(?![0-9]))*+\.?")
_INNERMOST_LIST = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
# A line that ends in a comma is only wrapped.
_GROUP_END = re.compile(r";|(?<=[0-9])[ \t\r]*\n")


def read_value(text: str, subtask: str) -> int | None:
    """A number or its name. Words may follow, unless they hedge or name another value."""
    parts = _VALUE.fullmatch(text.lower())
    if not parts:
        return None
    names = _CLASS_NAMES[subtask] if subtask in CLASS_TARGETS else _COUNT_NAMES
    first, words = parts[1].removesuffix(".0"), re.findall(r"[0-9]{1,9}|[a-z'-]+", parts[2] or "")
    value, *others = (int(word) if word.isdigit() else names.get(word) for word in [first, *words])
    return None if _HEDGES & set(words) or set(others) - {value, None} else value


def read_groups(text: str, subtask: str) -> Groups | None:
    """Lists of atom indices in any usual spelling, as one list unless the subtask has groups."""
    if text.strip(" .").lower() in _NOTHING:
        return ()
    text = _FILLER.sub(" ", _CAPTION.sub(";", _BULLET.sub(";", text)))
    text = _RANGE.sub(_spelled_out, text).strip()
    if not _INDEX_LIST.fullmatch(text):
        return None
    if subtask in GROUP_PATTERNS:
        lists = [*_INNERMOST_LIST.findall(text), *_GROUP_END.split(_INNERMOST_LIST.sub(" ", text))]
    else:
        lists = [text]
    groups = (tuple(map(int, re.findall(r"[0-9]+", each))) for each in lists)
    return tuple(group for group in groups if group)


def _spelled_out(span: re.Match[str]) -> str:
    first, last = int(span[1]), int(span[2])
    return ",".join(map(str, range(first, last + 1))) if first < last < MAX_ATOMS else span[0]
