"""A molecule's text one character at a time, so that any tokenizer's pieces can be checked."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Protocol

from molglot.chem.formula import Formula
from molglot.chem.grammar.budget import budgets
from molglot.chem.grammar.selfies import SelfiesState
from molglot.chem.grammar.smiles import SmilesState

_GRAMMARS: dict[str, type[SmilesState | SelfiesState]] = {
    "smiles": SmilesState,
    "selfies": SelfiesState,
}
#: Many fused aromatic rings have too many Kekulé structures to follow them all.
_MAX_READINGS = 64


class _State(Hashable, Protocol):
    @property
    def complete(self) -> bool: ...

    def after(self, move: Any) -> Iterator["_State"]: ...


@dataclass(eq=False)
class _Symbols:
    """A trie of symbols: the moves that end at this node, and those that end further on."""

    children: dict[str, "_Symbols"] = field(default_factory=dict)
    here: list[Hashable] = field(default_factory=list)
    below: dict[Hashable, None] = field(default_factory=dict)


class Prefix:
    """Text that can still become a molecule of the formula, with every way to read it so far."""

    def __init__(self, root: _Symbols, readings: Iterable[tuple[_State, _Symbols]]) -> None:
        self._root = root
        self._readings = list(dict.fromkeys(readings))[:_MAX_READINGS]
        self._next: dict[str, Prefix | None] = {}

    @property
    def complete(self) -> bool:
        return any(node is self._root and state.complete for state, node in self._readings)

    @property
    def characters(self) -> set[str]:
        """The characters worth trying next."""
        return {character for _, node in self._readings for character in node.children}

    def then(self, character: str) -> "Prefix | None":
        """The longer prefix, or None if no molecule of the formula is written that way."""
        if character not in self._next:
            readings = list(self._advance(character))
            self._next[character] = Prefix(self._root, readings) if readings else None
        return self._next[character]

    def _advance(self, character: str) -> Iterator[tuple[_State, _Symbols]]:
        for state, parent in self._readings:
            if node := parent.children.get(character):
                for move in node.here:
                    yield from ((after, self._root) for after in _after(state, move))
                if any(_after(state, move) for move in node.below):
                    yield state, node


def empty_prefix(formula: Formula, notation: str) -> Prefix | None:
    """Where writing starts. None if the grammar can write no molecule of this formula."""
    grammar = _GRAMMARS[notation]
    starts = budgets(formula)
    if not starts:
        return None
    root = _symbols(notation, tuple(element for element, _ in starts[0].atoms))
    prefix = Prefix(root, ((grammar(budget), root) for budget in starts))
    return prefix if any(prefix.then(character) for character in prefix.characters) else None


@lru_cache(maxsize=16_384, typed=True)
def _after(state: _State, move: Hashable) -> tuple[_State, ...]:
    return tuple(state.after(move))


@lru_cache(maxsize=64)
def _symbols(notation: str, elements: tuple[str, ...]) -> _Symbols:
    root = _Symbols()
    for text, move in _GRAMMARS[notation].symbols(elements).items():
        node = root
        for character in text:
            node.below[move] = None
            node = node.children.get(character) or node.children.setdefault(character, _Symbols())
        node.here.append(move)
    return root
