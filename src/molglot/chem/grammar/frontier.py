"""The atoms of a half-written SMILES that can still gain bonds, and the moves that change them.

A frontier runs from the first atom to the newest, the tip. Each move returns the new frontier
with the rings and pi bonds that it spends, or None if the move breaks a valence.
"""

from enum import IntEnum
from typing import NamedTuple


class Fill(IntEnum):
    """What takes up the bonds that an atom has left."""

    IMPLICIT_HYDROGENS = 0
    WRITTEN_ATOMS = 1
    HEAVY_ATOMS = 2


class Pi(IntEnum):
    """An aromatic atom has at most one double bond, which is paid for when the atom is written."""

    ANY = 0
    OWED = 1
    NONE = 2


class InRing(IntEnum):
    """What a ring has yet to pass through: an aromatic atom, or the bond that leads to it."""

    NOTHING = 0
    ATOM = 1
    BOND = 2


class Atom(NamedTuple):
    free: int
    fill: Fill = Fill.IMPLICIT_HYDROGENS
    pi: Pi = Pi.ANY
    in_ring: InRing = InRing.NOTHING
    #: The order written at each open ring label, or 0 where the closing label may choose it.
    open_rings: tuple[int, ...] = ()
    #: Whether more atoms can attach here: true of the tip, and of the roots of open branches.
    live: bool = True
    beside_tip: bool = False

    @property
    def settled(self) -> bool:
        """Whether the atom is sound if it gains no more bonds."""
        return not (self.open_rings or self.pi is Pi.OWED or (self.fill and self.free))


Frontier = tuple[Atom, ...]
Moved = tuple[Frontier, int] | None


def attach(frontier: Frontier, atom: Atom, order: int, branch: bool) -> Moved:
    """Bond a new atom to the tip, which stays live if the new atom opens a branch."""
    if not frontier:
        return (atom,), 0
    bonded = _bond(frontier[-1], atom, order)
    if bonded is None:
        return None
    parent, atom, cost = bonded
    if not branch and not parent.open_rings and not parent.settled:
        return None
    kept = []
    inherited = False
    for old in (*frontier[:-1], parent):
        is_parent = old is parent
        live = branch if is_parent else old.live
        needs_ring = inherited or bool(old.in_ring)
        # A finished atom leaves, and its need for a ring passes down the chain.
        inherited = needs_ring and not (live or old.open_rings)
        if live or old.open_rings:
            in_ring = InRing.BOND if needs_ring else InRing.NOTHING
            kept.append(Atom(old.free, old.fill, old.pi, in_ring, old.open_rings, live, is_parent))
    return (*kept, atom._replace(in_ring=InRing.BOND) if inherited else atom), cost


def open_ring(frontier: Frontier, written: int) -> Moved:
    order = written or 1
    tip = _spend(frontier[-1], order)
    if tip is None or (order > 1 and tip.pi is not Pi.ANY):
        return None
    cost = order - (tip.pi is not frontier[-1].pi)
    in_ring = InRing.NOTHING if tip.in_ring is InRing.ATOM else tip.in_ring
    tip = tip._replace(open_rings=(*tip.open_rings, written), in_ring=in_ring)
    return (*frontier[:-1], tip), cost


def close_ring(frontier: Frontier, place: int, ring: int, order: int) -> Moved:
    """Bond the tip to the atom at `place`. `ring` is an index into that atom's open rings."""
    opener, tip = frontier[place], frontier[-1]
    written = opener.open_rings[ring]
    if opener.beside_tip or place == len(frontier) - 1 or written not in (0, order):
        return None
    if order == (written or 1):
        closer = _spend(tip, order)
        cost = -1 if closer and closer.pi is not tip.pi else 0
    elif bonded := _bond(opener._replace(free=opener.free + 1), tip, order):
        opener, closer, cost = bonded
    else:
        return None
    others = opener.open_rings[:ring] + opener.open_rings[ring + 1 :]
    opener = opener._replace(open_rings=others, beside_tip=True)
    if closer is None or not (opener.live or opener.open_rings or opener.settled):
        return None
    inside = (
        atom._replace(in_ring=InRing.NOTHING) if atom.in_ring else atom
        for atom in (*frontier[place + 1 : -1], closer)
    )
    return (*frontier[:place], opener, *inside), cost


def close_branch(frontier: Frontier) -> Frontier | None:
    """Go back to the branch's root. A ring that was opened in the branch must be closed by now."""
    for place in range(len(frontier) - 1, 0, -1):
        if frontier[place].in_ring or not frontier[place].settled:
            break
        if frontier[place - 1].live:
            return frontier[:place]
    return None


def _bond(first: Atom, second: Atom, order: int) -> tuple[Atom, Atom, int] | None:
    one, other = _spend(first, order), _spend(second, order)
    if one is None or other is None:
        return None
    return one, other, order - 1 - (one.pi is not first.pi) - (other.pi is not second.pi)


def _spend(atom: Atom, order: int) -> Atom | None:
    free, pi = atom.free - order, atom.pi
    if order > 1 and pi is not Pi.ANY:
        if order > 2 or pi is Pi.NONE:
            return None
        free, pi = free + 1, Pi.NONE
    return Atom(free, atom.fill, pi, *atom[3:]) if free >= 0 else None
