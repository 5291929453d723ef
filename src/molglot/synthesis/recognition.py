"""Recognition questions with exact labels, balanced over subtasks and answers."""

import random
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from molglot.cache import cached_map
from molglot.chem.facts import SUBTASKS, Label, Structure
from molglot.records import Example

#: Counts from this one up are balanced as a single answer.
TOP_COUNT = 4

_TARGETS_TRIED = 24

Item = TypeVar("Item")
Candidate = tuple[str, Sequence[int], int, Sequence[Sequence[int]]]


def make_questions(
    molecules: Sequence[str],
    seed: int = 0,
    limit: int | None = None,
    subtasks: Sequence[str] = SUBTASKS,
) -> list[Example]:
    """Up to `limit` questions (by default one for each molecule, and 18 at least), shuffled.

    Subtasks take turns, and so do the answers within each. No answer fills more than half of a
    subtask, so a subtask that the molecules cannot vary gets few questions or none.
    """
    molecules = list(dict.fromkeys(molecules))
    generator = random.Random(seed)
    found = cached_map(
        f"questions {seed} {subtasks}", lambda each: _ask(each, seed, subtasks), molecules
    )
    by_answer: dict[str, dict[int, list[tuple[str, Candidate]]]] = {
        each: defaultdict(list) for each in subtasks
    }
    for smiles, candidates in zip(molecules, found, strict=True):
        for candidate in candidates:
            by_answer[candidate[0]][min(candidate[2], TOP_COUNT)].append((smiles, candidate))
    balanced = [_balanced(list(answers.values()), generator) for answers in by_answer.values()]
    chosen = _interleaved(balanced)[: limit or max(len(molecules), len(SUBTASKS))]
    generator.shuffle(chosen)
    return [
        Example(
            str(number),
            {
                "smiles": smiles,
                "target_atoms": tuple(targets),
                "label": Label(value, tuple(map(tuple, groups))),
            },
            tags={"subtask": subtask},
        )
        for number, (smiles, (subtask, targets, value, groups)) in enumerate(chosen)
    ]


def _ask(smiles: str, seed: int, subtasks: Sequence[str]) -> list[Candidate]:
    """One question a subtask, its answer drawn evenly from those that the molecule can give."""
    structure = Structure(smiles)
    generator = random.Random(f"{seed}:{smiles}")
    candidates: list[Candidate] = []
    for subtask in subtasks:
        possible = structure.possible_targets(subtask)
        by_value = {}
        for targets in generator.sample(possible, min(len(possible), _TARGETS_TRIED)):
            if label := structure.label(subtask, targets):
                by_value[label.value] = (subtask, targets, label.value, label.groups)
        if by_value:
            candidates.append(generator.choice(list(by_value.values())))
    return candidates


def _balanced(answers: list[list[Item]], generator: random.Random) -> list[Item]:
    for questions in answers:
        generator.shuffle(questions)
    generator.shuffle(answers)
    total = sum(map(len, answers))
    return _interleaved([each[: total - len(each)] for each in answers])


def _interleaved(lists: list[list[Item]]) -> list[Item]:
    return [item for item in chain.from_iterable(zip_longest(*lists)) if item is not None]
