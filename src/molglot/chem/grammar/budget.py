"""What a formula leaves to be spent: atoms, unsaturation and charge."""

from functools import lru_cache
from typing import NamedTuple

from molglot.chem.formula import VALENCES, Formula

#: Bonds, hydrogens included, by element and charge. The first of several is the usual one.
BONDS: dict[tuple[str, int], tuple[int, ...]] = {
    **{(element, 0): (valence,) for element, valence in VALENCES.items()},
    ("O", 0): (2,),
    ("S", 0): (2, 4, 6),
    ("Se", 0): (2, 4, 6),
    ("P", 0): (3, 5),
    ("As", 0): (3, 5),
    ("N", 1): (4,),
    ("O", 1): (3,),
    ("S", 1): (3,),
    ("P", 1): (4,),
    ("O", -1): (1,),
    ("S", -1): (1,),
    ("N", -1): (2,),
    ("C", -1): (3,),
    ("B", -1): (4,),
}
ORGANIC_SUBSET = frozenset(("B", "C", "N", "O", "P", "S", "F", "Cl", "Br", "I"))

#: How many atoms are left that make 1, 2, 3 and 4 bonds.
Stock = tuple[int, ...]


class Budget(NamedTuple):
    """`spare` counts hydrogens above the formula's: each ring or pi bond removes two of them."""

    atoms: tuple[tuple[str, int], ...]
    spare: int
    charge: int

    @property
    def spent(self) -> bool:
        return not (self.atoms or self.spare or self.charge)


def budgets(formula: Formula) -> list[Budget]:
    """The ways to read a formula: none if it has an element whose bonding is not known here."""
    heavy = tuple((element, count) for element, count in formula.atoms if element != "H")
    if not heavy or any((element, 0) not in BONDS for element, _ in heavy):
        return []
    spare = round(2 * formula.dbe)
    # An odd hydrogen count means an ion, even where the file leaves out its charge.
    charges = (1, -1) if spare % 2 and not formula.charge else (formula.charge,)
    return [Budget(heavy, spare, charge) for charge in charges]


@lru_cache(maxsize=65_536)
def take(budget: Budget, element: str, charge: int, bonds: int) -> Budget | None:
    """What is left after an atom is written. Hydrogens are settled by `spare` alone."""
    if element == "H":
        return budget
    if all(name != element for name, _ in budget.atoms):
        return None
    atoms = ((name, count - (name == element)) for name, count in budget.atoms)
    return Budget(
        tuple(entry for entry in atoms if entry[1]),
        budget.spare + bonds - BONDS[element, 0][0],
        budget.charge - charge,
    )


@lru_cache(maxsize=65_536)
def stocks(budget: Budget) -> tuple[tuple[Stock, int], ...]:
    """The atoms left by valence, with the rings and pi bonds that they must add.

    There is one entry for each choice of atoms to carry the charge that is still owed.
    """
    if budget.charge:
        sign = 1 if budget.charge > 0 else -1
        return tuple(
            dict.fromkeys(
                (tuple(n + (size == bonds) for size, n in enumerate(stock, 1)), unsaturation)
                for element, _ in budget.atoms
                for bonds in BONDS.get((element, sign), ())
                if (rest := take(budget, element, sign, bonds))
                for stock, unsaturation in stocks(rest)
            )
        )
    left = dict(budget.atoms)
    stock = [0, 0, 0, 0]
    for element, count in budget.atoms:
        stock[BONDS[element, 0][0] - 1] += count
    found = [(tuple(stock), budget.spare)]
    # SF5 acts as one halogen. Other hypervalent groups have an isomer of usual valences.
    if left.get("S") and left.get("F", 0) >= 5:
        found.append(((stock[0] - 4, stock[1] - 1, *stock[2:]), budget.spare + 4))
    return tuple((stock, spare // 2) for stock, spare in found if spare >= 0 and spare % 2 == 0)
