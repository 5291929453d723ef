"""Writing molecules as SMILES or SELFIES, and reading a model's answer back."""

import re
from collections.abc import Iterable

import selfies
from rdkit import Chem

from molglot.cache import cached_map
from molglot.chem.parsing import MAX_ATOMS, InvalidMolecule, parse, same_molecule, tidy, try_parse
from molglot.chem.rewrites import Spelling, heavy_atoms, write

NOTATIONS = ("smiles", "selfies")

_MAX_SYMBOLS = 4 * MAX_ATOMS
_SELFIES = re.compile(r"(?:\[[^\[\]]+\]|\.)+")

_encodings: dict[str, Spelling | None] = {}


def render(smiles: str, notation: str) -> str:
    return smiles if notation == "smiles" else to_selfies(smiles).text


def to_smiles(text: str, notation: str) -> str:
    """The SMILES that an answer spells, which may yet be invalid; empty if it is no SELFIES."""
    if notation == "smiles":
        return text.strip()
    symbols = tidy("".join(text.split()))
    if symbols.count("[") > _MAX_SYMBOLS or not _SELFIES.fullmatch(symbols):
        return ""
    try:
        return str(selfies.decoder(symbols))
    except (selfies.DecoderError, RecursionError):
        return ""


def to_selfies(smiles: str) -> Spelling:
    """Encode this very spelling where selfies accepts it, else RDKit's normal form of it."""
    encoded = _encodings[smiles] if smiles in _encodings else _encode(smiles)
    if encoded is None:
        raise InvalidMolecule("cannot be written as SELFIES")
    return encoded


def encodable(smiles: Iterable[str]) -> set[str]:
    """Those that have a SELFIES. They are encoded in parallel, and kept for `to_selfies`."""
    wanted = dict.fromkeys(smiles)
    new = [each for each in wanted if each not in _encodings]
    for each, fields in zip(new, cached_map("selfies", _encode_plainly, new), strict=True):
        _encodings[each] = Spelling(fields[0], tuple(fields[1])) if fields else None
    return {each for each in wanted if _encodings[each]}


def _encode_plainly(smiles: str) -> tuple[str, tuple[int, ...]] | None:
    encoded = _encode(smiles)
    return (encoded.text, encoded.new_index) if encoded else None


def _encode(smiles: str) -> Spelling | None:
    molecule = try_parse(smiles)
    if molecule is None:
        return None
    in_place = tuple(range(len(heavy_atoms(molecule))))
    if text := _faithful_encoding(tidy(smiles), molecule):
        return Spelling(text, in_place)
    for canonical in (False, True):
        normal = write(molecule, canonical=canonical, kekuleSmiles=True)
        rewritten = try_parse(normal.text)
        if not (rewritten and same_molecule(rewritten, molecule)):
            continue
        if text := _faithful_encoding(normal.text, rewritten):
            return Spelling(text, normal.new_index)
    return None


def _faithful_encoding(smiles: str, molecule: Chem.Mol) -> str | None:
    """The SELFIES, if it decodes to the same molecule with its atoms in the same order."""
    try:
        text = str(selfies.encoder(smiles))
        decoded = parse(selfies.decoder(text))
    except (selfies.EncoderError, selfies.DecoderError, InvalidMolecule, RecursionError):
        return None
    if not same_molecule(molecule, decoded):
        return None
    same_order = (Chem.GetAdjacencyMatrix(molecule) == Chem.GetAdjacencyMatrix(decoded)).all()
    return text if same_order else None
