"""MassSpecGym's distance: the bond orders outside the common subgraph, exact up to a threshold."""

import time
from collections import defaultdict
from collections.abc import Sequence
from importlib.util import find_spec

from molglot.chem.mces import Nearest, Ranking, flattened
from molglot.chem.parsing import parse
from molglot.errors import MolglotError
from molglot.parallel import parallel_map

THRESHOLD = 15
INVALID = 100.0

_TIMED_OUT_MODES = (5, 6)

Pair = tuple[str, str]


def require_myopic_mces() -> None:
    if find_spec("myopic_mces") is None:
        raise MolglotError(
            "mces_distance needs the mces extra. Install it with pip install 'molglot[mces]', or "
            "set benchmark.task.mces_distance=false."
        )


def myopic_distances(rankings: Sequence[Ranking], seconds: float) -> list[Nearest]:
    """Score many rankings in parallel. Each distinct pair is solved at most once."""
    require_myopic_mces()
    lists = [
        [(flattened(reference), flattened(each)) if each else None for each in candidates]
        for reference, candidates in rankings
    ]
    pairs = list(dict.fromkeys(pair for listed in lists for pair in listed if pair))
    bounds = dict(zip(pairs, parallel_map(_lower_bound, pairs, chunk=64), strict=True))
    # Past the threshold, the bound is the published value.
    distances: dict[Pair | None, float] = defaultdict(lambda: INVALID)
    distances.update({pair: bound for pair, bound in bounds.items() if bound > THRESHOLD})
    timed_out = set()
    while wanted := list(
        dict.fromkeys(filter(None, (_next(each, bounds, distances) for each in lists)))
    ):
        solved = parallel_map(lambda pair: _solve(pair, seconds), wanted, chunk=1)
        for pair, (distance, cut) in zip(wanted, solved, strict=True):
            distances[pair] = distance
            if cut:
                timed_out.add(pair)
    return [
        Nearest(
            distances[listed[0] if listed else None],
            min((distances[pair] for pair in listed), default=INVALID),
            not timed_out.isdisjoint(listed),
        )
        for listed in lists
    ]


def _next(
    listed: list[Pair | None], bounds: dict[Pair, float], distances: dict[Pair | None, float]
) -> Pair | None:
    """The pair to solve next: the first, then the most promising that could still be the best."""
    if listed and listed[0] and listed[0] not in distances:
        return listed[0]
    best = min((distances[pair] for pair in listed if pair in distances), default=INVALID)
    open_pairs = (pair for pair in listed if pair and pair not in distances and bounds[pair] < best)
    return min(open_pairs, key=bounds.__getitem__, default=None)


def _lower_bound(pair: Pair) -> float:
    from myopic_mces import construct_graph, filter2

    return float(filter2(*map(construct_graph, pair)))


def _solve(pair: Pair, seconds: float) -> tuple[float, bool]:
    """The distance, and whether a time-out makes it only an upper bound."""
    from myopic_mces import MCES_ILP, construct_graph
    from pulp import PULP_CBC_CMD

    # The solver fails on two molecules without bonds.
    if pair[0] == pair[1] or not any(parse(each).GetNumBonds() for each in pair):
        return 0.0, False
    options = {"msg": False, "timeLimit": seconds, "path": PULP_CBC_CMD.pulp_cbc_path}
    start = time.monotonic()
    distance, mode = MCES_ILP(*map(construct_graph, pair), THRESHOLD, "COIN_CMD", options)
    # The solver reports some time-outs as a proof that the threshold is passed.
    late = time.monotonic() - start >= seconds
    timed_out = mode in _TIMED_OUT_MODES or (late and distance == THRESHOLD)
    return float(THRESHOLD if distance < 0 else distance), timed_out
