"""Molecular formulas: reading them, and their masses and double-bond equivalents."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

_TABLE = Chem.GetPeriodicTable()
MASSES: dict[str, float] = {
    _TABLE.GetElementSymbol(number): _TABLE.GetMostCommonIsotopeMass(number)
    for number in range(1, 104)
}
#: The bonds that an element is taken to make when counting unsaturation. Others make two.
VALENCES = {
    **dict.fromkeys(("H", "F", "Cl", "Br", "I", "Li", "Na", "K"), 1),
    **dict.fromkeys(("N", "P", "As", "B"), 3),
    **dict.fromkeys(("C", "Si", "Ge", "Sn"), 4),
}

_TERM = re.compile(r"([A-Z][a-z]?)([0-9]*)")
_FORMULA = re.compile(
    r"[\[(]?(?P<atoms>(?:[A-Z][a-z]?[0-9]{0,4})+)"
    r"(?:[\])](?P<before>[1-9])?)?(?P<signs>\++|-+)?(?P<after>[1-9])?"
)


@dataclass(frozen=True, slots=True)
class Formula:
    """Atom counts in Hill order, and a net charge. Isotopes count as their element."""

    atoms: tuple[tuple[str, int], ...]
    charge: int = 0

    @classmethod
    def of(cls, counts: Mapping[str, int], charge: int = 0) -> "Formula":
        present = sorted(element for element, count in counts.items() if count)
        if "C" in present:
            present.sort(key=lambda element: (element != "C", element != "H"))
        return cls(tuple((element, counts[element]) for element in present), charge)

    @property
    def counts(self) -> Counter[str]:
        return Counter(dict(self.atoms))

    @property
    def mass(self) -> float:
        """The monoisotopic mass of the atoms."""
        return sum(MASSES[element] * count for element, count in self.atoms)

    @property
    def dbe(self) -> float:
        """Rings plus pi bonds. Halogens count as H, P as N, and Si as C."""
        return 1 + sum((VALENCES.get(element, 2) - 2) * count for element, count in self.atoms) / 2

    def __str__(self) -> str:
        atoms = "".join(f"{element}{count if count > 1 else ''}" for element, count in self.atoms)
        sign = "+" if self.charge > 0 else "-" if self.charge else ""
        return f"{atoms}{sign}{abs(self.charge) if abs(self.charge) > 1 else ''}"


@lru_cache(maxsize=65_536)
def parse_formula(text: str) -> Formula | None:
    """Read `C6H6`, `C₆H₆`, `C6 H6`, `CH3COOH`, `C5H14NO+` or `[C5H14NO]+`; None if it is none."""
    plain = "".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())
    match = _FORMULA.fullmatch(plain)
    if match is None:
        return None
    counts: Counter[str] = Counter()
    for element, count in _TERM.findall(match["atoms"]):
        counts["H" if element == "D" else element] += int(count or 1)
    signs, size = match["signs"] or "", match["before"] or match["after"]
    if not counts.total() or not counts.keys() <= MASSES.keys() or (size and not signs):
        return None
    return Formula.of(counts, int(size or len(signs)) * (-1 if "-" in signs else 1))


def formula_of(molecule: Chem.Mol) -> Formula | None:
    """None for a molecule with a wildcard atom."""
    return parse_formula(rdMolDescriptors.CalcMolFormula(molecule))


def same_atoms(first: Formula | None, second: Formula | None) -> bool:
    """Whether two formulas match. Charge is left aside, since many files do not write it."""
    return first is not None and second is not None and first.atoms == second.atoms
