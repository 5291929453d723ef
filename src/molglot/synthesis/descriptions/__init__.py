"""Rule-generated English descriptions of structure, each checked by reading it back."""

import random

from rdkit import Chem

from molglot.chem.parsing import InvalidMolecule, parse, same_molecule
from molglot.synthesis.descriptions.reader import read_description
from molglot.synthesis.descriptions.writer import write_description

__all__ = ["describe", "read_description"]


def describe(smiles: str, seed: int = 0) -> str:
    """Describe a molecule so that `read_description` rebuilds it, or raise `InvalidMolecule`."""
    molecule = parse(smiles)
    text = write_description(molecule, random.Random(f"{seed} {smiles}"))
    try:
        rebuilt = parse(read_description(text))
    except InvalidMolecule as error:
        raise InvalidMolecule("the description cannot be read back") from error
    if same_molecule(molecule, rebuilt):
        return text
    flat = {Chem.MolToSmiles(each, isomericSmiles=False) for each in (molecule, rebuilt)}
    if len(flat) == 1:
        raise InvalidMolecule("R/S and E/Z labels do not fix its stereochemistry")
    raise InvalidMolecule("the description reads back as another molecule")
