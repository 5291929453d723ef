"""Change a molecule as an instruction says.

Edit Oc1ccccc1 as follows: Replace the hydroxy group with a chlorine atom.
-> <smiles>Clc1ccccc1</smiles>
"""

from dataclasses import replace
from typing import Any

from molglot.errors import require_choice
from molglot.records import Example, Request
from molglot.tasks.base import Prompting
from molglot.tasks.building import MoleculeBuilding
from molglot.tasks.images import IMAGE_SOURCES, picture


class Editing(MoleculeBuilding):
    name = "editing"
    reference_field = "edited_smiles"
    brief = "Edit {molecule} as follows: {edit_instructions}"
    full = (
        "Carry out one edit on a molecule. Whatever the edit does not mention, stereochemistry "
        "included, stays as it is. End your reply with the product's {notation} between <{tag}> "
        "and </{tag}>.\n\nEdit: {edit_instructions}\nMolecule: {molecule}"
    )

    def __init__(self, prompting: Prompting, image: str = "none") -> None:
        super().__init__(prompting)
        require_choice("benchmark.image", image, IMAGE_SOURCES)
        self._image = image

    def settings(self) -> dict[str, Any]:
        return {"image": self._image}

    def fields(self, example: Example) -> dict[str, str]:
        fields = super().fields(example)
        if self._image != "none":
            fields["molecule"] = "the structure in the image"
        return fields | {"original_smiles": fields["smiles"]}  # As the official prompts name it.

    def request(self, example: Example) -> Request:
        return replace(super().request(example), image=picture(example, self._image))
