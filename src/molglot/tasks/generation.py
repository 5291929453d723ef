"""Build a molecule from a description of its structure.

Build the SMILES: A benzene ring bears a hydroxy group at position 1 and a chlorine at 4.
-> <smiles>Oc1ccc(Cl)cc1</smiles>
"""

from molglot.records import Example
from molglot.tasks.building import MoleculeBuilding


class Generation(MoleculeBuilding):
    name = "generation"
    reference_field = "smiles"
    brief = "Build the {notation}: {description}"
    full = (
        "The text below fixes the structure of exactly one molecule. Build it, with every charge "
        "and configuration that the text states and no others. End your reply with its "
        "{notation} between <{tag}> and </{tag}>.\n\n{description}"
    )

    def fields(self, example: Example) -> dict[str, str]:
        # The second name is the one in the official prompts.
        return dict.fromkeys(
            ("description", "structure_description"), example.inputs["description"]
        )
