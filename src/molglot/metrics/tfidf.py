"""TF-IDF cosine similarity of one text to many."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from molglot.metrics.bootstrap import Floats


class TextLibrary:
    def __init__(self, texts: Sequence[str]) -> None:
        counts = [_words(text) for text in texts]
        spread = Counter(word for each in counts for word in each)
        self._size = len(texts)
        self._rarity = {word: 1 + math.log(len(texts) / n) for word, n in spread.items()}
        postings = defaultdict(list)
        for index, each in enumerate(counts):
            for word, weight in self._unit_vector(each).items():
                postings[word].append((index, weight))
        self._postings = {word: np.array(pairs).T for word, pairs in postings.items()}

    def similarities(self, text: str) -> Floats:
        cosines = np.zeros(self._size)
        for word, weight in self._unit_vector(_words(text)).items():
            indices, weights = self._postings[word]
            cosines[indices.astype(int)] += weight * weights
        return cosines

    def _unit_vector(self, counts: Counter[str]) -> dict[str, float]:
        weights = {
            w: (1 + math.log(n)) * self._rarity[w] for w, n in counts.items() if w in self._rarity
        }
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))
