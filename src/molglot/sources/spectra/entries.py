"""A spectrum as a file has it, whatever the format, and the names that its fields go by."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from molglot.sources.tables import Column
from molglot.sources.tables.columns import header_key

_NAMES = {
    "id": ("identifier", "id", "spectrum_id", "db#", "accession"),
    "smiles": ("smiles", "canonical_smiles", "isomeric_smiles", "computed_smiles"),
    "formula": ("formula", "molecular_formula"),
    "precursor_mz": ("precursor_mz", "precursor m/z", "pepmass"),
    "adduct": ("adduct", "precursor_type", "ion"),
    "instrument": ("instrument_type", "source_instrument", "instrument"),
    "collision_energy": ("collision_energy", "ce"),
    "fold": ("fold",),
}
METADATA = {field: Column(names, required=False) for field, names in _NAMES.items()}

NUMBER = r"[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?"

_DECIMAL_COMMAS = re.compile(r"[0-9]+(?:,[0-9]+)?\s+[0-9]+(?:,[0-9]+)?")
_NOT_GIVEN = frozenset(("", "n/a", "na", "nan", "none", "null", "unknown", "-", "#n/a"))


@dataclass(frozen=True, slots=True)
class Entry:
    """`number` counts the file's spectra from 0, bad ones included.

    `incomplete` says that some peaks were unreadable, or are not as many as the file declares.
    """

    line: int
    number: int
    mzs: Sequence[float]
    intensities: Sequence[float]
    metadata: Mapping[str, str]
    incomplete: bool = False


def is_given(value: str) -> bool:
    return value.lower() not in _NOT_GIVEN


def with_decimal_points(peak: str) -> str:
    """Read a line such as `94,04 100` as one peak."""
    return peak.replace(",", ".") if "," in peak and _DECIMAL_COMMAS.fullmatch(peak) else peak


def chosen_metadata(params: Mapping[str, object], named: Mapping[str, str]) -> dict[str, str]:
    """Each field's value among one spectrum's `KEY=value` lines, which differ within a file."""
    values = {header_key(key): str(value).strip().strip('"') for key, value in params.items()}
    chosen = {}
    for field, usual in _NAMES.items():
        names = (named[field],) if field in named else usual
        offered = (values.get(header_key(name), "") for name in names)
        chosen[field] = next(filter(is_given, offered), "")
    return chosen
