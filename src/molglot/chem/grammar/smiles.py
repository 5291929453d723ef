"""SMILES, one symbol at a time, towards a formula."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from molglot.chem.grammar.budget import BONDS, ORGANIC_SUBSET, Budget, stocks, take
from molglot.chem.grammar.frontier import (
    Atom,
    Fill,
    Frontier,
    InRing,
    Moved,
    Pi,
    attach,
    close_branch,
    close_ring,
    open_ring,
)
from molglot.chem.grammar.lookahead import can_finish

#: Order 0 is a single bond or, between aromatic atoms, either bond of a Kekulé structure.
_ORDERS = {"": 0, "/": 0, "\\": 0, "-": 1, "=": 2, "#": 3}
_LABELS = [*"0123456789", *(f"%{number}" for number in range(10, 40))]
_AROMATIC = ("C", "N", "O", "S", "P", "Se")
_SIGNS = {0: "", 1: "+", -1: "-"}


class Reading(NamedTuple):
    """One meaning of an atom's text. `S` has three, by its valence, and `n` has two."""

    element: str
    charge: int
    bonds: int
    atom: Atom


class AddAtom(NamedTuple):
    readings: tuple[Reading, ...]
    order: int
    branch: bool
    can_start: bool
    stereo_hydrogen: bool


class RingBond(NamedTuple):
    label: str
    order: int


Move = AddAtom | RingBond | None


