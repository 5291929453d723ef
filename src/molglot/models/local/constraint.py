"""Decoding that keeps to a formula: tokens that cannot lead to such a molecule are masked."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import Any, NamedTuple

import torch
from transformers import LogitsProcessor

from molglot.chem.formula import Formula, formula_of, parse_formula, same_atoms
from molglot.chem.grammar.prefix import Prefix, empty_prefix
from molglot.chem.notation import to_smiles
from molglot.chem.parsing import canonical, try_parse
from molglot.records import Request
from molglot.tasks.ms_answers import read_answer

log = logging.getLogger(__name__)

_THINK, _THINK_END, _ANSWER, _ANSWER_END = "<think>", "</think>", "<answer>", "</answer>"
_SPACES = " \n"
_MAX_SPACES = 3
#: Finite, so that sampling has a token to draw, and low, so that any other beam wins.
_DEAD_END_SCORE = -1e4
#: Tokens that reasoning must leave for the closing tags, and for each atom, ring or pi bond.
_TAG_TOKENS = 40
_ATOM_TOKENS = {"smiles": 4, "selfies": 8}
_TRIES_A_BEAM = 40
_BYTE = re.compile(r"<0x[0-9A-F]{2}>")


class _Part(Enum):
    OPENING = auto()
    REASONING = auto()
    AFTER_REASONING = auto()
    MOLECULE = auto()
    CLOSING = auto()


class _Cursor(NamedTuple):
    """A place in `<think>...</think> <answer>MOLECULE</answer>`, where both tags are optional.

    `pending` is the white space, or the start of a tag, that was last written.
    """

    part: _Part
    molecule: Prefix
    pending: str = ""
    tagged: bool = False

    @property
    def complete(self) -> bool:
        if self.tagged:
            return self.pending == _ANSWER_END
        return self.part is _Part.MOLECULE and self.molecule.complete

    def after(self, text: str) -> "_Cursor | None":
        cursor: _Cursor | None = self
        for character in text:
            cursor = cursor and cursor.then(character)
        return cursor

    def then(self, character: str) -> "_Cursor | None":
        part, molecule, pending, tagged = self
        text = pending + character
        if part is _Part.REASONING:
            if text == _THINK_END:
                return _Cursor(_Part.AFTER_REASONING, molecule)
            begun = text if _THINK_END.startswith(text) else "<" * (character == "<")
            return _Cursor(part, molecule, begun)
        if part is _Part.CLOSING or (part is _Part.MOLECULE and character == "<"):
            closes = tagged and molecule.complete and _ANSWER_END.startswith(text)
            return _Cursor(_Part.CLOSING, molecule, text, tagged) if closes else None
        if part is not _Part.MOLECULE:
            if not text.strip(_SPACES):
                return _Cursor(part, molecule, text, tagged) if len(text) <= _MAX_SPACES else None
            if (tag := text.lstrip(_SPACES)).startswith("<"):
                return None if tagged else self._in_tag(tag)
        longer = molecule.then(character)
        return _Cursor(_Part.MOLECULE, longer, "", tagged) if longer else None

    def _in_tag(self, text: str) -> "_Cursor | None":
        if text == _ANSWER:
            return _Cursor(_Part.AFTER_REASONING, self.molecule, tagged=True)
        may_think = self.part is _Part.OPENING
        if may_think and text == _THINK:
            return _Cursor(_Part.REASONING, self.molecule)
        begun = _ANSWER.startswith(text) or (may_think and _THINK.startswith(text))
        return self._replace(pending=text) if begun else None


class _Row(NamedTuple):
    """A sequence's place in the batch, its cursor until it ends, and the sum of its scores."""

    place: int
    cursor: _Cursor | None
    score: float


