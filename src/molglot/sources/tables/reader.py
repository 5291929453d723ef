"""Choosing the reader for a file, by its content first and its name second."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from molglot.errors import MolglotError
from molglot.sources.tables.columns import Column, Wanted
from molglot.sources.tables.delimited import read_delimited
from molglot.sources.tables.json_records import read_json
from molglot.sources.tables.rows import Table
from molglot.sources.tables.sdf import read_sdf
from molglot.sources.tables.streams import open_bytes

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_SMILES_SUFFIXES = (".smi", ".smiles")
_SDF_SUFFIXES = (".sdf", ".sd")
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".parquet", ".xlsx"),
    *(_JSON_SUFFIXES + _SMILES_SUFFIXES + _SDF_SUFFIXES),
)

_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_UNREADABLE_STARTS = {
    b"\xd0\xcf\x11\xe0": "is an old or password-protected Excel file. Save it as xlsx or CSV",
    b"version https://git-lfs": "is a Git LFS pointer. Fetch its content with git lfs pull",
    b"<!doctype html": "is a web page. Download the raw file",
    b"<html": "is a web page. Download the raw file",
    b"bzh9": "is compressed with bzip2. Unpack it",
    b"\xfd7zxz": "is compressed with xz. Unpack it",
    b"\x28\xb5\x2f\xfd": "is compressed with zstd. Unpack it",
}


def read_table(
    path: Path, columns: Mapping[str, Column], named: Mapping[str, str] | None = None
) -> Table:
    """Read the `columns` of a table. `named` gives the user's own header for some fields."""
    wanted = Wanted(path, columns, named or {})
    with open_bytes(path) as file:
        start = file.read(4096)
    if not start:
        raise MolglotError(f"{path} is empty.")
    for signature, problem in _UNREADABLE_STARTS.items():
        if start.lstrip().lower().startswith(signature):
            raise MolglotError(f"{path} {problem}.")
    # pyarrow and openpyxl are slow to import, and most runs need neither.
    if start.startswith(b"PAR1\x15"):
        from molglot.sources.tables.parquet import read_parquet

        return read_parquet(wanted)
    if start.startswith(b"PK\x03\x04"):
        from molglot.sources.tables.xlsx import read_xlsx

        return read_xlsx(wanted)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _SDF_SUFFIXES or b"\nM  END" in start:
        return read_sdf(wanted)
    if suffix in _JSON_SUFFIXES or _JSON_START.match(start):
        return read_json(wanted)
    if suffix in _SMILES_SUFFIXES and "id" in columns:
        by_name = replace(columns["id"], names=(*columns["id"].names, "name"))
        wanted = Wanted(path, {**columns, "id": by_name}, named or {})
    return read_delimited(wanted, smiles_file=suffix in _SMILES_SUFFIXES)
