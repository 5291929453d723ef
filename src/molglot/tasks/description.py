"""Describe a molecule's structure: the reverse of generation, scored as a caption is.

Describe the structure: Oc1ccc(Cl)cc1
-> A benzene ring bears a hydroxy group at position 1 and a chlorine at 4.
"""

from molglot.tasks.captioning import Captioning


class Description(Captioning):
    name = "description"
    trains_on_cut_input = False
    brief = "Describe the structure: {molecule}"
    full = (
        "Describe the structure of the molecule below so exactly that a chemist could draw it: "
        "its rings, chains, substituents, charges and configurations. Reply with the description "
        "alone.\n\n{notation}: {molecule}"
    )
