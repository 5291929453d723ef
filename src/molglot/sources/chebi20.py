"""ChEBI-20, and any other table of molecules with captions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from molglot.cache import data_folder, digest
from molglot.downloads import download
from molglot.records import Example
from molglot.sources.base import SMILES, Source
from molglot.sources.tables import Column

URL = (
    "https://raw.githubusercontent.com/blender-nlp/MolT5/"
    "754f9bffa4a638e2f1386d0ca19b5c3ed0a5b4aa/ChEBI-20_data"
)
GIT_BLOB_IDS = {
    "train.txt": "c1b42b82fdc8fb5287614e159196e25370763aac",
    "validation.txt": "694d328d621966d5c9ad0f36083fdfcf293191d5",
    "test.txt": "cf6da70d55c2745c6e64cf6864ea8cdbcdc80663",
}

_TEST_SMILES_DIGEST = "33e26485f289318d085f8d29095ee1e1246334b99065883396e96381454d2c5f"
_DESCRIPTION = Column(("description", "caption", "text", "definition", "summary"))


class Chebi20(Source):
    title = "ChEBI-20"

    def __init__(
        self,
        path: str | None = None,
        columns: Mapping[str, str] | None = None,
        captions: bool = True,
        url: str = URL,
    ) -> None:
        """With `captions` off, any file of molecules will do."""
        super().__init__(path, columns)
        self.columns = {"smiles": SMILES, **({"description": _DESCRIPTION} if captions else {})}
        self._url = url.rstrip("/")

    def download(self) -> Path:
        folder = data_folder() / "chebi20"
        for name, blob_id in GIT_BLOB_IDS.items():
            download(f"{self._url}/{name}", folder / name, blob_id)
        return folder

    def published_as(self, split: str | None, examples: Sequence[Example]) -> str | None:
        """The test split is known by its molecules, in whatever file they come."""
        molecules = digest(sorted(example.inputs["smiles"] for example in examples))
        return "ChEBI-20 test" if molecules == _TEST_SMILES_DIGEST else None
