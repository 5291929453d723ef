import pytest

from molglot.chem.facts import Label
from molglot.cli.building import build
from molglot.cli.configs import compose
from molglot.errors import MolglotError
from molglot.evaluation.scoring import score_examples
from molglot.records import Completion, Example, Spectrum, Status
from molglot.tasks.base import Prompting
from molglot.tasks.captioning import Captioning
from molglot.tasks.text_to_molecule import TextToMolecule

SMILES = "C/C=C\\[C@H](Cl)c1ccccc1"
CAPTIONED = {"smiles": SMILES, "description": "The molecule is a chlorinated alkene."}
ROWS = {
    **dict.fromkeys(("captioning", "description", "text_to_molecule", "generation"), CAPTIONED),
    **{name: {"smiles": SMILES, "label": name == "bbbp"} for name in ("bbbp", "bace")},
    "editing": {"smiles": "CCO", "edit_instructions": "Change it.", "edited_smiles": SMILES},
    "recognition": {"smiles": SMILES, "target_atoms": (), "label": Label(1, ((4,),))},
    "ms_to_smiles": {"smiles": SMILES, "spectrum": Spectrum((91.05,), (1.0,), "C10H11Cl")},
}


@pytest.mark.parametrize("style", ["brief", "full"])
@pytest.mark.parametrize("notation", ["smiles", "selfies"])
@pytest.mark.parametrize("name", ROWS)
def test_a_tasks_own_target_is_perfect_and_silence_is_worthless(name, notation, style):
    config = compose("evaluate", [f"benchmark={name}"]).config["benchmark"]["task"]
    task = build(config)(Prompting(notation, style))
    task.prepare_scoring()
    example = task.pose(Example("1", ROWS[name], tags={"subtask": "halogen_atoms"}))
    answers = {"1": Completion("1", (task.target(example),))}
    (right,), (silent,) = (score_examples(task, [example], each) for each in (answers, {}))
    assert (right.score.status, right.score.values[task.headline[0]]) == (Status.OK, 1)
    assert (silent.score.status, silent.score.values[task.headline[0]]) == (Status.NO_ANSWER, 0)
    if task.answers_with_molecule:
        assert task.render(SMILES) not in repr(task.request(example)).replace("\\\\", "\\")


def test_answers_are_scored_as_molecules():
    task = TextToMolecule(Prompting())
    score = task.score(Example("1", {}, "OCC"), Completion("1", ("C(C)O",)))
    assert (score.values["exact_match"], score.values["levenshtein_canonical"]) == (1, 0)
    assert score.values["levenshtein"] > 0


def test_braces_in_the_data_stay_text():
    task = TextToMolecule(Prompting())
    assert task.prompt(Example("1", {"description": "a {tag} {0}"})).endswith("a {tag} {0}")


def test_a_template_cannot_name_the_reference():
    task = Captioning(Prompting(templates={"captioning": "{description}"}))
    with pytest.raises(MolglotError, match="description"):
        task.prompt(task.pose(Example("1", CAPTIONED)))


def test_a_description_before_the_answer_is_not_scored():
    task = Captioning(Prompting(), describe_first=True)
    example = task.pose(Example("1", CAPTIONED | {"structure_description": "A chain."}))
    assert task.target(example).startswith("<think>A chain.")
    assert task.score(example, Completion("1", (task.target(example),))).values["rouge2"] == 1
