"""Cosine similarity of mass spectra, for library search."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from molglot.records import Spectrum

#: Peaks this close in m/z are taken to be the same ion.
TOLERANCE = 0.01


class SpectralLibrary:
    """All peaks of many spectra in order of m/z, so that a query visits only those it matches."""

    def __init__(self, spectra: Sequence[Spectrum]) -> None:
        self._size = len(spectra)
        mzs, weights, owners = _unit_peaks(spectra)
        order = np.argsort(mzs, kind="stable")
        self._mzs, self._weights, self._owners = mzs[order], weights[order], owners[order]

    def similarities(self, query: Spectrum) -> NDArray[np.float64]:
        """Each spectrum's cosine with the query, over the square roots of the intensities.

        A peak is matched at most once: the query's peaks choose in order of intensity, and each
        takes the strongest free peak within the tolerance.
        """
        mzs, weights, _ = _unit_peaks([query])
        starts = np.searchsorted(self._mzs, mzs - TOLERANCE, "left")
        ends = np.searchsorted(self._mzs, mzs + TOLERANCE, "right")
        cosines = np.zeros(self._size)
        taken = np.zeros(len(self._mzs), bool)
        strongest = np.zeros(self._size)
        chosen = np.zeros(self._size, np.int64)
        for peak in np.argsort(-weights, kind="stable"):
            near = starts[peak] + np.flatnonzero(~taken[starts[peak] : ends[peak]])
            owners, offered = self._owners[near], self._weights[near]
            np.maximum.at(strongest, owners, offered)
            best = offered == strongest[owners]
            # Where equal peaks of one spectrum tie, the assignment keeps only one.
            chosen[owners[best]] = near[best]
            taken[chosen[owners]] = True
            cosines[owners] += weights[peak] * strongest[owners]
            strongest[owners] = 0
        return np.minimum(cosines, 1.0)


def _unit_peaks(
    spectra: Sequence[Spectrum],
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.int64]]:
    """Each peak's m/z, its weight in a vector of length 1, and its spectrum's index."""
    owners = np.repeat(np.arange(len(spectra)), np.array([len(s.mzs) for s in spectra], np.int64))
    mzs = np.fromiter(chain.from_iterable(s.mzs for s in spectra), float)
    intensities = np.fromiter(chain.from_iterable(s.intensities for s in spectra), float)
    totals = np.bincount(owners, intensities)[owners]
    return mzs, np.sqrt(intensities / np.where(totals > 0, totals, 1)), owners
