"""Other molecules that are spelled almost the same, as hard negatives for the invariance loss."""

import random
import re

from molglot.chem.parsing import try_parse

_ATTEMPTS = 12
# Changes to the text keep the source's style of spelling, which a graph edit would lose.
_CHANGES = [
    (re.compile(pattern), replacements)
    for pattern, replacements in (
        (r"@@", ("@",)),
        (r"(?<!@)@(?!@)", ("@@",)),
        (r"(?<=\[)C@@?H(?=\])", ("CH",)),
        (r"/", ("\\",)),
        (r"\\", ("/",)),
        (r"(?<!\[)C(?![l@H\]])", ("CC", "", "N", "O", "C(C)", "C(O)", "C(=O)")),
        (r"(?<![\[=])O(?![-+H\]])", ("[O-]", "N", "OC", "S")),
        (r"\[O-\]", ("O",)),
        (r"(?<!\[)N(?![-+Ha@\]])", ("[NH3+]", "[NH2+]", "O", "N(C)")),
        (r"\((?:=?O|C|N|OC|F|Cl|Br)\)", ("",)),
        (r"(?<=C)(?=CC)", ("=",)),
        (r"=", ("",)),
    )
]
_MOVABLE = re.compile(r"\((?:=?O|C|N|OC|F|Cl|Br|\[O-\])\)|(?<=CC)(?:/C=C[/\\]|C=C|C)(?=C)")
_PLACES = re.compile(r"(?<=[Cc])(?=[=Cc])")
_BRACKETED_CARBON = re.compile(r"\[CH\]")


def near_miss(smiles: str, generator: random.Random) -> str | None:
    """A valid SMILES one small change away. It can, rarely, be the same molecule."""
    for _ in range(_ATTEMPTS):
        changed = (
            _moved(smiles, generator) if generator.random() < 0.35 else _replaced(smiles, generator)
        )
        if changed != smiles and try_parse(changed):
            return changed
    return None


def _replaced(smiles: str, generator: random.Random) -> str:
    pattern, replacements = generator.choice(_CHANGES)
    if not (sites := list(pattern.finditer(smiles))):
        return smiles
    site = generator.choice(sites)
    return _BRACKETED_CARBON.sub(
        "C", smiles[: site.start()] + generator.choice(replacements) + smiles[site.end() :]
    )


def _moved(smiles: str, generator: random.Random) -> str:
    """A positional isomer: a small branch or a link of a chain goes elsewhere."""
    if not (groups := list(_MOVABLE.finditer(smiles))):
        return smiles
    group = generator.choice(groups)
    rest = smiles[: group.start()] + smiles[group.end() :]
    if not (places := [place.start() for place in _PLACES.finditer(rest)]):
        return smiles
    place = generator.choice(places)
    return rest[:place] + group[0] + rest[place:]
