"""The rewrites of ChEBI-20's test split that the captioning paper released."""

from pathlib import Path

from molglot.errors import MolglotError
from molglot.sources.base import ID, SMILES
from molglot.sources.tables import Column, read_table

_FILES = {
    "canonical": "test_rdkit_canonical.csv",
    "hydrogen": "test_explicit_hs.csv",
    "kekule": "test_kekulize_smiles.csv",
    "cycles": "test_cycle_renumering.csv",
}


def read_published_rewrites(folder: Path) -> dict[str, dict[str, str]]:
    """For each rewrite whose file is in the folder, the rewritten SMILES by id."""
    columns = {"id": Column(ID.names), "smiles": SMILES}
    found = {
        kind: {
            row.values["id"]: row.values["smiles"]
            for row in read_table(folder / name, columns).rows
        }
        for kind, name in _FILES.items()
        if (folder / name).is_file()
    }
    if not found:
        raise MolglotError(
            f"benchmark.rewritten: {folder} has none of {', '.join(_FILES.values())}."
        )
    return found
