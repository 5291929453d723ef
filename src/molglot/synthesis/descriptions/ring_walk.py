"""Ring systems, and a ring-by-ring walk through those that have no name."""

from dataclasses import dataclass
from itertools import combinations, pairwise

from rdkit import Chem

CYCLIC = ("bicyclic", "tricyclic", "tetracyclic", "pentacyclic", "hexacyclic", "polycyclic")

# The atoms that a ring called aromatic gives a double bond to.
AROMATIC_PARTNERS = ("C", "N")


@dataclass(frozen=True)
class RingSystem:
    """Rings that share atoms. Each ring lists its atoms in order; bonds are of one Kekulé form."""

    rings: list[tuple[int, ...]]
    atoms: frozenset[int]
    bonds: list[tuple[int, int]]
    double_bonds: list[tuple[int, int]]
    triple_bonds: list[tuple[int, int]]


@dataclass(frozen=True)
class Step:
    """A path whose ends are already drawn and whose other atoms are new.

    `kind` is first, fused, spiro or bridge. `size` is that of the ring it closes, if it closes one
    of the system's smallest rings.
    """

    kind: str
    path: list[int]
    size: int | None
    aromatic: bool


@dataclass(frozen=True)
class Walk:
    """`unstated` holds the multiple bonds that its aromatic rings do not account for."""

    steps: list[Step]
    locants: dict[int, str]
    unstated: list[tuple[int, int]]


def ring_systems(kekule: Chem.Mol) -> list[RingSystem]:
    clusters: list[list[tuple[int, ...]]] = []
    for ring in kekule.GetRingInfo().AtomRings():
        members = set(ring)
        touching = [rings for rings in clusters if any(members.intersection(r) for r in rings)]
        clusters = [rings for rings in clusters if rings not in touching]
        clusters.append([*(other for rings in touching for other in rings), ring])
    systems = []
    for rings in clusters:
        bonds = sorted({_bond(*pair) for ring in rings for pair in pairwise((*ring, ring[0]))})
        orders = {bond: kekule.GetBondBetweenAtoms(*bond).GetBondType() for bond in bonds}
        double = [bond for bond in bonds if orders[bond] == Chem.BondType.DOUBLE]
        triple = [bond for bond in bonds if orders[bond] == Chem.BondType.TRIPLE]
        systems.append(RingSystem(rings, frozenset().union(*rings), bonds, double, triple))
    return systems


def system_kind(system: RingSystem) -> str:
    """Such as "bridged tricyclic"."""
    count = len(system.bonds) - len(system.atoms) + 1
    shared = {len(set(one) & set(other)) for one, other in combinations(system.rings, 2)} - {0}
    joints: dict[tuple[int, ...], str] = {(1,): "spiro ", (2,): "fused "}
    joint = "bridged " if max(shared) > 2 else joints.get((*shared,), "")
    return joint + CYCLIC[min(count - 2, len(CYCLIC) - 1)]


def walk(molecule: Chem.Mol, system: RingSystem, start: int) -> Walk:
    """Draw the smallest ring through `start`, then add one neighbouring ring at a time."""
    unsaturated = {atom for bond in system.double_bonds for atom in bond}

    def is_aromatic(ring: tuple[int, ...]) -> bool:
        atoms = [molecule.GetAtomWithIdx(index) for index in ring]
        return len(system.rings) > 1 and all(
            atom.GetIsAromatic()
            and (atom.GetSymbol() in AROMATIC_PARTNERS) == (atom.GetIdx() in unsaturated)
            and molecule.GetBondBetweenAtoms(atom.GetIdx(), previous).GetIsAromatic()
            for atom, previous in zip(atoms, (ring[-1], *ring[:-1]), strict=True)
        )

    first = min((ring for ring in system.rings if start in ring), key=len)
    at = first.index(start)
    steps = [Step("first", [*first[at:], *first[:at], start], len(first), is_aromatic(first))]
    locants = {atom: str(number) for number, atom in enumerate(steps[0].path[:-1], 1)}
    drawn = {_bond(*pair) for pair in pairwise(steps[0].path)}
    while len(drawn) < len(system.bonds):
        options = [(ring, _new_paths(ring, locants, drawn)) for ring in system.rings]
        # An aromatic ring that is left until later may have to be drawn bond by bond.
        ring, paths = min(
            ((ring, paths) for ring, paths in options if paths),
            key=lambda option: (_awkwardness(*option), not is_aromatic(option[0])),
        )
        path = min(paths[0], paths[0][::-1], key=lambda each: int(locants[each[0]]))
        size = len(ring) if len(paths) == 1 else None
        if path[0] == path[-1]:
            steps.append(Step("spiro", path, size, aromatic=False))
        elif len(path) == size:
            steps.append(Step("fused", path, size, is_aromatic(ring)))
        else:
            steps.append(Step("bridge", path, size, aromatic=False))
        for atom in path[1:-1]:
            locants[atom] = str(len(locants) + 1)
        drawn.update(_bond(*pair) for pair in pairwise(path))
    aromatic = {atom for step in steps if step.aromatic for atom in step.path}
    unstated = [bond for bond in system.double_bonds if not aromatic.issuperset(bond)]
    return Walk(steps, locants, unstated + system.triple_bonds)


def _awkwardness(ring: tuple[int, ...], paths: list[list[int]]) -> tuple[bool, int, bool]:
    """Spiro joints come last: until the other rings are drawn, a bridgehead can look like one."""
    return paths[0][0] == paths[0][-1], len(paths), len(paths[0]) < len(ring)


def _new_paths(
    ring: tuple[int, ...], placed: dict[int, str], drawn: set[tuple[int, int]]
) -> list[list[int]]:
    """The undrawn stretches of a ring, each from one placed atom to the next."""
    stops = [position for position, atom in enumerate(ring) if atom in placed]
    if not stops:
        return []
    twice = [*ring, *ring]
    paths = [twice[begin : end + 1] for begin, end in pairwise([*stops, stops[0] + len(ring)])]
    return [path for path in paths if _bond(path[0], path[1]) not in drawn]


def _bond(one: int, other: int) -> tuple[int, int]:
    return min(one, other), max(one, other)
