"""Reading what a model's reasoning says of the formula and its double-bond equivalents."""

import re
import unicodedata

from molglot.chem.formula import Formula, parse_formula
from molglot.records import Completion

_OPENING = re.compile(r"<\s*think(?:ing)?\s*>", re.IGNORECASE)
_CLOSING = re.compile(r"<\s*/\s*think(?:ing)?\s*>", re.IGNORECASE)
_MARKUP = re.compile(r"</?sub>|\\(?:text|textbf|mathrm|mathbf|ce|boxed)\b|\\[()\[\]]|\*\*|[_{}$`]")
_DBE_NAME = (
    r"(?:\b(?:R?DBEs?|IHD|DoU)\b|double[- ]bond equivalents?|degrees? of unsaturation"
    r"|index of hydrogen deficiency)"
)
# To the end of the line, and over the lines that carry on its sum or give its value.
_DBE_STATEMENT = re.compile(
    rf"{_DBE_NAME}(?=(.{{0,400}}(?:\n\s*(?:=.*|[0-9.]*[0-9] *$))*))", re.IGNORECASE | re.MULTILINE
)
# A number that is no operand, and no atom count such as `C = 9`.
_RESULT = re.compile(
    r"(?:^\)?|:|(?<![ (,][CHNOX])(?<![ (,][CHNOX] )[=≈]|\b(?:is|of|equals|be)\b)\s*"
    r"(-?[0-9]{1,3}(?:\.[0-9]+)?)(?![\w(]|\.[0-9]| *[-+/*×] *(?:[0-9(\\]|[A-Z]\b))"
)
_COUNTED_FIRST = re.compile(rf"(?<![\w.])([0-9]{{1,3}}(?:\.[05])?) {_DBE_NAME}", re.IGNORECASE)
_FORMULA_WORD = re.compile(r"formula", re.IGNORECASE)
_FORMULA_LIKE = re.compile(r"(:\s*)?\b((?:[A-Z][a-z]?[0-9]{0,4}){2,12})\b")


def reasoning_of(completion: Completion) -> str:
    """The finished `<think>` block or, failing that, the reasoning that an API gives apart."""
    *thoughts, _ = _CLOSING.split(completion.text)
    # A chat template may have put the opening tag in the prompt.
    written = _OPENING.split(thoughts[0], maxsplit=1)[-1].strip() if thoughts else ""
    return written or (completion.reasoning or "").strip()


def stated_dbe(reasoning: str) -> float | None:
    """The first value given: later ones tend to be those of fragments."""
    text = _plain(reasoning)
    for statement in _DBE_STATEMENT.finditer(text):
        if result := _RESULT.search(statement[1]):
            return float(result[1])
    counted = _COUNTED_FIRST.search(text)
    return float(counted[1]) if counted else None


def stated_formula(reasoning: str) -> Formula | None:
    """The first formula after the word "formula" or, where there is none, the first of all."""
    text = _plain(reasoning)
    for part in (_FORMULA_WORD.split(text, maxsplit=1)[-1], text):
        for labelled, word in _FORMULA_LIKE.findall(part):
            # Without digits or a colon before it, "NO" or "CID" is more likely a word.
            if (labelled or not word.isalpha()) and (formula := parse_formula(word)):
                return formula
    return None


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    return _MARKUP.sub("", text)