class _Vocabulary:
    """Each token's text, and a trie of them. Special tokens have none."""

    def __init__(self, tokenizer: Any) -> None:
        backend = tokenizer.backend_tokenizer
        # After another token, since a decoder drops the space that starts a text.
        anchor = backend.encode("C", add_special_tokens=False).ids
        start = len(backend.decode(anchor))
        pairs = [[*anchor, token] for token in range(len(tokenizer))]
        self.texts: dict[int, str] = {
            token: text[start:]
            for token, text in enumerate(backend.decode_batch(pairs))
            if text[start:]
        }
        self.tag_enders = [token for token, text in self.texts.items() if ">" in text]
        # A fallback byte is decoded with the bytes beside it, so a piece of its own is safer.
        fallback = {t for t in self.texts if _BYTE.fullmatch(backend.id_to_token(t))}
        pieces = {text for token, text in self.texts.items() if token not in fallback}
        self.spellings = {
            token: text
            for token, text in self.texts.items()
            if text.isascii() and not (token in fallback and text in pieces)
        }
        self._tokens: dict[str, list[int]] = defaultdict(list)
        self._following: dict[str, set[str]] = defaultdict(set)
        for token, text in self.spellings.items():
            self._tokens[text].append(token)
            for length, character in enumerate(text):
                self._following[text[:length]].add(character)

    def continuing(self, cursor: _Cursor, written: str = "") -> Iterator[int]:
        """The tokens that start with `written`, which led to `cursor`, and can go on from it."""
        yield from self._tokens.get(written, ())
        if following := self._following.get(written):
            if cursor.part in (_Part.MOLECULE, _Part.AFTER_REASONING) and not cursor.pending:
                following = following & {*cursor.molecule.characters, *_SPACES, "<"}
            for character in following:
                if after := cursor.then(character):
                    yield from self.continuing(after, written + character)

    def starts_of(self, text: str) -> list[int]:
        starts = (text[:length] for length in range(1, len(text) + 1))
        return [token for start in starts for token in self._tokens.get(start, ())]


