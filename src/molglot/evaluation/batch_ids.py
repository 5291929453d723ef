"""Which example each `custom_id` in a file of batch results stands for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from molglot.chem.facts import SUBTASKS
from molglot.errors import MolglotError
from molglot.records import Example

_OFFICIAL_ID = re.compile(r"([^/]*)_([0-9]{1,9})")
_SPLIT = re.compile(r"_(train|test|extended)_(?:smiles|selfies|image)\b")
_SETS = {
    **dict.fromkeys(("recognition", *SUBTASKS), "recognition"),
    **dict.fromkeys(("edit", "editing"), "editing"),
    "generation": "generation",
}
_SET_WORD = re.compile(rf"(?<![a-z])({'|'.join(_SETS)})(?![a-z])")
_PATH_PARTS_READ = 4


class _Place(NamedTuple):
    """What an official id, or else its file's path, says of its row. The unsaid is empty."""

    benchmark: str
    subtask: str
    split: str
    row: str


def example_ids(
    file: Path, custom_ids: Sequence[str], benchmark: str, examples: Sequence[Example]
) -> list[str | None]:
    """An id for each `custom_id`, or None where it answers another benchmark.

    Ours are the examples' own. Those of MolLangBench's scripts end in a row's number.
    """
    ids = {example.id for example in examples}
    rows = [each for each in examples if "row" in each.tags and "parent" not in each.tags]
    matches = [found for each in custom_ids if (found := _OFFICIAL_ID.fullmatch(each))]
    if not rows or len(matches) < len(custom_ids) or not ids.isdisjoint(custom_ids):
        return list(custom_ids)
    nearest_first = file.resolve().parts[: -_PATH_PARTS_READ - 1 : -1]
    places = [_place(match[1], match[2], nearest_first) for match in matches]
    ours = [place for place in places if place.benchmark in ("", benchmark)]
    subtasks = {each.tags.get("subtask", "") for each in rows}
    # One row may be a sample of any number of subtasks.
    implied = min(subtasks) if len(subtasks) == 1 and len(rows) > 1 else ""
    if any(subtasks) and not all(place.subtask or implied for place in ours):
        raise MolglotError(
            f"{file}: neither its ids, such as {custom_ids[0]!r}, nor its path name a subtask. "
            "Put each subtask's results in a folder of its name."
        )
    split = rows[0].tags.get("split", "")
    counted = "set_row" if _numbers_the_whole_set(ours, rows) else "row"
    numbered = {(each.tags.get("subtask", ""), each.tags[counted]): each.id for each in rows}

    def joined(place: _Place, custom_id: str) -> str | None:
        if place.benchmark not in ("", benchmark):
            return None
        if split and place.split not in ("", split):
            return custom_id
        return numbered.get((place.subtask or implied, place.row), custom_id)

    return list(map(joined, places, custom_ids))


def _place(prefix: str, number: str, path_parts: Sequence[str]) -> _Place:
    benchmark = subtask = ""
    for hint in (prefix, *path_parts):
        # The last word counts: the user's own prefix comes before the script's id.
        if words := _SET_WORD.findall(hint.lower()):
            benchmark = benchmark or _SETS[words[-1]]
            subtask = next((word for word in reversed(words) if word in SUBTASKS), "")
            if subtask or benchmark != "recognition":
                break
    split = _SPLIT.search(prefix)
    subtask = subtask if benchmark == "recognition" else ""
    return _Place(benchmark, subtask, split[1] if split else "", str(int(number)))


def _numbers_the_whole_set(places: Sequence[_Place], rows: Sequence[Example]) -> bool:
    """The scripts count within a subtask if they were given one, and across all of them if not."""
    named = defaultdict(set)
    for place in places:
        named[place.row].add(place.subtask)
    if len({place.subtask for place in places}) < 2 or max(map(len, named.values())) > 1:
        return False
    return all(
        each.tags.get("subtask") in named[each.tags["set_row"]]
        for each in rows
        if each.tags["set_row"] in named
    )
