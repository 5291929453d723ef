"""Other spellings of a SMILES, each checked to be the same molecule."""

import random
import re
from dataclasses import dataclass

from rdkit import Chem

from molglot.chem.parsing import InvalidMolecule, parse, same_molecule, tidy

REWRITES = ("canonical", "hydrogen", "kekule", "cycles", "random")

_RANDOM_ATTEMPTS = 20
_BRACKET_OR_RING_LABEL = re.compile(r"\[[^\]]*\]|(%\(\d+\)|%\d\d|\d)")


@dataclass(frozen=True, slots=True)
class Spelling:
    """A molecule's text, and the new index of each non-hydrogen atom of the SMILES it came from."""

    text: str
    new_index: tuple[int, ...]


def rewrite(smiles: str, kind: str, seed: int | str = 0) -> Spelling:
    """Rewrite a SMILES. The result depends on the string, the kind and the seed alone."""
    smiles = tidy(smiles)
    molecule = parse(smiles)
    generator = random.Random(f"{seed}:{kind}:{smiles}")
    for _ in range(_RANDOM_ATTEMPTS if kind == "random" else 1):
        spelling = _spell(smiles, molecule, kind, generator)
        if spelling.text == smiles or same_molecule(molecule, parse(spelling.text)):
            return spelling
    raise InvalidMolecule(f"the {kind} rewrite would change the molecule")


def write(molecule: Chem.Mol, **options: bool) -> Spelling:
    """Write a SMILES with RDKit's options, keeping track of where each atom goes."""
    text = Chem.MolToSmiles(molecule, **options)
    return _tracked(text, molecule, _output_order(molecule))


def heavy_atoms(molecule: Chem.Mol) -> list[int]:
    """RDKit's indices of the non-hydrogen atoms. It keeps some hydrogens, such as `[2H]`."""
    if molecule.GetNumHeavyAtoms() == molecule.GetNumAtoms():
        return list(range(molecule.GetNumAtoms()))
    return [atom.GetIdx() for atom in molecule.GetAtoms() if atom.GetAtomicNum() != 1]


def _spell(smiles: str, molecule: Chem.Mol, kind: str, generator: random.Random) -> Spelling:
    match kind:
        case "canonical":
            return write(molecule)
        case "hydrogen":
            return write(molecule, allHsExplicit=True)
        case "kekule":
            kekulized = Chem.Mol(molecule)
            Chem.Kekulize(kekulized)
            return write(kekulized, kekuleSmiles=True)
        case "cycles":
            in_place = tuple(range(len(heavy_atoms(molecule))))
            return Spelling(_relabel_rings(smiles, generator), in_place)
        case "random":
            order = generator.sample(range(molecule.GetNumAtoms()), molecule.GetNumAtoms())
            shuffled = Chem.RenumberAtoms(molecule, order)
            text = Chem.MolToSmiles(shuffled, canonical=False)
            return _tracked(text, molecule, [order[index] for index in _output_order(shuffled)])
    raise ValueError(f"unknown rewrite {kind!r}: choose from {', '.join(REWRITES)}")


def _output_order(written: Chem.Mol) -> list[int]:
    return [int(index) for index in re.findall(r"\d+", written.GetProp("_smilesAtomOutputOrder"))]


def _tracked(text: str, molecule: Chem.Mol, order: list[int]) -> Spelling:
    heavy = heavy_atoms(molecule)
    counted = set(heavy)
    place = {atom: index for index, atom in enumerate(atom for atom in order if atom in counted)}
    return Spelling(text, tuple(place[atom] for atom in heavy))


def _relabel_rings(smiles: str, generator: random.Random) -> str:
    """Map labels one to one, so that a reused label stays reused and no two rings collide."""

    def number(label: str) -> int:
        return int(label.strip("%()"))

    labels = sorted({number(label) for label in _BRACKET_OR_RING_LABEL.findall(smiles) if label})
    if not labels:
        return smiles
    pool = range(1, max(9, len(labels) + 1) + 1)
    while (drawn := generator.sample(pool, len(labels))) == labels:
        pass
    written = {
        old: str(new) if new < 10 else f"%{new}" if new < 100 else f"%({new})"
        for old, new in zip(labels, drawn, strict=True)
    }
    return _BRACKET_OR_RING_LABEL.sub(
        lambda match: written[number(match[1])] if match[1] else match[0], smiles
    )
