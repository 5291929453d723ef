"""The most bonds that two molecules have in common, as an integer program.

RDKit's RascalMCES is not used: it misses single-bond matches, loses solutions when it is given
a least size, and overruns its time limit many times over on large molecules.
"""

import math
import time
import warnings
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem

#: Past this many ways to match a bond with a bond, even building the program takes too long.
MAX_BOND_MATCHES = 50_000

_ROUNDING_STEPS = 12
_SOLVED, _INFEASIBLE = 0, 2

#: A bond's type, after the elements at its two ends.
Kind = tuple[int, int, int]


class Graph:
    """Each bond's index and atoms, once in each direction, by kind."""

    def __init__(self, molecule: Chem.Mol) -> None:
        self.atoms: int = molecule.GetNumAtoms()
        self.bonds: int = molecule.GetNumBonds()
        self.arcs: dict[Kind, list[tuple[int, int, int]]] = defaultdict(list)
        self.stars: dict[int, list[Counter[Kind]]] = defaultdict(list)
        for atom in molecule.GetAtoms():
            star: Counter[Kind] = Counter()
            for bond in atom.GetBonds():
                other = bond.GetOtherAtom(atom)
                kind = atom.GetAtomicNum(), other.GetAtomicNum(), int(bond.GetBondType())
                self.arcs[kind].append((bond.GetIdx(), atom.GetIdx(), other.GetIdx()))
                star[kind] += 1
            self.stars[atom.GetAtomicNum()].append(star)


def most_common_bonds(first: Graph, second: Graph) -> int:
    """A quick upper bound: pair the atoms so as to share the most bonds, seen from both ends."""
    ends = 0
    for element in first.stars.keys() & second.stars.keys():
        stars = first.stars[element], second.stars[element]
        kinds = list({kind for star in stars[0] for kind in star})
        one, other = (np.array([[star[kind] for kind in kinds] for star in each]) for each in stars)
        shared = np.minimum(one[:, None], other[None]).sum(axis=2)
        ends += int(shared[_best_pairing(shared)].sum())
    return ends // 2


def common_bonds(first: Graph, second: Graph, least: int, seconds: float) -> tuple[int, int]:
    """The most common bonds that were found, and the most that there can be.

    The two are equal unless time ran out, or there are certainly fewer than `least`.
    """
    deadline = time.monotonic() + seconds
    most = most_common_bonds(first, second)
    sizes = (len(arcs) * len(second.arcs.get(kind, ())) for kind, arcs in first.arcs.items())
    if not most or sum(sizes) > 2 * MAX_BOND_MATCHES:
        return 0, most
    program = _Program(first, second)
    # The linear relaxation is nearly always tight, and rounding it mostly reaches its bound.
    relaxed = program.solve(deadline)
    if relaxed.status != _SOLVED:
        return program.rounded(np.ones(program.matches)), most
    most = math.floor(1e-4 - relaxed.fun)
    found = program.rounded(relaxed.x)
    least = max(least, found + 1)
    if least > most:
        return found, most
    exact = program.solve(deadline, between=(least, most))
    if exact.x is not None:
        found = round(-exact.fun)
    return found, {_SOLVED: found, _INFEASIBLE: least - 1}.get(exact.status, most)


class _Program:
    """A variable for each way to lay a bond on a bond, then one for each pair of atoms."""

    def __init__(self, first: Graph, second: Graph) -> None:
        from scipy.sparse import coo_array

        matches = np.array(
            [
                (bond, other_bond, start * second.atoms + onto, end * second.atoms + other_end)
                for kind, arcs in first.arcs.items()
                for bond, start, end in arcs
                if start < end
                for other_bond, onto, other_end in second.arcs.get(kind, ())
            ]
        )
        self.matches = len(matches)
        self._shape = first.atoms, second.atoms
        self._ends = matches[:, 2:]
        pairs, pair_of_end = np.unique(self._ends.ravel(), return_inverse=True)
        pair_columns = self.matches + np.arange(len(pairs))
        entries = []
        rows = 0
        # Two atoms must be paired for a bond of either to be matched there, and it is so once.
        for bonds in matches[:, :2].T:
            keys, row = np.unique(bonds.repeat(2) * len(pairs) + pair_of_end, return_inverse=True)
            entries.append((1, rows + row, np.arange(self.matches).repeat(2)))
            entries.append((-1, rows + np.arange(len(keys)), pair_columns[keys % len(pairs)]))
            rows += len(keys)
        # An atom is in at most one pair.
        entries.append((1, rows + pairs // second.atoms, pair_columns))
        entries.append((1, rows + first.atoms + pairs % second.atoms, pair_columns))
        self._limits = np.repeat([0, 1], [rows, first.atoms + second.atoms])
        self._gains = np.repeat([1, 0], [self.matches, len(pairs)])
        values = np.concatenate([np.full(len(row), value) for value, row, _ in entries])
        places = tuple(np.concatenate([entry[axis] for entry in entries]) for axis in (1, 2))
        self._matrix = coo_array((values, places), (len(self._limits), len(self._gains)))

    def solve(self, deadline: float, between: tuple[int, int] | None = None) -> Any:
        """In whole numbers, with a count of bonds `between` two bounds, or else relaxed."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        constraints = [LinearConstraint(self._matrix, ub=self._limits)]
        if between:
            constraints.append(LinearConstraint(self._gains, *between))
        # A pool of solver threads would hang the workers that are forked later.
        options = {"time_limit": max(deadline - time.monotonic(), 0.0), "threads": 1}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Unrecognized options")
            return milp(
                -self._gains,
                integrality=bool(between),
                bounds=Bounds(0, 1),
                constraints=constraints,
                options=options,
            )

    def rounded(self, solution: NDArray[np.float64]) -> int:
        """The common bonds under the best whole pairing of atoms found near a fractional one."""
        size = math.prod(self._shape)
        ends, other_ends = self._ends.ravel(), self._ends[:, ::-1].ravel()
        support = np.bincount(ends, solution[: self.matches].repeat(2), size).astype(float)
        best = 0
        for _ in range(_ROUNDING_STEPS):
            paired = np.zeros(self._shape)
            paired[_best_pairing(support.reshape(self._shape))] = 1
            best = max(best, int(paired.ravel()[self._ends].all(axis=1).sum()))
            support += np.bincount(ends, paired.ravel()[other_ends], size) / 2
        return best


def _best_pairing(gains: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    # scipy.optimize is slow to import, and most commands never need it.
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(gains, maximize=True)
