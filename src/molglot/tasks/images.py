"""Showing a molecule as a picture in place of its string."""

from collections.abc import Sequence

from molglot.chem.drawing import draw_png
from molglot.errors import MolglotError
from molglot.records import Example

IMAGE_SOURCES = ("none", "dataset", "drawn")


def picture(example: Example, source: str, marked: Sequence[int] = ()) -> bytes | None:
    if source == "none":
        return None
    if source == "drawn":
        return draw_png(example.inputs["smiles"], numbered=True, marked=marked)
    if not example.inputs.get("image") or "rewrite" in example.tags:
        raise MolglotError(
            f"The data has no image for example {example.id}. Use benchmark.image=drawn."
        )
    return bytes(example.inputs["image"])
