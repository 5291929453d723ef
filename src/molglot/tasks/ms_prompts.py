"""The words of the spectrum task: its prompts, and the reasoning that its targets can carry."""

import re
from collections.abc import Sequence

from molglot.chem.formula import Formula, parse_formula
from molglot.chem.fragments import Fragment, explain_peaks
from molglot.records import Spectrum

#: How many of the strongest peaks are given subformulas.
EXPLAINED_PEAKS = 8

BRIEF = "{formula} {adduct} {peaks}{annotations}"
FULL = """\
Identify the small molecule behind this tandem mass spectrum.

Molecular formula: {formula}
Adduct: {adduct}
Precursor m/z: {precursor_mz}
Instrument: {instrument}
Collision energy: {collision_energy}
Peaks, as m/z (relative intensity): {peaks}{annotations}

Work through five steps between <think> and </think>:
1. Unsaturation. Write "Formula:" and the formula, then "DBE:" and its double-bond equivalents, \
which are C - H/2 + N/2 + 1 with halogens counted as H, P as N and Si as C. Say what rings and \
multiple bonds this allows.
2. Main peaks. Find the precursor ion and the base peak, and give each a likely formula.
3. Neutral losses. Take the differences between strong peaks, and name the groups they point to.
4. Substructures. Work out which fragments come from which, and how the pieces could be joined.
5. Structures. Build whole molecules that fit the formula, the DBE and the fragments, and rank them.

Then write your ten best candidates as {notation} between <answer> and </answer>, the likeliest \
first, with commas between them and nothing else."""

_UNKNOWN = "not given"
_BARE_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")


def brief_fields(spectrum: Spectrum, peaks: int) -> dict[str, str]:
    """A small model pays for each character, so order stands in for intensity."""
    ranked = sorted(zip(spectrum.mzs, spectrum.intensities, strict=True), key=lambda peak: -peak[1])
    listed = " ".join(f"{mz:.2f}" for mz, _ in ranked[:peaks])
    return _metadata(spectrum, "?") | {"peaks": listed}


def full_fields(spectrum: Spectrum) -> dict[str, str]:
    peaks = zip(spectrum.mzs, spectrum.intensities, strict=True)
    listed = ", ".join(f"{mz:.4f} ({intensity:.3f})" for mz, intensity in peaks)
    return _metadata(spectrum, _UNKNOWN) | {"peaks": listed}


def annotations(spectrum: Spectrum, ppm: float, brief: bool) -> str:
    """What arithmetic alone says of the spectrum, to follow the peaks in a prompt."""
    formula = parse_formula(spectrum.formula or "")
    if formula is None:
        return ""
    fragments = explain_peaks(spectrum, ppm, EXPLAINED_PEAKS)
    if brief:
        return " ".join([f" DBE {formula.dbe:g}", *(str(each.ion) for each in fragments)])
    heading = f"\n\nComputed from the formula, with peaks matched within {ppm:g} ppm:"
    return "\n".join([heading, f"DBE: {formula.dbe:g}", *map(_explained, fragments)])


def worked_reasoning(formula: Formula, fragments: Sequence[Fragment]) -> str:
    """On one line, since T5's tokenizer has no line break."""
    steps = [f"Formula: {formula}", f"DBE: {formula.dbe:g}", *map(_explained, fragments)]
    return ". ".join(steps) + "."


def _explained(fragment: Fragment) -> str:
    origin = f"loss of {fragment.loss}" if fragment.loss.atoms else "the precursor"
    return f"{fragment.mz:.4f} is {fragment.ion}, {origin}"


def _metadata(spectrum: Spectrum, unknown: str) -> dict[str, str]:
    energy = spectrum.collision_energy
    known = {
        "formula": spectrum.formula,
        "adduct": spectrum.adduct,
        "precursor_mz": f"{spectrum.precursor_mz:.4f}" if spectrum.precursor_mz else None,
        "instrument": spectrum.instrument,
        "collision_energy": f"{energy} eV" if _BARE_NUMBER.fullmatch(energy or "") else energy,
    }
    return {name: value or unknown for name, value in known.items()}
