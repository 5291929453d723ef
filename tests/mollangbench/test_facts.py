import json

import pytest
from mollangbench.made_up import question, read_lines
from rdkit import Chem

from molglot.chem.facts import SUBTASKS, Label, Structure
from molglot.chem.notation import encodable, render, to_smiles
from molglot.chem.rewrites import REWRITES, rewrite
from molglot.records import Completion
from molglot.sources.mollangbench import RecognitionSet
from molglot.sources.splits import sample
from molglot.tasks.base import Prompting
from molglot.tasks.recognition import Recognition


def atoms(groups):
    return sorted(map(sorted, groups))


@pytest.fixture(scope="module")
def labelled(reference_data):
    return RecognitionSet(reference_data / "recognition/labels.jsonl").rows().examples


def test_our_labels_equal_the_published_scripts(reference_data):
    rows = read_lines(reference_data / "recognition/labels.jsonl")
    assert len(rows) == 1780
    assert {row["task"] for row in rows} == set(SUBTASKS)
    for row in rows:
        targets, located = (json.loads(row[key] or "[]") for key in ("target_atoms", "result_2"))
        targets = (targets,) if isinstance(targets, int) else tuple(targets)
        groups = [located] if located and isinstance(located[0], int) else located
        label = Structure(row["smiles"]).label(row["task"], targets)
        assert (label.value, atoms(label.groups)) == (row["result_1"], atoms(groups)), row


@pytest.mark.parametrize("notation", ["smiles", "selfies"])
def test_every_target_scores_perfectly(labelled, notation):
    task = Recognition(Prompting(notation))
    assert len(labelled) == 1780
    rows = labelled if notation == "smiles" else sample(labelled, 180, 1)
    usable = encodable(row.inputs["smiles"] for row in rows) if notation == "selfies" else None
    for row in rows:
        if usable is None or row.inputs["smiles"] in usable:
            example = task.pose(row)
            score = task.score(example, Completion("0", (task.target(example),)))
            assert set(score.values.values()) == {1}, row


def answer_from_what_is_shown(task, example):
    """Label the prompt's own molecule anew, so that nothing rests on the carried indices."""
    fields = task.fields(example)
    targets = tuple(int(fields[name]) for name in sorted(fields) if name.startswith("target_atom"))
    shown = to_smiles(fields["molecule"], task.prompting.notation)
    label = Structure(shown).label(example.tags["subtask"], targets)
    tags = ("count", "bond_type", "bond_stereo", "chiral_stereo")
    text = "".join(f"<{tag}>{label.value}</{tag}>" for tag in tags)
    return Completion("0", (f"{text}<atom_indices>{list(label.groups)}</atom_indices>",))


@pytest.mark.parametrize("notation", ["smiles", "selfies"])
@pytest.mark.parametrize("kind", REWRITES)
def test_indices_are_carried_across_rewrites_and_notations(labelled, kind, notation):
    task = Recognition(Prompting(notation))
    posed = [task.pose(row) for row in sample(labelled, 54, 0)]
    examples = [task.respell(each, rewrite(each.inputs["smiles"], kind)) for each in posed]
    if notation == "selfies":
        usable = encodable(each.inputs["smiles"] for each in examples)
        examples = [each for each in examples if each.inputs["smiles"] in usable]
    assert {each.tags["subtask"] for each in examples} == set(SUBTASKS)
    for example in examples:
        score = task.score(example, answer_from_what_is_shown(task, example))
        assert set(score.values.values()) == {1}, example


@pytest.mark.parametrize("notation", ["smiles", "selfies"])
@pytest.mark.parametrize("kind", REWRITES)
@pytest.mark.parametrize("smiles", ["[2H]C([2H])(Cl)CBr", "[H]/N=C(/CCl)OF", "[H+].ClCCO.[Br-]"])
def test_kept_hydrogens_shift_no_index_in_a_rewrite(smiles, kind, notation):
    task = Recognition(Prompting(notation))
    label = Structure(smiles).label("halogen_atoms")
    asked = question("halogen_atoms", label.value, *label.groups, smiles=smiles)
    example = task.respell(asked, rewrite(smiles, kind))
    assert task.score(example, answer_from_what_is_shown(task, example)).values["localization"] == 1


def test_indices_follow_a_molecule_that_selfies_must_reorder():
    task, smiles = Recognition(Prompting("selfies")), "C1.Cl.BrC1"
    assert to_smiles(render(smiles, "selfies"), "selfies") == "CCBr.Cl"
    example = question("halogen_atoms", 2, (1, 2), smiles=smiles)
    assert task.target(example) == "<count>2</count> <atom_indices>[2, 3]</atom_indices>"
    assert task.score(example, answer_from_what_is_shown(task, example)).values["localization"] == 1


@pytest.mark.parametrize(
    ("smiles", "subtask", "targets", "label"),
    [
        ("[2H]C([2H])Cl", "halogen_atoms", (), Label(1, ((1,),))),
        ("[H+].[Cl-]", "halogen_atoms", (), Label(1, ((0,),))),
        ("[H]/N=C(/C)O", "one_hop_neighbors", (1,), Label(3, ((0, 2, 3),))),
        ("[H]/N=C(/C)O", "one_hop_neighbors", (0,), Label(1, ((1,),))),
        ("[H]/N=C(/C)O", "bond_connections", (0, 1), Label(2)),
        ("[H]/N=C(/C)O", "bond_stereo", (0, 1), Label(2)),
        ("C1=CC=CC=C1", "bond_connections", (0, 1), Label(12)),
        ("CCO", "bond_connections", (0, 2), Label(0)),
        ("C1CC1.CC", "two_hop_neighbors", (0,), Label(0)),
        ("C1CC12CC2", "ring_junctions", (), Label(1, ((2,),))),
        ("CC(N)O", "chiral_stereo", (1,), Label(0)),
        ("CC=CC", "bond_stereo", (1, 2), None),
        ("CC(=O)[O-]", "carboxyl", (), None),
        ("NC(=O)O", "carboxyl", (), None),
        ("C[C@H]1CC[C@@H](C)CC1", "chiral_stereo", (1,), None),
    ],
)
def test_named_cases(smiles, subtask, targets, label):
    assert Structure(smiles).label(subtask, targets) == label


def test_a_sulfoxide_follows_the_cip_rules_and_not_the_default_labeller():
    smiles = "C=CC[S@](=O)C[C@@H](C(=O)O)N"
    assert Structure(smiles).label("chiral_stereo", (3,)) == Label(2)


def test_matches_are_not_capped_at_a_thousand():
    # Within the limit of 1,000 atoms, only bonds can match more often than that.
    smiles = "C1CCC1" * 250
    bonds = Chem.MolFromSmiles(smiles).GetBonds()
    bonded = {tuple(sorted((each.GetBeginAtomIdx(), each.GetEndAtomIdx()))) for each in bonds}
    assert len(bonded) == 1249
    assert bonded <= set(Structure(smiles).possible_targets("bond_connections"))
