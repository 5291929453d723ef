"""Reading the ranked candidates out of an answer about a spectrum."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from molglot.chem.notation import to_smiles
from molglot.chem.similarity import features
from molglot.tasks.answers import after_reasoning, last_tagged, tagged_molecule, undecorated

CANDIDATES = 10

_OPENING = re.compile(r"<\s*answer\s*>", re.IGNORECASE)
_CLOSING_AT_END = re.compile(r"<\s*/\s*answer\s*>\s*\Z", re.IGNORECASE)
_PROPOSALS = re.compile(r"(?:smiles|selfies) proposals[* ]*:\**", re.IGNORECASE)
_LABEL = re.compile(r"^[^:,]{0,60}(?:smiles|selfies|candidate|answer)[^:,]{0,40}:(?:\*\*)?", re.I)
_NOTATION_TAG = re.compile(r"</?(?:smiles|selfies)(?:_?[0-9]+)?>", re.IGNORECASE)
# No SMILES starts with a digit, so a number after a space or a comma starts a new entry.
_INLINE_NUMBER = re.compile(r"(?<=[ \t,;])(?=[0-9]{1,2}[.)] )")
_MARKER = re.compile(r"\s*(?:\**\(?[0-9]{1,2}[.):](?:\*\*)?|[-*•]\s)")
_ASIDE = re.compile(r"(?<=[^\s,;]) +\((?:[^()]|\([^()]*\))*\)")
_REMARK = re.compile(r"\s[-–—#]\s|:\s")
_QUOTED = re.compile(r"`([^`]+)`")
_SEPARATOR = re.compile(r"[,;](?: *(?:and|or) )?")


class Answer(NamedTuple):
    """Candidates as written, in order of rank. `tagged` says that they stood in `<answer>`."""

    candidates: list[str]
    tagged: bool


def read_answer(outputs: Sequence[str], notation: str) -> Answer:
    """The candidates that one output lists, or the first of each of several outputs."""
    answers = [_read_output(output, notation) for output in outputs[:CANDIDATES]]
    if len(answers) == 1:
        return Answer(answers[0].candidates[:CANDIDATES], answers[0].tagged)
    firsts = [answer.candidates[0] if answer.candidates else "" for answer in answers]
    return Answer(firsts, any(answer.tagged for answer in answers))


def _read_output(output: str, notation: str) -> Answer:
    # A model that forgets `</think>` has still answered if it ends with the answer's tag.
    text = after_reasoning(output) or (output if _CLOSING_AT_END.search(output) else "")
    block = last_tagged(text, "answer")
    if block is not None:
        return Answer(_listed(_PROPOSALS.split(block)[-1], notation), True)
    rest = _PROPOSALS.split(_OPENING.split(text)[-1])[-1]
    if rest == text and (molecule := tagged_molecule(text)):
        return Answer([molecule], False)
    # With nothing to announce a list, prose would give up the molecules that it only mentions.
    announced = rest != text
    return Answer(_listed(undecorated(rest), notation, skip_prose=announced), False)


def _listed(block: str, notation: str, skip_prose: bool = True) -> list[str]:
    block = _NOTATION_TAG.sub(",", block).strip()
    if block.startswith(('["', "['", "[\n")) and block.endswith("]"):
        block = block[1:-1]
    candidates = []
    for line in _INLINE_NUMBER.sub("\n", block).splitlines():
        marker = _MARKER.match(line)
        entries = _entries(line[marker.end() :] if marker else line, notation)
        if marker or not _is_prose(entries, notation):
            candidates += entries
        elif not skip_prose and not line.rstrip("* ").endswith(":"):
            return []
    return candidates


def _entries(line: str, notation: str) -> list[str]:
    """A line's candidates, without the names and remarks beside them."""
    line = ",".join(_QUOTED.findall(line)) or _ASIDE.sub("", _LABEL.sub("", line).strip())
    parts = [
        [entry for each in _SEPARATOR.split(part) if (entry := _bare(each))]
        for part in _REMARK.split(line)
    ]
    entries = next((part for part in parts if part and _is_molecule(part[0], notation)), parts[0])
    words = entries[0].split() if len(entries) == 1 and notation == "smiles" else []
    return words if words and all(_is_molecule(word, notation) for word in words) else entries


def _bare(entry: str) -> str:
    return undecorated(undecorated(entry).rstrip(".…"))


def _is_prose(entries: list[str], notation: str) -> bool:
    wordy = any(" " in entry or entry.endswith(":") for entry in entries)
    return wordy and not any(_is_molecule(entry, notation) for entry in entries)


def _is_molecule(text: str, notation: str) -> bool:
    """One letter is too little to tell by: "I" is iodine."""
    return len(text) > 1 and features(to_smiles(text, notation)) is not None
