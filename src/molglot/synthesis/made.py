"""Descriptions, edits and rewrites of many molecules: for each, its columns or why it has none."""

from collections.abc import Callable, Sequence
from typing import Any

from molglot.cache import cached_map
from molglot.chem.parsing import InvalidMolecule
from molglot.chem.rewrites import REWRITES, rewrite
from molglot.synthesis.descriptions import describe
from molglot.synthesis.edits import make_edit

Made = dict[str, str] | str


def make_descriptions(molecules: Sequence[str], seed: int = 0) -> list[Made]:
    return _each(
        f"descriptions {seed}",
        lambda each: {"structure_description": describe(each, seed)},
        molecules,
    )


def make_edits(molecules: Sequence[str], seed: int = 0) -> list[Made]:
    def columns(smiles: str) -> dict[str, str]:
        edit = make_edit(smiles, seed)
        return {
            "edit_instructions": edit.instruction,
            "edited_smiles": edit.edited_smiles,
            "kind": edit.kind,
        }

    return _each(f"edits {seed}", columns, molecules)


def make_rewrites(molecules: Sequence[str], seed: int = 0) -> list[Made]:
    return _each(
        f"rewrites {seed}",
        lambda each: {k: rewrite(each, k, seed).text for k in REWRITES},
        molecules,
    )


def _each(name: str, make: Callable[[str], dict[str, str]], molecules: Sequence[str]) -> list[Any]:
    def attempt(smiles: str) -> Made:
        try:
            return make(smiles)
        except InvalidMolecule as error:
            return str(error)

    return cached_map(name, attempt, molecules)