class FormulaConstraint(LogitsProcessor):
    """For one call of `generate`. A request with no formula is left free.

    The scores that remain are not renormalised, so beams rank by the model's own likelihood.
    `beams` is the width of a search, 1 if greedy: it saves time, and must be None in sampling.
    """

    def __init__(
        self,
        tokenizer: Any,
        requests: Sequence[Request],
        prompt_length: int,
        eos_token_ids: Sequence[int],
        max_new_tokens: int,
        beams: int | None = None,
    ) -> None:
        self._tokenizer = tokenizer
        self._vocabulary = _vocabulary(tokenizer)
        self._prompt_length = prompt_length
        self._ends = list(eos_token_ids)
        # BART must open its answer with this token.
        self._openers = list({tokenizer.bos_token_id} - {None, *self._ends})
        self._starts: list[Prefix | None] = []
        self._reasoning_limits: list[int] = []
        for request in requests:
            formula = parse_formula(request.formula or "")
            self._starts.append(_start(formula, request.notation) if formula else None)
            reserved = _answer_tokens(formula, request.notation) if formula else 0
            self._reasoning_limits.append(max_new_tokens - reserved)
        self._beams = beams
        self._rows: dict[tuple[int, ...], _Row] = {}
        self._scores = torch.empty(0)

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        size = len(input_ids) // len(self._starts)
        written = input_ids[:, self._prompt_length :].tolist()
        offered = scores.cpu()
        allowed = torch.ones(scores.shape, dtype=torch.bool)
        known: dict[tuple[int, ...], _Row] = {}
        for request, start in enumerate(self._starts):
            if start is None:
                continue
            # Beams change places, so a row is known by its tokens.
            keys = [(request, *tokens) for tokens in written[request * size :][:size]]
            rows = {
                key: self._advanced(key, index)
                if written[0]
                else _Row(index, self._opened(start, input_ids[index]), 0.0)
                for index, key in enumerate(keys, request * size)
            }
            late = len(written[0]) >= self._reasoning_limits[request]
            self._restrict(list(rows.values()), offered, allowed, late)
            allowed[request * size :][:size] = allowed[[rows[key].place for key in keys]]
            known |= rows
        if not written[0]:
            allowed[:, self._openers] = True
        masked = offered.masked_fill(~allowed, -torch.inf)
        masked[masked.isneginf().all(dim=1), self._ends[0]] = _DEAD_END_SCORE
        self._rows, self._scores = known, masked
        return masked.to(scores.device, copy=True)

    def _restrict(
        self, rows: list[_Row], scores: torch.Tensor, allowed: torch.Tensor, late: bool
    ) -> None:
        """Fill in `allowed` for the distinct rows of one request."""
        allowed[[row.place for row in rows]] = False
        live = [(row, row.cursor) for row in rows if row.cursor]
        if live and (best := self._best_continuations(live, scores)):
            allowed[tuple(zip(*best, strict=True))] = True
            return
        for row, cursor in live:
            allowed[row.place] = self._mask(cursor, late, scores.shape[1])

    def _best_continuations(
        self, live: list[tuple[_Row, _Cursor]], scores: torch.Tensor
    ) -> list[tuple[int, int]] | None:
        """All the rows and tokens that a search can choose, if a short look finds them.

        A search keeps only its likeliest continuations. Checking the others is most of the work.
        """
        if not self._beams or any(cursor.part is _Part.REASONING for _, cursor in live):
            return None
        totals = torch.stack([scores[row.place] + row.score for row, _ in live]).flatten()
        found, unfinished = [], 0
        for flat in totals.topk(min(len(totals), _TRIES_A_BEAM * self._beams)).indices.tolist():
            (row, cursor), token = live[flat // scores.shape[1]], flat % scores.shape[1]
            text = self._vocabulary.spellings.get(token)
            if cursor.complete if token in self._ends else text and cursor.after(text):
                found.append((row.place, token))
                unfinished += token not in self._ends
                if unfinished == self._beams:
                    return found
        return None

    def _opened(self, start: Prefix, prompt: torch.Tensor) -> _Cursor:
        """Some chat templates open the reasoning in the prompt."""
        ending = self._tokenizer.backend_tokenizer.decode(prompt[-len(_THINK) - 2 :].tolist())
        return _Cursor(
            _Part.REASONING if ending.rstrip().endswith(_THINK) else _Part.OPENING, start
        )

    def _advanced(self, key: tuple[int, ...], index: int) -> _Row:
        (parent, cursor, score), token = self._rows[key[:-1]], key[-1]
        score += self._scores[parent, token].item()
        if cursor is None or token in self._ends:
            return _Row(index, None, score)
        return _Row(index, cursor.after(self._vocabulary.texts.get(token, "")), score)

    def _mask(self, cursor: _Cursor, late: bool, size: int) -> torch.Tensor:
        vocabulary = self._vocabulary
        mask = torch.zeros(size, dtype=torch.bool)
        if cursor.part is not _Part.REASONING:
            mask[list(vocabulary.continuing(cursor))] = True
        elif late:
            mask[vocabulary.starts_of(_THINK_END.removeprefix(cursor.pending))] = True
        else:
            mask[: len(self._tokenizer)] = True
            mask[[t for t in vocabulary.tag_enders if not cursor.after(vocabulary.texts[t])]] = (
                False
            )
        mask[self._ends] = cursor.complete
        return mask


def keep_formula(outputs: Sequence[str], request: Request) -> tuple[str, ...]:
    """The outputs whose molecule has the request's formula, in order, and each molecule once."""
    formula = parse_formula(request.formula or "")
    kept: dict[str, str] = {}
    for output in outputs:
        for written in read_answer([output], request.notation).candidates[:1]:
            molecule = try_parse(to_smiles(written, request.notation))
            if molecule and same_atoms(formula, formula_of(molecule)):
                kept.setdefault(canonical(molecule), output)
    return tuple(kept.values())


def _start(formula: Formula, notation: str) -> Prefix | None:
    start = empty_prefix(formula, notation)
    if start is None:
        log.warning(
            "decoding.constrain can write no single molecule of formula %s. Its candidates are "
            "decoded freely, then filtered.",
            formula,
        )
    return start


def _answer_tokens(formula: Formula, notation: str) -> int:
    heavy = sum(count for element, count in formula.atoms if element != "H")
    return _TAG_TOKENS + _ATOM_TOKENS[notation] * (heavy + round(formula.dbe))


_vocabulary = lru_cache(maxsize=2)(_Vocabulary)
