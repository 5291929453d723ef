"""Any table of molecules, for a user's own task."""

from collections.abc import Mapping, Sequence

from molglot.errors import MolglotError
from molglot.sources.base import SMILES, Source
from molglot.sources.tables import Column


class CustomTable(Source):
    def __init__(
        self,
        path: str | None = None,
        columns: Mapping[str, str] | None = None,
        fields: Sequence[str] = (),
    ) -> None:
        """`fields` are the headers to read beside the molecule's."""
        super().__init__(path, columns)
        if isinstance(fields, str):
            raise MolglotError(f"fields is a list: 'fields=[{fields}]'.")
        self.columns = {"smiles": SMILES, **{name: Column((name,)) for name in fields}}
