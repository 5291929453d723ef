"""Explaining a spectrum's peaks as subformulas of its precursor ion."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from molglot.chem.formula import MASSES, VALENCES, Formula, parse_formula
from molglot.records import Spectrum

ELECTRON_MASS = 0.000548580

_MAX_SUBFORMULAS = 2_000_000
_USUAL_ADDUCTS = ("[M+H]+", "[M-H]-", "[M+Na]+", "[M+NH4]+", "[M+K]+", "[M+Cl]-", "[M]+")
_PRECURSOR_TOLERANCE = 0.02
_ABBREVIATIONS = {"FA": "CH2O2", "Hac": "C2H4O2", "HAc": "C2H4O2", "ACN": "C2H3N", "TFA": "C2HF3O2"}
_ADDUCT = re.compile(r"\[?([1-9]?)M((?:[+-][0-9]{0,2}[A-Z]\w*)*)\]?1?([+-]?)1?[*.•]?")
_ADDUCT_TERM = re.compile(r"([+-])([0-9]*)(\w+)")


@dataclass(frozen=True, slots=True)
class Fragment:
    """A peak, the ion that explains it, and the neutral that the precursor lost to leave it."""

    mz: float
    intensity: float
    ion: Formula
    loss: Formula


def ion_mz(ion: Formula) -> float:
    return (ion.mass - ion.charge * ELECTRON_MASS) / abs(ion.charge)


def adduct_ion(molecule: Formula, adduct: str) -> Formula | None:
    """The singly charged ion that `[M+H]+` or `M-H2O+H` names; None for any other text."""
    match = _ADDUCT.fullmatch("".join(adduct.split()))
    if match is None:
        return None
    counts = Counter({element: count * int(match[1] or 1) for element, count in molecule.atoms})
    for sign, times, name in _ADDUCT_TERM.findall(match[2]):
        part = parse_formula(_ABBREVIATIONS.get(name, name))
        if part is None:
            return None
        for element, count in part.atoms:
            counts[element] += count * int(sign + (times or "1"))
    if min(counts.values()) < 0:
        return None
    negative = match[3] == "-" if match[3] else match[2].endswith(("-H", "+Cl", "COO"))
    return Formula.of(counts, -1 if negative else 1)


def precursor_ion(spectrum: Spectrum) -> Formula | None:
    """The ion that the adduct names or, with no adduct, a usual one that fits the precursor."""
    molecule = parse_formula(spectrum.formula or "")
    if molecule is None:
        return None
    if spectrum.adduct:
        return adduct_ion(molecule, spectrum.adduct)
    for adduct in _USUAL_ADDUCTS:
        ion = adduct_ion(molecule, adduct)
        if ion and abs(ion_mz(ion) - (spectrum.precursor_mz or 0)) <= _PRECURSOR_TOLERANCE:
            return ion
    return None


def explain_peaks(spectrum: Spectrum, ppm: float, strongest: int) -> list[Fragment]:
    """Those of the `strongest` peaks that a subformula explains, the most intense first."""
    precursor = precursor_ion(spectrum)
    if precursor is None:
        return []
    peaks = sorted(zip(spectrum.mzs, spectrum.intensities, strict=True), key=lambda peak: -peak[1])
    return [
        Fragment(mz, intensity, ion, Formula.of(precursor.counts - ion.counts))
        for mz, intensity in peaks[:strongest]
        if (ion := subformula(precursor, mz, ppm))
    ]


def subformula(precursor: Formula, mz: float, ppm: float) -> Formula | None:
    """The part of a singly charged ion that best explains `mz`, if one is within `ppm`."""
    parts = _heavy_parts(precursor)
    wanted = mz + precursor.charge * ELECTRON_MASS
    hydrogens = np.rint((wanted - parts.masses) / MASSES["H"])
    errors = np.abs(parts.masses + hydrogens * MASSES["H"] - wanted) / (mz * ppm * 1e-6 or 1)
    fits = np.flatnonzero((errors <= 1) & (parts.fewest <= hydrogens) & (hydrogens <= parts.most))
    if not len(fits):
        return None
    # Collisions seldom leave radicals, so one must fit better by half the tolerance to win.
    is_radical = (parts.saturated[fits] - hydrogens[fits]) % 2 == 0
    best = fits[(errors[fits] + is_radical / 2).argmin()]
    heavy = dict(zip(parts.elements, parts.counts[best].tolist(), strict=True))
    return Formula.of({**heavy, "H": int(hydrogens[best])}, precursor.charge)


class _Parts(NamedTuple):
    """Each choice of an ion's non-hydrogen atoms, with its mass and the hydrogens it can hold."""

    elements: list[str]
    counts: NDArray[np.int64]
    masses: NDArray[np.float64]
    saturated: NDArray[np.int64]
    fewest: NDArray[np.int64]
    most: NDArray[np.int64]


@lru_cache(maxsize=8)
def _heavy_parts(ion: Formula) -> _Parts:
    heavy = {element: count for element, count in ion.atoms if element != "H"}
    shape = [count + 1 for count in heavy.values()]
    if heavy and math.prod(shape) <= _MAX_SUBFORMULAS:
        counts = np.indices(shape).reshape(len(shape), -1).T[1:]
    else:
        counts = np.zeros((0, len(shape)), np.int64)
    extra_bonds = np.array([VALENCES.get(element, 2) - 2 for element in heavy], np.int64)
    saturated = 2 + counts @ extra_bonds
    # What is lost must hold the other hydrogens: as two molecules, and a water for each oxygen.
    lost = np.array(list(heavy.values()), np.int64) - counts
    can_lose = 4 + lost @ (extra_bonds + [2 * (element == "O") for element in heavy])
    hydrogens = ion.counts["H"]
    return _Parts(
        list(heavy),
        counts,
        counts @ np.array([MASSES[element] for element in heavy]),
        saturated,
        fewest=np.maximum(hydrogens - np.maximum(can_lose, 0), 0),
        most=np.minimum(saturated + 1, hydrogens),
    )
