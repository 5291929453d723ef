"""The phrases and number words that the writer chooses from and the reader accepts."""

import re
from collections.abc import Sequence

from rdkit import Chem

OPENINGS = (
    "The molecule is built around",
    "The structure is based on",
    "This compound is built on",
    "Start from",
    "Begin with",
    "To draw the molecule, start with",
)
FURTHER_OPENINGS = ("A separate component is built around", "Separately, draw")
BEARS = ("bears", "carries", "is substituted with")
CONTAINS = ("has", "contains")
JOINS = ("is joined", "is linked", "is connected", "is attached")
THROUGH = ("through", "via")

BOND_WORDS = {Chem.BondType.DOUBLE: "double", Chem.BondType.TRIPLE: "triple"}
ELEMENT_NAMES = {
    number: Chem.GetPeriodicTable().GetElementName(number).lower() for number in range(1, 119)
}

_CARDINALS = "no one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_VOWEL_SOUND = re.compile(r"(?!ur|eu)[aeiou]|N[-H(]|n-|(8\d*|11|18)[-,H]")


def cardinal(number: int) -> str:
    words = _CARDINALS.split()
    return words[number] if number < len(words) else str(number)


def read_cardinal(word: str) -> int:
    return int(word) if word.isdigit() else _CARDINALS.split().index(word)


def ordinal(number: int) -> str:
    words = _ORDINALS.split()
    if number <= len(words):
        return words[number - 1]
    suffixes = {} if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{suffixes.get(number % 10, 'th')}"


def read_ordinal(word: str) -> int:
    return int(word[:-2]) if word[0].isdigit() else _ORDINALS.split().index(word) + 1


def one_of(phrases: Sequence[str]) -> str:
    """A regular expression for any of the phrases."""
    return f"(?:{'|'.join(map(re.escape, phrases))})"


CARDINAL = rf"(?:\d+|{one_of(_CARDINALS.split())})"
ORDINAL = rf"(?:\d+(?:st|nd|rd|th)|{one_of(_ORDINALS.split())})"


def with_article(noun: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(noun) else 'a'} {noun}"


def plural(noun: str) -> str:
    return re.sub(r"\b(group|atom)\b", r"\1s", noun)


def capitalised(phrase: str) -> str:
    return phrase[0].upper() + phrase[1:]


def listing(phrases: Sequence[str], last: str = " and ") -> str:
    return phrases[0] if len(phrases) == 1 else ", ".join(phrases[:-1]) + last + phrases[-1]
