"""Distance by the maximum common edge subgraph: 1 - common bonds / the larger bond count.

The common subgraph may be disconnected. Atoms match by element, and bonds by type.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdRascalMCES
from scipy.optimize import linear_sum_assignment

from molglot.chem.parsing import parse
from molglot.parallel import parallel_map

#: Rascal's memory grows with the square of the pairs of like bonds, and it cannot stop meanwhile.
MAX_BOND_PAIRS = 12_000

#: A reference, and its candidates in order of rank with None for an invalid one.
Ranking = tuple[str, tuple[str | None, ...]]


class Nearest(NamedTuple):
    """The first candidate's distance, and the least of all. After a time-out, upper bounds."""

    first: float
    best: float
    timed_out: bool


class _Graph:
    """A molecule without stereo or hydrogens, and the kinds of bond around each of its atoms."""

    def __init__(self, smiles: str) -> None:
        self.molecule = parse(smiles)
        self.bonds: int = self.molecule.GetNumBonds()
        self.stars: dict[int, list[Counter[tuple[int, int]]]] = defaultdict(list)
        for atom in self.molecule.GetAtoms():
            kinds = (
                (b.GetOtherAtom(atom).GetAtomicNum(), b.GetBondType()) for b in atom.GetBonds()
            )
            self.stars[atom.GetAtomicNum()].append(Counter(kinds))


def nearest_candidates(rankings: Sequence[Ranking], seconds: int) -> list[Nearest]:
    """Score many rankings in parallel. Each distinct pair is searched at most once."""
    by_reference: dict[str, dict[tuple[str | None, ...], None]] = defaultdict(dict)
    flat = [
        (flattened(wanted), tuple(c and flattened(c) for c in given)) for wanted, given in rankings
    ]
    for reference, candidates in flat:
        by_reference[reference][candidates] = None
    jobs = [(reference, list(lists)) for reference, lists in by_reference.items()]
    results = parallel_map(lambda job: _search_all(*job, seconds), jobs, chunk=4)
    found = {
        (reference, candidates): nearest
        for (reference, lists), each in zip(jobs, results, strict=True)
        for candidates, nearest in zip(lists, each, strict=True)
    }
    return [found[ranking] for ranking in flat]


@lru_cache(maxsize=65_536)
def flattened(smiles: str) -> str:
    """One spelling for all molecules that have the same heavy atoms and bonds."""
    with rdBase.BlockLogs():
        return (
            str(Chem.MolToSmiles(Chem.RemoveAllHs(parse(smiles)), isomericSmiles=False)) or smiles
        )


def _search_all(reference: str, lists: list[tuple[str | None, ...]], seconds: int) -> list[Nearest]:
    wanted = _Graph(reference)
    holders: dict[str, list[int]] = defaultdict(list)
    for index, candidates in enumerate(lists):
        for candidate in filter(None, dict.fromkeys(candidates)):
            holders[candidate].append(index)
    graphs = {candidate: _Graph(candidate) for candidate in holders}
    sizes = {candidate: max(wanted.bonds, graph.bonds, 1) for candidate, graph in graphs.items()}
    bounds = {candidate: _most_common(wanted, graph) for candidate, graph in graphs.items()}
    firsts = {candidates[0] for candidates in lists if candidates}
    shares: dict[str | None, float] = {}
    best = [0.0] * len(lists)
    unsettled = []
    # First candidates need exact values. Of the others, the most promising raise the bar soonest.
    for candidate in sorted(holders, key=lambda c: (c not in firsts, -bounds[c] / sizes[c])):
        bar = 0 if candidate in firsts else min(best[index] for index in holders[candidate])
        least = int(bar * sizes[candidate] + 1e-9) + 1
        if candidate == reference:
            shares[candidate] = 1.0
        elif least <= bounds[candidate]:
            common, timed_out = _common_bonds(wanted, graphs[candidate], least, seconds)
            shares[candidate] = common / sizes[candidate]
            if timed_out and common < bounds[candidate]:
                unsettled.append(candidate)
        for index in holders[candidate]:
            best[index] = max(best[index], shares.get(candidate, 0.0))
    return [
        Nearest(
            1 - shares.get(candidates[0] if candidates else None, 0.0),
            1 - share,
            any(
                c == candidates[0] or bounds[c] / sizes[c] > share
                for c in unsettled
                if c in candidates
            ),
        )
        for candidates, share in zip(lists, best, strict=True)
    ]


def _most_common(first: _Graph, second: _Graph) -> int:
    """An upper bound: pair the atoms so as to share the most bonds, each seen from both ends."""
    ends = 0
    for element in first.stars.keys() & second.stars.keys():
        stars = first.stars[element], second.stars[element]
        kinds = list({kind for star in stars[0] for kind in star})
        one, other = (np.array([[star[kind] for kind in kinds] for star in each]) for each in stars)
        shared = np.minimum(one[:, None], other[None]).sum(axis=2)
        ends += int(shared[linear_sum_assignment(shared, maximize=True)].sum())
    return ends // 2


def _common_bonds(first: _Graph, second: _Graph, least: int, seconds: int) -> tuple[int, bool]:
    """The most common bonds found (0 if fewer than `least`), and whether the search was cut."""
    options = rdRascalMCES.RascalOptions()
    options.similarityThreshold = 0.0
    options.minCliqueSize = least
    options.completeAromaticRings = False
    options.maxBondMatchPairs = MAX_BOND_PAIRS
    options.timeout = seconds
    with rdBase.BlockLogs():
        results = rdRascalMCES.FindMCES(first.molecule, second.molecule, options)
    return (len(results[0].bondMatches()), results[0].timedOut) if results else (0, False)
