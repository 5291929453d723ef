"""Small sets in MolLangBench's columns, and the files that answer them."""

import json

from molglot.chem.facts import Label
from molglot.records import Example

RECOGNITION = [
    dict(zip(("smiles", "task", "target_atoms", "result_1", "result_2"), row, strict=True))
    for row in [
        ("FCCCl", "halogen_atoms", "", 2, "[0, 3]"),
        ("OCCBr", "halogen_atoms", "", 1, "[3]"),
        ("CCO", "halogen_atoms", "", 0, "[]"),
        ("c1ccccc1Cc1ccccc1", "benzene", "", 2, "[[0, 1, 2, 3, 4, 5], [7, 8, 9, 10, 11, 12]]"),
        ("Oc1ccccc1", "benzene", "", 1, "[[1, 2, 3, 4, 5, 6]]"),
        ("CC(N)CO", "one_hop_neighbors", "1", 3, "[0, 2, 3]"),
        ("C/C=C/CO", "bond_stereo", "[1, 2]", 1, ""),
        ("C/C=C\\CO", "bond_stereo", "[1, 2]", 2, ""),
    ]
]
RECOGNITION_ANSWERS = [
    "<count>2</count><atom_indices>3,0</atom_indices>",
    "<count>1</count><atom_indices>[3]</atom_indices>",
    "<count>0</count>",
    "<count>2</count><atom_indices>[7,8,9,10,11,12], [0,1,2,3,4,5]</atom_indices>",
    "<count>1</count><atom_indices>[1,2,3,4,5,6]</atom_indices>",
    "<count>3</count><atom_indices>0, 2, 3</atom_indices>",
    "<bond_stereo>1</bond_stereo>",
    "<bond_stereo>2</bond_stereo>",
]
EDITS = [
    {"original_smiles": before, "edit_instructions": instruction, "edited_smiles": after}
    for before, instruction, after in [
        ("Oc1ccccc1", "Swap the hydroxy group for chlorine.", "Clc1ccccc1"),
        ("N[C@@H](C)C(=O)O", "Make the methyl ester.", "N[C@@H](C)C(=O)OC"),
        ("F/C=C/CO", "Invert the double bond {E to Z}.", "F/C=C\\CO"),
    ]
]
DESCRIPTIONS = [
    {"structure_description": "Two carbons, one with a hydroxy group.", "smiles": "CCO"},
    {"structure_description": "A benzene ring with one nitrogen in it.", "smiles": "c1ccncc1"},
]
ANSWERS = {
    "recognition": RECOGNITION_ANSWERS,
    "editing": [f"<smiles>{row['edited_smiles']}</smiles>" for row in EDITS],
    "generation": [f"<smiles>{row['smiles']}</smiles>" for row in DESCRIPTIONS],
}


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_sets(folder):
    write_lines(folder / "recognition/test.jsonl", RECOGNITION)
    write_lines(folder / "edit/test.jsonl", EDITS)
    write_lines(folder / "edit/extended.jsonl", EDITS[::-1])
    write_lines(folder / "generation/test.jsonl", DESCRIPTIONS)
    return folder


def question(subtask, value, *groups, smiles="C", targets=()):
    inputs = {"smiles": smiles, "target_atoms": targets}
    return Example("0", inputs, Label(value, groups), {"subtask": subtask})


def chat_reply(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}


def batch_result(custom_id, content):
    response = {"status_code": 200, "body": chat_reply(content)}
    return {"custom_id": custom_id, "response": response, "error": None}


def values(result):
    return {name: figures["value"] for name, figures in result["metrics"].items()}
