"""The baseline to beat: give the answer of the most similar training example."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rdkit import DataStructs

from molglot.cache import digest
from molglot.chem.similarity import features
from molglot.errors import MolglotError
from molglot.metrics.bootstrap import Floats
from molglot.metrics.tfidf import TextLibrary
from molglot.models.protocols import Decoding, Generator, Library, Model
from molglot.records import Completion, Query, Request
from molglot.tasks.base import Prompting

#: How many neighbours vote on a choice's probability.
VOTERS = 5


@dataclass(frozen=True)
class NearestNeighbour(Model):
    library: str | None = None

    def prompting(self, notation: str) -> Prompting:
        return Prompting(notation)

    def generator(self, decoding: Decoding, library: Library) -> Generator:
        return LibrarySearch(library(self.library))


class LibrarySearch:
    """Spectra are compared by cosine, molecules by Morgan Tanimoto, and texts by TF-IDF cosine."""

    def __init__(self, solved: list[tuple[Request, str]]) -> None:
        self._digest = digest(
            text for request, answer in solved for text in (request.prompt, answer)
        )
        self._topics: dict[str, list[tuple[Query, str]]] = defaultdict(list)
        for request, answer in solved:
            query = _query(request)
            self._topics[query.topic].append((query, answer))

    def describe(self) -> dict[str, Any]:
        return {"model": {"name": "nearest_neighbour", "library": self._digest}, "decoding": {}}

    def engine(self) -> str:
        return "search"

    def generate(self, requests: Sequence[Request]) -> Iterator[Completion]:
        searches = {
            topic: _search([query for query, _ in known]) for topic, known in self._topics.items()
        }
        for request in requests:
            query = _query(request)
            if query.topic not in searches:
                yield Completion(request.id, error=f"the library has no example of {query.topic}")
                continue
            known = self._topics[query.topic]
            order = np.argsort(-searches[query.topic](query), kind="stable")
            answers: dict[str, None] = {}
            for index in order:
                answers[known[index][1]] = None
                if len(answers) == request.candidates:
                    break
            votes = [known[index][1] for index in order[:VOTERS]]
            shares = {choice: votes.count(choice) / len(votes) for choice in request.choices}
            yield Completion(request.id, tuple(answers), choice_probabilities=shares or None)


def _query(request: Request) -> Query:
    if request.query is None or request.query == Query():
        raise MolglotError("nearest_neighbour needs a molecule, a text or a spectrum to search by.")
    return request.query


def _search(known: list[Query]) -> Callable[[Query], Floats]:
    if known[0].spectrum:
        from molglot.metrics.spectra import SpectralLibrary

        spectra = SpectralLibrary([query.spectrum for query in known if query.spectrum])
        return lambda query: spectra.similarities(query.spectrum) if query.spectrum else np.zeros(0)
    if known[0].smiles:
        prints = [_fingerprint(query) for query in known]
        return lambda query: np.array(
            DataStructs.BulkTanimotoSimilarity(_fingerprint(query), prints)
        )
    texts = TextLibrary([query.text or "" for query in known])
    return lambda query: texts.similarities(query.text or "")


def _fingerprint(query: Query) -> Any:
    known = features(query.smiles or "")
    assert known
    return known.morgan_bits
