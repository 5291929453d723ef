"""SELFIES, one symbol at a time, towards a formula.

The decoder forgives anything, by lowering bond orders and dropping symbols. Here every bond must
be made as it is written, so that the count of hydrogens is known at each step.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import selfies
from selfies.constants import INDEX_ALPHABET

from molglot.chem.grammar.budget import BONDS, ORGANIC_SUBSET, Budget, Stock, stocks, take

_ORDERS = {"": 1, "=": 2, "#": 3}
_ATOM_ORDERS = {**_ORDERS, "/": 1, "\\": 1}
_RING_ORDERS = {**_ORDERS, **{a + b: 1 for a, b in product("-/\\", repeat=2) if a + b != "--"}}
_SIGNS = {0: "", 1: "+1", -1: "-1"}
_BASE = len(INDEX_ALPHABET)
_UNLIMITED = 1_000_000


class AddAtom(NamedTuple):
    """`capacity` is the bonds that the decoder allows; `valences` are those the atom may have."""

    element: str
    charge: int
    hydrogens: int | None
    order: int
    capacity: int
    valences: tuple[int, ...]


class Link(NamedTuple):
    """A branch or a ring, with the digits of its length that are still to be read."""

    ring: bool
    order: int
    digits: int
    value: int = 0


class Move(NamedTuple):
    """A symbol's meaning, and its value where it serves as a digit."""

    action: AddAtom | Link
    digit: int | None


class Scope(NamedTuple):
    """The main chain or a branch: its last atom, the bonds it may add, and its symbols left."""

    atom: int
    bonds: int
    symbols: int