class SmilesState(NamedTuple):
    """A reading of the text so far. `rings` are the open ring labels, in order of opening.

    A ring that opens in a branch must close in it, as it does in all that RDKit writes.
    """

    budget: Budget
    frontier: Frontier = ()
    rings: tuple[str, ...] = ()
    at_atom: bool = False

    @property
    def complete(self) -> bool:
        return self.budget.spent and all(
            atom.settled and not atom.in_ring and atom.live == (place == len(self.frontier))
            for place, atom in enumerate(self.frontier, 1)
        )

    @staticmethod
    def symbols(elements: tuple[str, ...]) -> dict[str, Move]:
        """Each symbol's move. A bond, and a branch's `(`, are read with what follows them."""
        moves: dict[str, Move] = {")": None}
        atoms = [entry for element in elements for entry in _spellings(element)]
        atoms.append(("[H]", (Reading("H", 0, 1, Atom(1, Fill.HEAVY_ATOMS)),)))
        for bond, order in _ORDERS.items():
            for (text, readings), opening in product(atoms, ("", "(")):
                stereo = text == "[H]" and bond in ("/", "\\")
                moves[opening + bond + text] = AddAtom(
                    readings, order, bool(opening), not (opening or bond), stereo
                )
            moves |= {bond + label: RingBond(label, order) for label in _LABELS}
        return moves

    def after(self, move: Move) -> Iterator["SmilesState"]:
        """The states that the move leads to, and from which the formula can be reached."""
        if move is None:
            back = close_branch(self.frontier)
            states = iter([SmilesState(self.budget, back, self.rings)] if back else [])
        elif isinstance(move, AddAtom):
            states = self._add_atom(move)
        else:
            states = self._ring_bond(move)
        return (state for state in states if state._viable())

    def _viable(self) -> bool:
        # A ring that closes on an aromatic tip can give back a pi bond that both ends paid for.
        credit = 2 * (self.at_atom and self.frontier[-1].pi is Pi.OWED)
        budget = self.budget._replace(spare=self.budget.spare + credit) if credit else self.budget
        return any(
            can_finish(self.frontier, stock, unsaturation - credit // 2, self.at_atom)
            for stock, unsaturation in stocks(budget)
        )

    def _add_atom(self, move: AddAtom) -> Iterator["SmilesState"]:
        if not (self.frontier or move.can_start):
            return
        for element, charge, bonds, atom in move.readings:
            budget = take(self.budget, element, charge, bonds)
            if budget is None or (element == "H" and not self._takes_hydrogen(move)):
                continue
            if move.order > 1 and _both_aromatic(atom, self.frontier[-1]):
                continue
            paid = atom.pi is Pi.OWED
            yield from self._moved(
                attach(self.frontier, atom, move.order or 1, move.branch), budget, self.rings, paid
            )
            if paid and not move.order and self.frontier and self.frontier[-1].pi is Pi.OWED:
                paired = attach(self.frontier, atom._replace(in_ring=InRing.BOND), 2, move.branch)
                yield from self._moved(paired, budget, self.rings, paid)

    def _takes_hydrogen(self, move: AddAtom) -> bool:
        if not self.frontier:
            return True
        tip = self.frontier[-1]
        # Out of atoms, a model would pad its answer with hydrogens that change nothing.
        if tip.fill is Fill.IMPLICIT_HYDROGENS and not self.budget.atoms:
            return move.stereo_hydrogen and tip.free == 1
        return tip.fill is not Fill.HEAVY_ATOMS

    def _ring_bond(self, move: RingBond) -> Iterator["SmilesState"]:
        if not self.at_atom:
            return
        if move.label not in self.rings:
            opened = open_ring(self.frontier, move.order)
            yield from self._moved(opened, self.budget, (*self.rings, move.label))
            return
        place, ring = [
            (place, ring)
            for place, atom in enumerate(self.frontier)
            for ring in range(len(atom.open_rings))
        ][self.rings.index(move.label)]
        opener = self.frontier[place]
        aromatic = opener.pi is self.frontier[-1].pi is Pi.OWED
        written = move.order or opener.open_rings[ring]
        if written > 1 and _both_aromatic(opener, self.frontier[-1]):
            return
        others = tuple(label for label in self.rings if label != move.label)
        for order in (written,) if written else (1, 2) if aromatic else (1,):
            closed = close_ring(self.frontier, place, ring, order)
            yield from self._moved(closed, self.budget, others)

    @staticmethod
    def _moved(
        moved: Moved, budget: Budget, rings: tuple[str, ...], paid: int = 0
    ) -> Iterator["SmilesState"]:
        if moved:
            spare = budget.spare - 2 * (moved[1] + paid)
            yield SmilesState(Budget(budget.atoms, spare, budget.charge), moved[0], rings, True)


def _both_aromatic(first: Atom, second: Atom) -> bool:
    """RDKit refuses `c=c`, or counts its hydrogens otherwise than for `cc`."""
    return first.pi is not Pi.ANY and second.pi is not Pi.ANY


def _spellings(element: str) -> Iterator[tuple[str, tuple[Reading, ...]]]:
    for aromatic in (False, True) if element in _AROMATIC else (False,):
        name = element.lower() if aromatic else element
        if element in ORGANIC_SUBSET:
            yield name, tuple(_readings(element, 0, None, aromatic))
        for charge, hydrogens in product(_SIGNS, range(5)):
            readings = tuple(_readings(element, charge, hydrogens, aromatic))
            count = "" if not hydrogens else "H" if hydrogens == 1 else f"H{hydrogens}"
            chiral = not aromatic and any(reading.atom.free >= 3 for reading in readings)
            for mark in ("", "@", "@@") if chiral else ("",) if readings else ():
                yield f"[{name}{mark}{count}{_SIGNS[charge]}]", readings


def _readings(
    element: str, charge: int, hydrogens: int | None, aromatic: bool
) -> Iterator[Reading]:
    """`hydrogens` is None for an atom without brackets."""
    valences = BONDS.get((element, charge), ())
    for bonds in valences[:1] if aromatic else valences:
        free = bonds - (hydrogens or 0)
        if aromatic:
            implicit = hydrogens is None and element == "C"
            fill = Fill.IMPLICIT_HYDROGENS if implicit else Fill.WRITTEN_ATOMS
            if free >= 3:
                yield Reading(element, charge, bonds, Atom(free - 1, fill, Pi.OWED, InRing.ATOM))
            if free >= 2 and bonds < 4:
                yield Reading(element, charge, bonds, Atom(free, fill, Pi.NONE, InRing.ATOM))
        elif bonds == valences[0]:
            fill = Fill.IMPLICIT_HYDROGENS if hydrogens is None else Fill.WRITTEN_ATOMS
            if free >= 0:
                yield Reading(element, charge, bonds, Atom(free, fill))
        elif not hydrogens or (hydrogens == 1 and element == "P"):
            yield Reading(element, charge, bonds, Atom(free, Fill.HEAVY_ATOMS))
            if hydrogens is None and element == "P":  # A phosphonate's hydrogen is implicit.
                yield Reading(element, charge, bonds, Atom(free - 1, Fill.HEAVY_ATOMS))
