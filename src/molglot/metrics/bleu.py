"""NLTK's corpus BLEU, split into per-example counts so that it can be resampled."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from molglot.metrics.bootstrap import Estimate, Floats, estimate

Tokens = str | tuple[str, ...]

_ORDERS = (1, 2, 3, 4)


def bleu_counts(name: str, reference: Tokens, answer: Tokens) -> dict[str, float]:
    """The counts, as `name.part`. A string's tokens are its characters."""
    counts: dict[str, float] = {f"{name}.reference": len(reference), f"{name}.answer": len(answer)}
    for order, wanted, given in zip(_ORDERS, _ngrams(reference), _ngrams(answer), strict=True):
        shared = wanted.keys() & given.keys()
        counts[f"{name}.matched{order}"] = sum([min(wanted[gram], given[gram]) for gram in shared])
        counts[f"{name}.total{order}"] = max(1, len(answer) - order + 1)
    return counts


def corpus_bleu(name: str, sums: Mapping[str, Floats], order: int = 4) -> Estimate:
    with np.errstate(divide="ignore", invalid="ignore"):
        precisions = [
            sums[f"{name}.matched{n}"] / sums[f"{name}.total{n}"] for n in _ORDERS[:order]
        ]
        brevity = np.minimum(0, 1 - sums[f"{name}.reference"] / sums[f"{name}.answer"])
        return estimate(np.nan_to_num(np.exp(brevity + np.log(precisions).mean(axis=0))))


@lru_cache(maxsize=512)
def _ngrams(tokens: Tokens) -> list[Counter[Tokens]]:
    return [Counter([tokens[i : i + n] for i in range(len(tokens) - n + 1)]) for n in _ORDERS]
