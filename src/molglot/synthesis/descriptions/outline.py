"""Cutting a molecule into ring systems, chains and branching atoms, joined by named linkers."""

import random
from dataclasses import dataclass, field
from itertools import pairwise

from rdkit import Chem

from molglot.synthesis.descriptions.groups import (
    GROUPS,
    LINKERS,
    METHYLENE_RUNS,
    Fragment,
    find_fragments,
)
from molglot.synthesis.descriptions.ring_names import name_ring_system
from molglot.synthesis.descriptions.ring_table import TRIVIAL_NAMES
from molglot.synthesis.descriptions.ring_walk import (
    RingSystem,
    Step,
    ring_systems,
    system_kind,
    walk,
)
from molglot.synthesis.descriptions.stereo import cip_labels
from molglot.synthesis.descriptions.wording import ELEMENT_NAMES, cardinal

# What a lone atom is called. The first pattern that fits is used.
ATOM_NOUNS = {
    "methyl carbon": "[CX4H3]",
    "methylene carbon": "[CX4H2]",
    "methine carbon": "[C;H1;X3,X4]",
    "quaternary carbon": "[C;$(C([#6])([#6])([#6])[#6])]",
    "imine nitrogen": "[N;$(N=C)]",
    "amide nitrogen": "[NX3;$(NC=O)]",
    "sulfonamide nitrogen": "[NX3;$(NS(=O)=O)]",
    "quaternary nitrogen": "[NX4H0;!$(N~[!#6])]",
    "amine nitrogen": "[N;X3,X4;!$(N~[!#6]);!$(NC=[!#6])]",
    "sulfoxide sulfur": "[SX3;$(S(=O)([#6])[#6])]",
}
_ATOM_QUERIES = {noun: Chem.MolFromSmarts(smarts) for noun, smarts in ATOM_NOUNS.items()}

# A shorter chain is a poorer place to start from than any ring.
_SHORTEST_STARTING_CHAIN = 5


@dataclass(eq=False)
class Part:
    """A ring system, chain or atom. `multiple_bonds` holds those that its noun does not imply."""

    kind: str
    noun: str
    locants: dict[int, str]
    multiple_bonds: list[tuple[int, int]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)


@dataclass(frozen=True)
class Branch:
    """What hangs from `atom`: any linkers, then a named group or else a part entered at `entry`."""

    atom: int
    linkers: list[Fragment]
    last: int
    entry: int
    group: Fragment | None


