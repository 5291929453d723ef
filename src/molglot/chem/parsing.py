"""Strict reading of SMILES, and the identities by which molecules are compared."""

import re

from rdkit import Chem, rdBase

# RDKit crashes on rings and chains of many thousand atoms, and selfies recurses on branches.
MAX_CHARACTERS = 10_000
MAX_ATOMS = 1_000
MAX_NESTING = 200

_SMILES_CHARACTERS = re.compile(r"[A-Za-z0-9@+\-\[\]()=#$:/\\.%*<>]+")
_BACKSLASHES = re.compile(r"\\{2,}")


class InvalidMolecule(ValueError):
    """Text that is no molecule, or a molecule that cannot be written as asked."""


def tidy(smiles: str) -> str:
    """Drop outer space, and read ChEBI-20's doubled backslashes as single ones."""
    return _BACKSLASHES.sub(r"\\", smiles.strip())


def parse(smiles: str) -> Chem.Mol:
    """Read one whole SMILES. RDKit alone stops at a space, and so finds iodine in "I cannot"."""
    text = tidy(smiles)
    if len(text) > MAX_CHARACTERS:
        raise InvalidMolecule(f"longer than the limit of {MAX_CHARACTERS:,} characters")
    if not _SMILES_CHARACTERS.fullmatch(text):
        raise InvalidMolecule("not a valid SMILES" if text else "empty")
    if text.count("(") > MAX_NESTING and _deepest_branch(text) > MAX_NESTING:
        raise InvalidMolecule(f"branches nested past the limit of {MAX_NESTING}")
    with rdBase.BlockLogs():
        if len(text) > MAX_ATOMS:
            unchecked = Chem.MolFromSmiles(text, sanitize=False)
            if unchecked is not None and unchecked.GetNumAtoms() > MAX_ATOMS:
                raise InvalidMolecule(f"larger than the limit of {MAX_ATOMS:,} atoms")
        molecule = Chem.MolFromSmiles(text)
    if molecule is None:
        raise InvalidMolecule("not a valid SMILES")
    return molecule


def try_parse(smiles: str) -> Chem.Mol | None:
    try:
        return parse(smiles)
    except InvalidMolecule:
        return None


def canonical(molecule: Chem.Mol) -> str:
    """Canonical isomeric SMILES."""
    return Chem.MolToSmiles(molecule)


def same_molecule(first: Chem.Mol, second: Chem.Mol) -> bool:
    """Equality of canonical isomeric SMILES.

    RDKit can give one molecule two canonical strings when its stereocentres depend on each other
    around a ring, so unequal strings of the same atoms get a second test, by graph.
    """
    one, other = canonical(first), canonical(second)
    if one == other:
        return True
    if "@" not in one or sorted(one.replace("@", "")) != sorted(other.replace("@", "")):
        return False
    return all(
        a.HasSubstructMatch(b, useChirality=True) for a, b in ((first, second), (second, first))
    )


def inchi(molecule: Chem.Mol) -> str:
    """The InChI, or the canonical SMILES of a molecule that has none, such as `*CC`."""
    with rdBase.BlockLogs():
        return str(Chem.MolToInchi(molecule, logLevel=None)) or canonical(molecule)


def skeleton_key(molecule: Chem.Mol) -> str:
    """The InChIKey's first block, which stereoisomers and protonation states share."""
    with rdBase.BlockLogs():
        key = str(Chem.MolToInchiKey(molecule))
    return key[:14] or Chem.MolToSmiles(molecule, isomericSmiles=False)


def _deepest_branch(smiles: str) -> int:
    depth = deepest = 0
    for character in smiles:
        depth += (character == "(") - (character == ")")
        deepest = max(deepest, depth)
    return deepest
