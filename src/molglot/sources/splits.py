"""Dividing and sampling examples, the same way every time."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from itertools import chain, zip_longest

from molglot.chem.identity import scaffolds, skeleton_keys
from molglot.errors import MolglotError
from molglot.records import Example

HELD_OUT = ("validation", "test")
HELD_OUT_SHARE = 0.1


def molecule_keys(examples: Sequence[Example]) -> list[str]:
    return skeleton_keys(example.inputs["smiles"] for example in examples)


def split_by_molecule(
    examples: list[Example], held_out: Sequence[str], share: float = HELD_OUT_SHARE
) -> dict[str, list[Example]]:
    """Give each held-out split a share of the molecules. Row order and seeds play no part."""
    keys = molecule_keys(examples)
    molecules = sorted(set(keys), key=lambda key: (zlib.crc32(key.encode()), key))
    if len(molecules) <= len(held_out):
        raise MolglotError(
            f"The data has {len(molecules)} distinct molecules, too few to split for training: it "
            f"needs at least {len(held_out) + 1}."
        )
    size = max(1, round(share * len(molecules)))
    place = dict(zip(molecules, (name for name in held_out for _ in range(size)), strict=False))
    return _gathered(examples, [place.get(key, "train") for key in keys], held_out)


def split_by_scaffold(examples: list[Example], held_out: Sequence[str]) -> dict[str, list[Example]]:
    """MoleculeNet's convention: the commonest scaffolds train, and the rarest are held out."""
    groups = defaultdict(list)
    for index, scaffold in enumerate(scaffolds(example.inputs["smiles"] for example in examples)):
        groups[scaffold].append(index)
    names = ["train", *held_out]
    sizes = dict.fromkeys(names, 0)
    places = [""] * len(examples)
    for group in sorted(groups.values(), key=lambda group: (len(group), group[0]), reverse=True):
        filled = len(group)
        for position, name in enumerate(names):
            filled += sizes[name]
            if filled <= (1 - HELD_OUT_SHARE * (len(held_out) - position)) * len(examples):
                break
        sizes[name] += len(group)
        for index in group:
            places[index] = name
    if not all(sizes.values()):
        raise MolglotError(
            f"The data has {len(groups)} scaffolds, too few or too uneven to split by."
        )
    return _gathered(examples, places, held_out)


def sample(examples: list[Example], limit: int | None, seed: int) -> list[Example]:
    """A seeded sample in file order, even across subtasks. A larger limit only adds to it."""
    if limit is None or limit >= len(examples):
        return examples

    def lot(name: str) -> bytes:
        return blake2b(f"{seed}:{name}".encode(errors="replace"), digest_size=8).digest()

    subtasks = defaultdict(list)
    for example in sorted(examples, key=lambda example: lot(example.id)):
        subtasks[example.tags.get("subtask", "")].append(example.id)
    in_turn = chain.from_iterable(
        zip_longest(*(subtasks[name] for name in sorted(subtasks, key=lot)))
    )
    chosen = set([each for each in in_turn if each is not None][:limit])
    return [example for example in examples if example.id in chosen]


def _gathered(
    examples: list[Example], places: list[str], held_out: Sequence[str]
) -> dict[str, list[Example]]:
    splits: dict[str, list[Example]] = {name: [] for name in ("train", *held_out)}
    for example, place in zip(examples, places, strict=True):
        splits[place].append(example)
    return splits