class Outline:
    """One connected molecule, cut up on demand from a chosen starting part."""

    def __init__(self, molecule: Chem.Mol, rng: random.Random) -> None:
        self.molecule = molecule
        self.labels = cip_labels(molecule)
        self.kekule = Chem.Mol(molecule)
        Chem.Kekulize(self.kekule, clearAromaticFlags=True)
        self._rng = rng
        self._trivial_names = rng.random() < 0.7
        self._atoms = list(molecule.GetAtoms())
        self._neighbours = [[n.GetIdx() for n in atom.GetNeighbors()] for atom in self._atoms]
        self._systems = ring_systems(self.kekule)
        self._groups = find_fragments(molecule, GROUPS, self.labels)
        self._linkers = find_fragments(molecule, LINKERS, self.labels)
        self._chain_carbons = {atom.GetIdx() for atom in self._atoms if _is_chain_carbon(atom)}

    def start(self) -> Part:
        """A ring system or chain to begin with, the larger the likelier."""
        chains = self._longest_chains()
        if self._systems:
            chains = [chain for chain in chains if len(chain) >= _SHORTEST_STARTING_CHAIN]
        sizes = [len(system.atoms) for system in self._systems] + [len(chain) for chain in chains]
        if not sizes:
            return self._lone_atom(max(self._atoms, key=lambda atom: atom.GetDegree()).GetIdx())
        [choice] = self._rng.choices(range(len(sizes)), [size**2 for size in sizes])
        if choice < len(self._systems):
            return self._ring_system(self._systems[choice], None)
        chain = chains[choice - len(self._systems)]
        return self._chain(min(chain, chain[::-1], key=self._substituted_positions))

    def enter(self, branch: Branch) -> Part:
        entry = branch.entry
        for system in self._systems:
            if entry in system.atoms:
                return self._ring_system(system, entry)
        if entry not in self._chain_carbons:
            return self._lone_atom(entry)
        onward = [n for n in self._neighbours[entry] if n != branch.last]
        # A methyl group reads better as a substituent than as the end of a chain.
        arms = [
            self._longest_arm(atom, entry)
            for atom in onward
            if atom in self._chain_carbons and len(self._neighbours[atom]) > 1
        ]
        longer, shorter, *_ = sorted([*arms, [], []], key=len, reverse=True)
        return self._chain([*shorter[::-1], entry, *longer])

    def branches(self, part: Part, arrival: Branch | None) -> list[Branch]:
        """Everything attached to a part, but for the way it was reached."""
        return [
            self._branch(atom, neighbour)
            for atom in part.locants
            for neighbour in self._neighbours[atom]
            if neighbour not in part.locants and (arrival is None or neighbour != arrival.last)
        ]

    def size(self, branch: Branch) -> int:
        seen, waiting = {branch.last, branch.entry}, [branch.entry]
        while waiting:
            new = [atom for atom in self._neighbours[waiting.pop()] if atom not in seen]
            seen.update(new)
            waiting += new
        return len(seen)

    def _branch(self, atom: int, entry: int) -> Branch:
        linkers: list[Fragment] = []
        last = atom
        while (last, entry) not in self._groups:
            options = [
                linker
                for linker in self._linkers.get((last, entry), [])
                if linker.fragment not in METHYLENE_RUNS
                or linker.exit[1] not in self._chain_carbons
            ]
            if not options:
                return Branch(atom, linkers, last, entry, None)
            longest = max(options, key=lambda linker: len(linker.atoms))
            linkers.append(longest.fragment)
            last, entry = longest.exit
        return Branch(atom, linkers, last, entry, self._groups[last, entry][0].fragment)

    def _ring_system(self, system: RingSystem, entry: int | None) -> Part:
        kind = "ring" if len(system.rings) == 1 else "ring system"
        if named := name_ring_system(self.molecule, system, entry):
            name = TRIVIAL_NAMES.get(named.name, named.name) if self._trivial_names else named.name
            return Part(kind, f"{name} {kind}", named.locants, named.unstated)
        start = self._rng.choice(sorted(system.atoms)) if entry is None else entry
        route = walk(self.molecule, system, start)
        shape = f"{cardinal(len(system.atoms))}-membered" if kind == "ring" else system_kind(system)
        return Part(kind, f"{shape} {kind}", route.locants, route.unstated, route.steps)

    def _chain(self, atoms: list[int]) -> Part:
        if len(atoms) == 1:
            return self._lone_atom(atoms[0])
        multiple = [
            pair
            for pair in pairwise(atoms)
            if self.molecule.GetBondBetweenAtoms(*pair).GetBondType() != Chem.BondType.SINGLE
        ]
        locants = {atom: str(number) for number, atom in enumerate(atoms, 1)}
        return Part("chain", f"{cardinal(len(atoms))}-carbon chain", locants, multiple)

    def _lone_atom(self, index: int) -> Part:
        element = ELEMENT_NAMES[self._atoms[index].GetAtomicNum()]
        for noun, query in _ATOM_QUERIES.items():
            if noun.endswith(element) and (index,) in self.molecule.GetSubstructMatches(query):
                return Part(element, noun, {index: ""})
        # "A chlorine atom" is the name of a group, on which nothing can be built.
        is_group = any(f"{element} atom" in group.names for group in GROUPS)
        return Part(element, f"{element} {'centre' if is_group else 'atom'}", {index: ""})

    def _longest_chains(self) -> list[list[int]]:
        """The longest path through each connected set of chain carbons."""
        chains = []
        seen: set[int] = set()
        for atom in sorted(self._chain_carbons):
            if atom not in seen:
                reached = self._reach(atom, None)
                seen.update(reached)
                chains.append(self._longest_arm(next(reversed(reached)), None))
        return chains

    def _longest_arm(self, first: int, behind: int | None) -> list[int]:
        previous = self._reach(first, behind)
        depth = {first: 0}
        for atom in list(previous)[1:]:
            depth[atom] = depth[previous[atom]] + 1
        arm = [max(depth, key=lambda atom: (depth[atom], len(self._neighbours[atom])))]
        while arm[-1] != first:
            arm.append(previous[arm[-1]])
        return arm[::-1]

    def _reach(self, first: int, behind: int | None) -> dict[int, int]:
        """The chain carbons connected to `first`, nearest first, each with the one before it."""
        previous, queue = {first: first}, [first]
        for atom in queue:
            for other in self._neighbours[atom]:
                if other in self._chain_carbons and other != behind and other not in previous:
                    previous[other] = atom
                    queue.append(other)
        return previous

    def _substituted_positions(self, chain: list[int]) -> list[int]:
        members = set(chain)
        return [
            position
            for position, atom in enumerate(chain)
            for other in self._neighbours[atom]
            if other not in members
        ]


def _is_chain_carbon(atom: Chem.Atom) -> bool:
    """Carbons at the oxidation level of an acid belong to groups such as carboxyl and cyano."""
    if atom.GetAtomicNum() != 6 or atom.IsInRing():
        return False
    polar = [
        bond for bond in atom.GetBonds() if bond.GetOtherAtom(atom).GetAtomicNum() not in (1, 6)
    ]
    return sum(bond.GetBondTypeAsDouble() for bond in polar) < 3
