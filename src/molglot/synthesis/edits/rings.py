"""The ring systems that a name picks out, and the numberings that the name allows."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from rdkit import Chem

from molglot.synthesis.descriptions.ring_table import NAMED_RINGS, TRIVIAL_NAMES, NamedRing
from molglot.synthesis.descriptions.ring_walk import RingSystem, ring_systems

_MULTIPLIERS = ("", "di", "tri", "tetra")
# Benzene's positions are called ortho, meta and para; "steroid" names a class, not one ring system.
_NOT_NUMBERED = ("benzene", "steroid")


@dataclass(frozen=True)
class Ring:
    """Each numbering lists the atoms in the order of the parent's locants.

    `numbered_name` adds the substituents' locants where the bare name leaves the numbering open.
    """

    parent: NamedRing
    name: str
    numbered_name: str
    numberings: list[tuple[int, ...]]

    @property
    def atoms(self) -> set[int]:
        return set(self.numberings[0])


def nameable_rings(molecule: Chem.Mol, kekule: Chem.Mol) -> list[Ring]:
    """Aromatic or saturated systems, if nothing else in the molecule could go by the same name."""
    rings = []
    for system in ring_systems(kekule):
        symbols = tuple(sorted(molecule.GetAtomWithIdx(atom).GetSymbol() for atom in system.atoms))
        for parent in _parents().get((symbols, len(system.bonds)), []):
            if not _is_plain(molecule, system, parent.mancude):
                continue
            matches = molecule.GetSubstructMatches(parent.query, uniquify=False, maxMatches=10**6)
            own = [match for match in matches if system.atoms.issuperset(match)]
            others = [match for match in matches if match not in own]
            if own and not any(_could_pass_for(molecule, match, parent) for match in others):
                rings.append(_numbered(molecule, parent, own))
    return rings


@cache
def _parents() -> dict[tuple[tuple[str, ...], int], list[NamedRing]]:
    parents = defaultdict(list)
    for ring in NAMED_RINGS.values():
        if ring.name not in _NOT_NUMBERED and not ring.double_bonds:
            parents[tuple(sorted(ring.elements.values())), len(ring.bonds)].append(ring)
    return dict(parents)


def _is_plain(molecule: Chem.Mol, system: RingSystem, aromatic: bool) -> bool:
    """A ring with an oxo group goes by another name, and is numbered from that group."""
    for atom in map(molecule.GetAtomWithIdx, system.atoms):
        orders = {bond.GetBondType() for bond in atom.GetBonds()}
        if atom.GetIsAromatic() != aromatic or orders - {
            Chem.BondType.SINGLE,
            Chem.BondType.AROMATIC,
        }:
            return False
    return True


def _could_pass_for(molecule: Chem.Mol, atoms: tuple[int, ...], parent: NamedRing) -> bool:
    """Quinoline and pyridone hold a pyridine ring, and a lactam a piperidine ring."""
    members = [molecule.GetAtomWithIdx(atom) for atom in atoms]
    if parent.mancude:
        return any(a.GetSymbol() == "C" and a.GetTotalDegree() < 4 for a in members)
    return not all(atom.GetIsAromatic() for atom in members)


def _numbered(molecule: Chem.Mol, parent: NamedRing, numberings: list[tuple[int, ...]]) -> Ring:
    members = set(numberings[0])

    def substituted(numbering: tuple[int, ...]) -> list[int]:
        return [
            position
            for position, atom in enumerate(numbering)
            for other in molecule.GetAtomWithIdx(atom).GetNeighbors()
            if other.GetIdx() not in members
        ]

    name = TRIVIAL_NAMES.get(parent.name, parent.name)
    name += " ring" if parent.is_monocycle else " ring system"
    lowest = min(map(substituted, numberings))
    kept = [numbering for numbering in numberings if substituted(numbering) == lowest]
    if len(numberings) == 1 or not 0 < len(lowest) <= len(_MULTIPLIERS):
        return Ring(parent, name, name, numberings)
    locants = ",".join(list(parent.elements)[position] for position in lowest)
    return Ring(parent, name, f"{locants}-{_MULTIPLIERS[len(lowest) - 1]}substituted {name}", kept)
