"""Whether a half-written SMILES can be finished with exactly the atoms and unsaturation left."""

from collections.abc import Iterator

from molglot.chem.grammar.budget import Stock
from molglot.chem.grammar.frontier import (
    Atom,
    Fill,
    Frontier,
    Moved,
    Pi,
    attach,
    close_branch,
    close_ring,
    open_ring,
)

#: Counting is nearly exact while more linking atoms than this are left. Below it, we search.
_SEARCHED_ATOMS = 3
_SEARCH_STEPS = 300


def can_finish(frontier: Frontier, stock: Stock, unsaturation: int, at_atom: bool) -> bool:
    """False only if there is no way to finish. Ring labels can follow only `at_atom`."""
    return _search(frontier, stock, unsaturation, at_atom, [_SEARCH_STEPS])


def _search(frontier: Frontier, stock: Stock, left: int, at_atom: bool, steps: list[int]) -> bool:
    key = frontier, stock, left, at_atom
    known = _known.get(key)
    if known is None:
        steps[0] -= 1
        if steps[0] < 0:
            return True
        known = any(_ways(frontier, stock, left, at_atom, steps))
        if len(_known) >= _MAX_KNOWN:
            _known.clear()
        _known[key] = known
    return known


def _ways(
    frontier: Frontier, stock: Stock, left: int, at_atom: bool, steps: list[int]
) -> Iterator[bool]:
    if at_atom:
        yield _search(frontier, stock, left, False, steps)
        for moved in _ring_moves(frontier, left, sum(stock[1:])):
            yield moved is not None and _search(moved[0], stock, left - moved[1], True, steps)
    elif not any(stock):
        yield left == 0 and all(_ends_well(atom) for atom in frontier)
    elif _counts_allow(frontier, stock, left):
        yield sum(stock[1:]) > _SEARCHED_ATOMS
        for valence in (4, 3, 2, 1):
            if stock[valence - 1]:
                rest = tuple(n - (size == valence) for size, n in enumerate(stock, 1))
                for order in (1, 2, 3):
                    moved = attach(frontier, _NEW_ATOMS[valence], order, frontier[-1].free > 0)
                    yield moved is not None and _search(
                        moved[0], rest, left - moved[1], True, steps
                    )
        back = close_branch(tuple(map(_with_hydrogens, frontier)))
        yield back is not None and _search(frontier[: len(back)], stock, left, False, steps)


def _ring_moves(frontier: Frontier, left: int, linking_atoms: int) -> Iterator[Moved]:
    for place, atom in enumerate(frontier[:-1]):
        for ring, written in enumerate(atom.open_rings):
            for order in (written,) if written else (1, 2):
                yield close_ring(frontier, place, ring, order)
    if left > 0 and linking_atoms > 1:
        yield open_ring(frontier, 0)


def _with_hydrogens(atom: Atom) -> Atom:
    return atom._replace(free=0) if atom.live and atom.fill is Fill.WRITTEN_ATOMS else atom


def _ends_well(atom: Atom) -> bool:
    return not atom.in_ring and _with_hydrogens(atom).settled


def _counts_allow(frontier: Frontier, stock: Stock, left: int) -> bool:
    """Necessary conditions on the bonds between the atoms that are written and those to come."""
    atoms, linking = sum(stock), sum(stock[1:])
    rings = owed = needed = roots = doubled = must_double = 0
    ports: list[int] = []
    needs_port = False
    for free, fill, pi, in_ring, written, live, _ in frontier:
        owes = pi is Pi.OWED
        # A ring whose order is not yet written can close as a double bond.
        open_rings, unwritten = len(written), 0 if pi is Pi.NONE else written.count(0)
        if (in_ring and not rings) or open_rings > linking:
            return False
        if owes and not (unwritten or (live and free)):
            return False
        if fill and not live:
            if free > (0 if owes else unwritten):
                return False
            must_double += free
        rings += sum(written) + written.count(0)
        owed += owes
        needs_port = bool(needs_port or in_ring or open_rings)
        if live and free:
            needs_port = False
            ports.append(free if pi is Pi.ANY else 1)
            ports += [1] * (free - ports[-1])
            needed += free * (fill is Fill.HEAVY_ATOMS)
            roots += not unwritten and (owes or fill is Fill.HEAVY_ATOMS)
        elif pi is Pi.ANY:
            doubled += min(free, unwritten)
    if left < must_double or needs_port or not ports or roots > atoms or (owed and not linking):
        return False
    if frontier[-1].open_rings and len(frontier[-1].open_rings) >= linking:
        return False
    # New bonds join an old atom to a new one (`outer` of them), or two new ones.
    bonds = atoms + left
    valence = stock[0] + 2 * stock[1] + 3 * stock[2] + 4 * stock[3] - rings - owed
    inner_at_most = stock[0] + 3 * linking * (linking - 1) // 2 if linking else 0
    outer_at_least = max(1, needed, 2 * bonds - valence, bonds - inner_at_most)
    widest = sorted(ports, reverse=True)[:linking]
    outer_at_most = min(sum(ports), atoms + sum(widest) - len(widest)) + doubled
    return outer_at_least <= min(outer_at_most, bonds)


_NEW_ATOMS = {valence: Atom(valence) for valence in (1, 2, 3, 4)}
_MAX_KNOWN = 200_000
_known: dict[tuple[Frontier, Stock, int, bool], bool] = {}
