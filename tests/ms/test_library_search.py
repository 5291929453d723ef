import math
import random

import pytest

from molglot.metrics.spectra import TOLERANCE, SpectralLibrary
from molglot.models.nearest_neighbour import LibrarySearch
from molglot.records import Query, Request, Spectrum


def plain_cosine(query, other):
    free = list(zip(other.intensities, other.mzs, strict=True))
    total = 0
    for intensity, mz in sorted(zip(query.intensities, query.mzs, strict=True), reverse=True):
        if near := [peak for peak in free if abs(peak[1] - mz) <= TOLERANCE]:
            free.remove(max(near))
            total += math.sqrt(intensity * max(near)[0])
    return total / math.sqrt(sum(query.intensities) * sum(other.intensities))


def test_cosines_equal_a_plain_computation_on_crowded_peaks():
    generator = random.Random(0)
    spectra = [
        Spectrum(
            tuple(sorted(generator.uniform(100, 100.1) for _ in range(size))),
            tuple(generator.random() for _ in range(size)),
        )
        for size in [1, 3, 8, 20] * 4
    ]
    library = SpectralLibrary(spectra)
    for query in spectra:
        expected = [plain_cosine(query, other) for other in spectra]
        assert library.similarities(query) == pytest.approx(expected)


def test_the_baseline_ranks_distinct_molecules_by_cosine():
    def request(*mzs):
        spectrum = Spectrum(mzs, (1.0,) * len(mzs))
        return Request("0", "", candidates=10, query=Query(spectrum=spectrum))

    known = [(request(9), "CCC"), (request(1), "CCN"), (request(1, 2), "CCO"), (request(2), "CCO")]
    (answer,) = LibrarySearch(known).generate([request(1.005, 2)])
    assert answer.outputs == ("CCO", "CCN", "CCC")
