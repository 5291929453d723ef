"""Naming a ring system, with hydro prefixes and indicated hydrogen, and reading such a name."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import TypeVar

from rdkit import Chem

from molglot.chem.parsing import InvalidMolecule
from molglot.synthesis.descriptions.ring_table import NAMED_RINGS, TRIVIAL_NAMES, NamedRing
from molglot.synthesis.descriptions.ring_walk import RingSystem

Site = TypeVar("Site", bound=Hashable)

_HYDRO_COUNTS = ("di", "tetra", "hexa", "octa", "deca", "dodeca", "tetradeca")
_SYSTEMATIC_NAMES = {trivial: name for name, trivial in TRIVIAL_NAMES.items()}
_NAME = re.compile(
    rf"(?:(?P<hydro>[\dab,]+)-)??(?:(?P<count>{'|'.join(_HYDRO_COUNTS)})hydro-?)?"
    r"(?P<indicated>(?:\d+[ab]?H[,-])*)"
    rf"(?P<parent>{'|'.join(map(re.escape, NAMED_RINGS))})"
)


@dataclass(frozen=True)
class RingName:
    """`unstated` holds the double bonds that the name leaves to be said."""

    name: str
    locants: dict[int, str]
    unstated: list[tuple[int, int]]


def name_ring_system(molecule: Chem.Mol, system: RingSystem, entry: int | None) -> RingName | None:
    """Name a system, numbered to give low locants to hydrogen, `entry`, then substituents."""
    if system.triple_bonds:
        return None
    symbols = tuple(sorted(molecule.GetAtomWithIdx(atom).GetSymbol() for atom in system.atoms))
    branches = {
        atom: molecule.GetAtomWithIdx(atom).GetDegree() - sum(atom in b for b in system.bonds)
        for atom in system.atoms
    }
    for ring in _rings_by_formula().get((symbols, len(system.bonds)), []):
        options = []
        for atoms in _numberings(molecule, ring, system):
            locants = dict(zip(atoms, ring.elements, strict=True))
            if named := _name_as(ring, locants, system):
                name, lowest = named
                substituted = [i for i, atom in enumerate(atoms) for _ in range(branches[atom])]
                entered = 0 if entry is None else atoms.index(entry)
                options.append(((lowest, entered, substituted), name))
        if options:
            return min(options, key=lambda option: option[0])[1]
    return None


def read_ring_name(name: str) -> tuple[NamedRing, list[tuple[str, str]]]:
    """The ring that a name stands for, and its double bonds."""
    match = _NAME.fullmatch(_SYSTEMATIC_NAMES.get(name, name))
    if match is None or (match["hydro"] and not match["count"]):
        raise InvalidMolecule(f"unknown ring: {name}")
    ring = NAMED_RINGS[match["parent"]]
    saturated = set(re.findall(r"\d+[ab]?", (match["hydro"] or "") + "," + match["indicated"]))
    if not ring.mancude and match[0] == ring.name:
        return ring, ring.double_bonds
    if not ring.mancude or not saturated <= set(ring.unsaturable):
        raise InvalidMolecule(f"unknown ring: {name}")
    if match["count"] and not match["hydro"]:
        return ring, []
    return ring, pair_up([at for at in ring.unsaturable if at not in saturated], ring.bonds)


def pair_up(sites: Sequence[Site], bonds: Sequence[tuple[Site, Site]]) -> list[tuple[Site, Site]]:
    """Double bonds that cover each site exactly once."""
    pairs = _pairing(sites, bonds)
    if pairs is None:
        raise InvalidMolecule("a ring's double bonds cannot be placed")
    return pairs


def _pairing(
    sites: Collection[Site], bonds: Sequence[tuple[Site, Site]]
) -> list[tuple[Site, Site]] | None:
    if not sites:
        return []
    usable = [bond for bond in bonds if bond[0] in sites and bond[1] in sites]
    # Taking the most constrained site first leaves almost nothing to backtrack over.
    choices = min(([bond for bond in usable if site in bond] for site in sites), key=len)
    for bond in choices:
        rest = _pairing([site for site in sites if site not in bond], usable)
        if rest is not None:
            return [bond, *rest]
    return None


@cache
def _rings_by_formula() -> dict[tuple[tuple[str, ...], int], list[NamedRing]]:
    rings = defaultdict(list)
    for ring in NAMED_RINGS.values():
        rings[tuple(sorted(ring.elements.values())), len(ring.bonds)].append(ring)
    return dict(rings)


def _numberings(
    molecule: Chem.Mol, ring: NamedRing, system: RingSystem
) -> Iterator[tuple[int, ...]]:
    matches = molecule.GetSubstructMatches(ring.query, uniquify=False, maxMatches=10**6)
    return (atoms for atoms in matches if system.atoms.issuperset(atoms))


def _name_as(
    ring: NamedRing, locants: dict[int, str], system: RingSystem
) -> tuple[RingName, list[int]] | None:
    """The name under one numbering, and the positions by which numberings are ranked."""
    order = list(locants)
    if not ring.mancude:
        stated = {frozenset(pair) for pair in ring.double_bonds}
        present = {frozenset(locants[atom] for atom in pair) for pair in system.double_bonds}
        if ring.is_monocycle:
            return (RingName(ring.name, locants, []), []) if present == stated else None
        lowest = sorted(min(map(order.index, pair)) for pair in system.double_bonds)
        return RingName(ring.name, locants, system.double_bonds), lowest
    unsaturated = {locants[atom] for pair in system.double_bonds for atom in pair}
    if len(unsaturated) < 2 * len(system.double_bonds) or unsaturated - set(ring.unsaturable):
        return None
    saturated = tuple(at for at in ring.unsaturable if at not in unsaturated)
    if saturated and ring.name == "benzene":
        return None
    name = _hydro_name(ring, saturated)
    return RingName(name, locants, []), [ring.unsaturable.index(at) for at in saturated]


@cache
def _hydro_name(ring: NamedRing, saturated: tuple[str, ...]) -> str:
    # Indicated hydrogen is the least that lets the parent have its double bonds.
    indicated = next(
        chosen
        for count in range(len(saturated) % 2, len(saturated) + 1, 2)
        for chosen in combinations(sorted(saturated, key=lambda at: not at.isdigit()), count)
        if _pairing([at for at in ring.unsaturable if at not in chosen], ring.bonds) is not None
    )
    name = ",".join(f"{at}H" for at in indicated) + "-" * bool(indicated) + ring.name
    hydro = [at for at in saturated if at not in indicated]
    if not hydro:
        return name
    where = "" if len(saturated) == len(ring.unsaturable) else ",".join(hydro) + "-"
    hyphen = "" if name[0].isalpha() else "-"
    return f"{where}{_HYDRO_COUNTS[len(hydro) // 2 - 1]}hydro{hyphen}{name}"
