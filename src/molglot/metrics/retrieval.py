"""Exact nearest-neighbour ranks by L2 distance, in bounded memory."""

import numpy as np
from numpy.typing import NDArray

_DISTANCES_AT_ONCE = 25_000_000
# Equal vectors can get distances that differ in the last bits, and must still tie.
_ROUNDING = 1e-13


def rank_matches(
    queries: NDArray[np.float32], corpus: NDArray[np.float32]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each query i: the rank from 1 of corpus vector i, and the nearest other vector.

    A tie counts against the match. Double precision keeps near neighbours far from the origin
    apart, which the expansion of the squared distance would not do in single precision.
    """
    keys = corpus.astype(np.float64)
    half_norms = np.einsum("ij,ij->i", keys, keys) / 2
    ranks, nearest = np.empty((2, len(queries)), np.int64)
    step = max(1, _DISTANCES_AT_ONCE // len(keys))
    for start in range(0, len(queries), step):
        block = queries[start : start + step].astype(np.float64)
        rows = np.arange(len(block))
        own = rows + start
        closeness = block @ keys.T
        closeness -= half_norms
        slack = _ROUNDING * (half_norms[own] + np.einsum("ij,ij->i", block, block))
        ranks[own] = np.count_nonzero(closeness >= (closeness[rows, own] - slack)[:, None], axis=1)
        closeness[rows, own] = -np.inf
        nearest[own] = closeness.argmax(axis=1)
    return ranks, nearest
