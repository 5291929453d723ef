"""Validity and identity of many molecules at once, worked out in parallel and kept."""

from collections.abc import Iterable

from rdkit import Chem
from rdkit.Chem.Scaffolds import MurckoScaffold

from molglot.cache import cached_map
from molglot.chem.parsing import InvalidMolecule, parse, skeleton_key

_keys: dict[str, str] = {}


def faults(smiles: Iterable[str]) -> dict[str, str]:
    """Why each invalid SMILES is invalid."""
    distinct = list(dict.fromkeys(smiles))
    reasons = cached_map("faults", _fault, distinct)
    return {each: reason for each, reason in zip(distinct, reasons, strict=True) if reason}


def skeleton_keys(smiles: Iterable[str]) -> list[str]:
    """The InChIKey's first block, for valid SMILES."""
    wanted = list(smiles)
    new = [each for each in dict.fromkeys(wanted) if each not in _keys]
    found = cached_map("skeletons", lambda each: skeleton_key(parse(each)), new)
    _keys.update(zip(new, found, strict=True))
    return [_keys[each] for each in wanted]


def scaffolds(smiles: Iterable[str]) -> list[str]:
    """Bemis-Murcko scaffolds without stereo. Every acyclic molecule has the empty one."""
    return cached_map("scaffolds", _scaffold, list(smiles))


def _scaffold(smiles: str) -> str:
    molecule = parse(smiles)
    Chem.RemoveStereochemistry(molecule)
    return str(MurckoScaffold.MurckoScaffoldSmiles(mol=molecule, includeChirality=False))


def _fault(smiles: str) -> str:
    try:
        parse(smiles)
    except InvalidMolecule as error:
        return str(error)
    return ""