class SelfiesState(NamedTuple):
    """A reading of the text so far. `exact` atoms have no implicit hydrogens to fill them."""

    budget: Budget
    free: tuple[int, ...] = ()
    exact: tuple[int, ...] = ()
    bonds: tuple[tuple[int, int, int], ...] = ()
    scopes: tuple[Scope, ...] = ()
    link: Link | None = None
    branch_order: int = 0

    @property
    def complete(self) -> bool:
        pending = self.link or self.branch_order or any(self.free[atom] for atom in self.exact)
        return self.budget.spent and not pending

    @staticmethod
    def symbols(elements: tuple[str, ...]) -> dict[str, Move]:
        actions: dict[str, AddAtom | Link] = {}
        for element in dict.fromkeys((*elements, "H", "C", "N", "O", "S", "P")):
            actions |= _atom_symbols(element)
        for digits in (1, 2):
            actions |= {f"[{b}Branch{digits}]": Link(False, n, digits) for b, n in _ORDERS.items()}
            actions |= {
                f"[{b}Ring{digits}]": Link(True, n, digits) for b, n in _RING_ORDERS.items()
            }
        values = {symbol: value for value, symbol in enumerate(INDEX_ALPHABET)}
        return {symbol: Move(action, values.get(symbol)) for symbol, action in actions.items()}

    def after(self, move: Move) -> Iterator["SelfiesState"]:
        """The states that the move leads to, and from which the formula can be reached."""
        action, digit = move
        if self.link:
            states = self._read_digit(self.link, digit) if digit is not None else iter(())
        elif self.scopes and not self.scopes[-1].bonds:
            # A saturated branch swallows its other symbols. A saturated main chain is the end.
            padding = digit is not None and len(self.scopes) > 1 and not self.complete
            states = iter([self._replace(scopes=_close(_count(self.scopes)))] if padding else [])
        elif isinstance(action, AddAtom):
            states = self._add_atom(action)
        else:
            states = self._start_link(action)
        return (state for state in states if state._viable())

    def _add_atom(self, move: AddAtom) -> Iterator["SelfiesState"]:
        new, free, bonds = len(self.free), list(self.free), self.bonds
        order = move.order if new else 0
        if new:
            parent, allowed, _ = self.scopes[-1]
            if order > min(allowed, free[parent]) or self.branch_order not in (0, order):
                return
            free[parent] -= order
            bonds = (*bonds, (parent, new, order))
        elif move.order > 1:
            return
        *outer, scope = _count(self.scopes or (Scope(0, 0, _UNLIMITED),))
        scopes = _close((*outer, Scope(new, move.capacity - order, scope.symbols)))
        readings = [(valence, move.hydrogens or 0) for valence in move.valences]
        if move.element == "P" and move.hydrogens is None:  # A phosphonate's hydrogen is implicit.
            readings.append((move.valences[-1], 1))
        for valence, hydrogens in readings:
            budget = take(self.budget, move.element, move.charge, valence)
            left = valence - hydrogens - order
            if budget and left >= 0:
                exact = move.hydrogens is not None or valence != move.valences[0]
                yield SelfiesState(
                    budget._replace(spare=budget.spare - 2 * (move.order - 1)),
                    (*free, left),
                    (*self.exact, new) if exact and left else self.exact,
                    bonds,
                    scopes,
                )

    def _start_link(self, link: Link) -> Iterator["SelfiesState"]:
        if self.scopes and not self.branch_order:
            atom, allowed, _ = self.scopes[-1]
            if link.order <= min(allowed - (not link.ring), self.free[atom]):
                yield self._replace(scopes=_count(self.scopes), link=link)

    def _read_digit(self, link: Link, digit: int) -> Iterator["SelfiesState"]:
        value = link.value * _BASE + digit
        *outer, (atom, allowed, symbols) = scopes = _count(self.scopes)
        if link.digits > 1:
            if digit:  # A length that fits in one digit is written with one.
                yield self._replace(scopes=scopes, link=Link(link.ring, link.order, 1, value))
            return
        scopes = (*outer, Scope(atom, allowed - link.order, symbols))
        if not link.ring:
            if value < 4 * (sum(count for _, count in self.budget.atoms) + self.budget.spare + 2):
                scopes = (*scopes, Scope(atom, link.order, value + 1))
                yield self._replace(scopes=scopes, link=None, branch_order=link.order)
        elif (target := atom - value - 1) >= 0 and link.order <= self._room(target, atom):
            free = list(self.free)
            free[target] -= link.order
            free[atom] -= link.order
            yield SelfiesState(
                self.budget._replace(spare=self.budget.spare - 2 * link.order),
                tuple(free),
                self.exact,
                (*self.bonds, (target, atom, link.order)),
                _close(scopes),
            )

    def _room(self, earlier: int, atom: int) -> int:
        """How much more bonding two atoms can have."""
        if not self.free[earlier]:
            return 0
        made = sum(order for first, last, order in self.bonds if last == atom and first == earlier)
        return min(self.free[earlier], 3 - made)

    def _viable(self) -> bool:
        if self.link:
            # A longer branch never leaves fewer ways to finish, nor does it cost any bonds.
            states = (each for digit in range(_BASE) for each in self._read_digit(self.link, digit))
            return any(state._viable() for state in states)
        if self.branch_order:
            return any(any(self.after(move)) for move in self._first_atoms())
        return any(self._counts_allow(*option) for option in stocks(self.budget))

    def _first_atoms(self) -> Iterator[Move]:
        """Enough of the atoms that could open this branch to tell whether any can."""
        for element, charge in product((*dict(self.budget.atoms), "H"), _SIGNS):
            if valences := BONDS.get((element, charge)):
                atom = AddAtom(element, charge, None, self.branch_order, valences[-1], valences)
                yield Move(atom, None)

    def _reachable(self) -> Iterator[Scope]:
        """The scopes that the text can get back to, with the bonds and symbols then left."""
        inner_symbols = 0
        for atom, bonds, symbols in reversed(self.scopes):
            if symbols > inner_symbols:
                # No symbol fits a full atom that the decoder takes to have room, so none follows.
                if bonds and not self.free[atom]:
                    return
                yield Scope(atom, min(bonds, self.free[atom]), symbols - inner_symbols)
                inner_symbols = symbols

    def _counts_allow(self, stock: Stock, unsaturation: int) -> bool:
        """Necessary conditions: a ring bond runs from a live or a new atom to an earlier one."""
        reachable = list(self._reachable())
        live = {atom: bonds for atom, bonds, _ in reachable}
        # Each neighbour but the last takes a branch of three symbols. Other bonds are unsaturation.
        # They are not summed over atoms, since one ring bond can serve two.
        cramped = [n - (symbols + 2) // 3 for atom, n, symbols in reachable if atom in self.exact]
        atoms, linking, ports = sum(stock), sum(stock[1:]), sum(live.values())
        unfilled = sum(self.free[atom] - live.get(atom, 0) for atom in self.exact)
        # The bonds that live and new atoms have left once each new atom is attached.
        active = ports + stock[1] * 2 + stock[2] * 3 + stock[3] * 4 + stock[0] - 2 * atoms
        if (atoms and not ports) or not max([unfilled, *cramped]) <= unsaturation <= active:
            return False
        if linking or not unsaturation:
            return 2 * unsaturation <= active + sum(self.free) - ports
        reach = (
            min(bonds, sum(self._room(earlier, atom) for earlier in range(atom)))
            for atom, bonds in live.items()
        )
        return unsaturation <= sum(reach) and 2 * unsaturation <= sum(self.free) - atoms


def _count(scopes: tuple[Scope, ...]) -> tuple[Scope, ...]:
    return tuple(Scope(atom, bonds, symbols - 1) for atom, bonds, symbols in scopes)


def _close(scopes: tuple[Scope, ...]) -> tuple[Scope, ...]:
    while scopes[-1].symbols <= 0:
        scopes = scopes[:-1]
    return scopes


def _atom_symbols(element: str) -> Iterator[tuple[str, AddAtom]]:
    capacities = selfies.get_semantic_constraints()
    for charge, hydrogens in product(_SIGNS, (None, 0, 1, 2, 3)):
        valences = BONDS.get((element, charge), ())[: 1 if hydrogens and element != "P" else None]
        bare = element in ORGANIC_SUBSET and not charge
        if not valences or (hydrogens is None and not bare) or (hydrogens or 0) >= valences[0]:
            continue
        capacity = capacities.get(element + _SIGNS[charge], capacities["?"]) - (hydrogens or 0)
        chiral = hydrogens is not None and valences[-1] - hydrogens >= 3
        for mark in ("", "@", "@@") if chiral else ("",):
            count = f"H{hydrogens}" if hydrogens or (hydrogens == 0 and bare and not mark) else ""
            for bond, order in _ATOM_ORDERS.items():
                text = f"[{bond}{element}{mark}{count}{_SIGNS[charge]}]"
                yield text, AddAtom(element, charge, hydrogens, order, capacity, valences)
