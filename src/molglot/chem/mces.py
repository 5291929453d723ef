"""Distance by the maximum common edge subgraph: 1 - common bonds / the larger bond count.

The common subgraph may be disconnected. Atoms match by element, and bonds by type.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from rdkit import Chem, rdBase

from molglot.chem.mces_search import Graph, common_bonds, most_common_bonds
from molglot.chem.parsing import parse
from molglot.parallel import parallel_map

#: A reference, and its candidates in order of rank with None for an invalid one.
Ranking = tuple[str, tuple[str | None, ...]]


class Nearest(NamedTuple):
    """The first candidate's distance, and the least of all. After a time-out, upper bounds."""

    first: float
    best: float
    timed_out: bool


def nearest_candidates(rankings: Sequence[Ranking], seconds: float) -> list[Nearest]:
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


def _search_all(
    reference: str, lists: list[tuple[str | None, ...]], seconds: float
) -> list[Nearest]:
    """All the rankings of one reference together, since they share candidates."""
    wanted = Graph(parse(reference))
    holders: dict[str, list[int]] = defaultdict(list)
    for index, candidates in enumerate(lists):
        for candidate in filter(None, dict.fromkeys(candidates)):
            holders[candidate].append(index)
    graphs = {candidate: Graph(parse(candidate)) for candidate in holders}
    sizes = {candidate: max(wanted.bonds, graph.bonds, 1) for candidate, graph in graphs.items()}
    # The share of bonds in common lies between these two, which a search brings together.
    low = {candidate: Fraction(candidate == reference) for candidate in holders}
    high = {c: max(low[c], Fraction(most_common_bonds(wanted, graphs[c]), sizes[c])) for c in low}
    firsts = {candidates[0] for candidates in lists if candidates}
    best = [Fraction(0)] * len(lists)
    # First candidates need exact values. Of the others, the most promising raise the bar soonest.
    for candidate in sorted(holders, key=lambda each: (each not in firsts, -high[each])):
        bar = 0 if candidate in firsts else min(best[index] for index in holders[candidate])
        if high[candidate] > max(bar, low[candidate]):
            size = sizes[candidate]
            found, most = common_bonds(wanted, graphs[candidate], int(bar * size) + 1, seconds)
            low[candidate], high[candidate] = Fraction(found, size), Fraction(most, size)
        for index in holders[candidate]:
            best[index] = max(best[index], low[candidate])
    results = []
    for candidates, share in zip(lists, best, strict=True):
        first = candidates[0] if candidates else None
        least, highest = (low[first], high[first]) if first else (Fraction(0), Fraction(0))
        unsettled = least < highest or any(high[each] > share for each in candidates if each)
        results.append(Nearest(float(1 - least), float(1 - share), unsettled))
    return results
