"""The wording of the recognition questions."""

from typing import NamedTuple

from molglot.chem.facts import GROUP_PATTERNS


class Question(NamedTuple):
    brief: str
    full: str
    tag: str = "count"


def _hops(distance: str) -> Question:
    return Question(
        f"Count the atoms {distance} from atom {{target_atom}}",
        f"Find the atoms whose shortest path to atom {{target_atom}} is exactly {distance} long.",
    )


def _aromatic_ring(name: str, members: str) -> Question:
    return Question(
        f"Count the {name} rings",
        f"Find the {name} rings: aromatic rings of {members}, whether or not they are fused to "
        "others. A ring's atoms are its members, without substituents.",
    )


QUESTIONS = {
    "one_hop_neighbors": _hops("one bond"),
    "two_hop_neighbors": _hops("two bonds"),
    "three_hop_neighbors": _hops("three bonds"),
    "quaternary_carbons": Question(
        "Count the quaternary carbons", "Find the carbons that are bonded to four other carbons."
    ),
    "ring_junctions": Question(
        "Count the ring junction atoms",
        "Find the atoms that belong to two or more of the molecule's smallest rings.",
    ),
    "halogen_atoms": Question(
        "Count the halogen atoms", "Find the fluorine, chlorine, bromine and iodine atoms."
    ),
    "aldehyde": Question(
        "Count the aldehyde groups",
        "Find the aldehyde groups, C-CH=O. A group has three atoms: the carbonyl carbon, its "
        "oxygen and the neighbouring carbon.",
    ),
    "ketone": Question(
        "Count the ketone groups",
        "Find the ketone groups, C-C(=O)-C, whose carbonyl carbon is not in an aromatic ring. A "
        "group has four atoms: that carbon, its oxygen and both neighbouring carbons.",
    ),
    "ester": Question(
        "Count the ester groups",
        "Find the ester groups, C-C(=O)-O-C, outside aromatic rings. A group has five atoms: the "
        "carbonyl carbon, both oxygens and the carbon on each side.",
    ),
    "amide": Question(
        "Count the amide groups",
        "Find the amide groups, C(=O)-N, outside aromatic rings. Each such C-N bond is one group, "
        "so a urea has two. A group has three atoms: the carbon, the oxygen and the nitrogen.",
    ),
    "carboxyl": Question(
        "Count the carboxyl groups",
        "Find the carboxylic acid groups, C(=O)OH on a carbon. A group has three atoms: the "
        "carboxyl carbon and both oxygens.",
    ),
    "benzene": _aromatic_ring("benzene", "six carbons"),
    "pyridine": _aromatic_ring("pyridine", "five carbons and a nitrogen"),
    "furan": _aromatic_ring("furan", "four carbons and an oxygen"),
    "thiophene": _aromatic_ring("thiophene", "four carbons and a sulfur"),
    "bond_connections": Question(
        "Give the bond between atoms {target_atom_0} and {target_atom_1}",
        "Say how atoms {target_atom_0} and {target_atom_1} are bonded: 0 for not at all, 1 for a "
        "single bond, 2 for double, 3 for triple, and 12 for a bond of an aromatic ring, however "
        "it is written.",
        "bond_type",
    ),
    "bond_stereo": Question(
        "Give the geometry of the bond between atoms {target_atom_0} and {target_atom_1}",
        "Give the CIP configuration of the double bond between atoms {target_atom_0} and "
        "{target_atom_1}: 1 for E, 2 for Z.",
        "bond_stereo",
    ),
    "chiral_stereo": Question(
        "Give the chirality of atom {target_atom}",
        "Give the CIP configuration of atom {target_atom}: 1 for R, 2 for S, and 0 if it has none.",
        "chiral_stereo",
    ),
}


def full_template(subtask: str, *, locate: bool, pictured: bool) -> str:
    question = QUESTIONS[subtask]
    numbering = (
        "Atoms go by the numbers in the image."
        if pictured
        else "Atoms are numbered from 0 in the order that the {notation} writes them, "
        "skipping hydrogens."
    )
    reply = f"End your reply with the number between <{question.tag}> and </{question.tag}>"
    if locate:
        layout = (
            "[1, 2, 3], [4, 5, 6], a list for each" if subtask in GROUP_PATTERNS else "[1, 2, 3]"
        )
        reply += (
            f", then the atoms between <atom_indices> and </atom_indices>, in the form {layout}"
        )
    return f"{question.full} {numbering}\n{reply}.\n\nMolecule: {{molecule}}"
