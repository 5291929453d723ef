from collections import Counter, defaultdict

import pytest
from mollangbench.made_up import read_lines

from molglot.chem.facts import SUBTASKS, Structure
from molglot.cli import synthesize
from molglot.sources.mollangbench import RecognitionSet
from molglot.synthesis.recognition import TOP_COUNT, make_questions

MOLECULES = [
    core.format(group)
    for core in ("c1ccccc1{}", "c1ccncc1{}", "c1ccoc1{}", "c1ccsc1{}", "C1CC2CC2C1{}", "[2H]C{}")
    for group in (
        *("C=O", "C(C)=O", "C(=O)OC", "C(N)=O", "C(=O)O", "C(C)(C)C", "C(F)Cl", "C#N"),
        *("/C=C/C", "/C=C\\C", "[C@H](N)O", "[C@@H](N)O"),
    )
]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    (folder / "molecules.smi").write_text("\n".join([*MOLECULES, "not-a-molecule"]))
    synthesize.main(["recognition", f"{folder}/molecules.smi", "-o", f"{folder}/made.jsonl"])
    return folder / "made.jsonl"


def test_the_file_is_a_benchmark_with_exact_labels(written):
    assert list(read_lines(written)[0]) == [
        "smiles", "task", "target_atoms", "result_1", "result_2"
    ]  # fmt: skip
    examples = RecognitionSet(written).rows().examples
    assert len(examples) == len(MOLECULES)
    for each in examples:
        structure = Structure(each.inputs["smiles"])
        label = structure.label(each.tags["subtask"], each.inputs["target_atoms"])
        assert label == each.inputs["label"]


def test_subtasks_and_their_answers_are_balanced(written):
    answers = defaultdict(Counter)
    for row in read_lines(written):
        answers[row["task"]][min(row["result_1"], TOP_COUNT)] += 1
    assert {name: each.total() for name, each in answers.items()} == dict.fromkeys(SUBTASKS, 4)
    assert max(max(each.values()) for each in answers.values()) == 2


def test_the_seed_alone_decides():
    few = MOLECULES[::4]
    assert make_questions(few, 1) == make_questions(few, 1) != make_questions(few, 2)


def test_a_subtask_with_one_possible_answer_is_not_asked():
    subtasks = {each.tags["subtask"] for each in make_questions(["CCO", "CCCl", "[H+]"])}
    assert "halogen_atoms" in subtasks
    assert "benzene" not in subtasks
