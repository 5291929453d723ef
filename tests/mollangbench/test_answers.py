import random
import time

import pytest
from mollangbench.made_up import EDITS, question

from molglot.chem.rewrites import REWRITES, rewrite
from molglot.records import Completion, Example, Status
from molglot.tasks.base import Prompting
from molglot.tasks.building import CAUSES
from molglot.tasks.editing import Editing
from molglot.tasks.generation import Generation
from molglot.tasks.properties import Property
from molglot.tasks.recognition import Recognition

RECOGNITION = Recognition(Prompting())
TWO_GROUPS = question("amide", 2, (1, 2, 3), (4, 5, 6))
FLAT = question("halogen_atoms", 2, (1, 3))
NOTHING = question("benzene", 0)


def recognized(example, text):
    return RECOGNITION.score(example, Completion("0", (text,)))


def built(reference, text, notation="smiles"):
    example = Example("0", {"description": "A molecule."}, reference)
    return Generation(Prompting(notation)).score(example, Completion("0", (text,)))


def verdict(text):
    example = Example("0", {"smiles": "C"}, True)
    return Property(Prompting(), "bbbp").score(example, Completion("0", (text,)))


@pytest.mark.parametrize(
    ("example", "atoms", "right"),
    [
        (TWO_GROUPS, " [1, 2, 3], [4, 5, 6] ", True),
        (TWO_GROUPS, "[[1,2,3],[4,5,6]]", True),
        (TWO_GROUPS, "(6, 5, 4) and (2, 1, 3).", True),
        (TWO_GROUPS, "1,2,3; 4,5,6", True),
        (TWO_GROUPS, "1, 2,\n3\n4, 5, 6", True),
        (TWO_GROUPS, "\n- Group 1: `[1, 2, 3]`\n- Group 2: atoms 4-6\n", True),
        (TWO_GROUPS, "```json\n[[1, 2, 3],\n [4, 5, 6]]\n```", True),
        (TWO_GROUPS, "[1, 2, 3, 4, 5, 6]", False),
        (TWO_GROUPS, "[1, 2, 4], [3, 5, 6]", False),
        (TWO_GROUPS, "[1, 2, 3]", False),
        (TWO_GROUPS, "[1, 2, 3], [4, 5, 6], [4, 5, 6]", False),
        (FLAT, "[1, 3]", True),
        (FLAT, "1,3", True),
        (FLAT, "[3], [1]", True),
        (FLAT, "1 and 3", True),
        (FLAT, "1 or 3", False),
        (FLAT, "1-3", False),
        (FLAT, "1.3", False),
        (FLAT, "-1, 3", False),
        (FLAT, "1, 1, 3", False),
        (FLAT, "", False),
        (NOTHING, "", True),
        (NOTHING, "[[]]", True),
        (NOTHING, "No benzene rings were found.", True),
        (NOTHING, "[1, 2, 3]", False),
    ],
)
def test_lists_of_atoms(example, atoms, right):
    text = f"<count>{example.reference.value}</count>\n<atom_indices>{atoms}</atom_indices>"
    assert recognized(example, text).values == {"accuracy": 1, "localization": right}


@pytest.mark.parametrize(
    ("subtask", "text", "answer"),
    [
        ("benzene", "<count> 2 </count>", "2"),
        ("benzene", "< COUNT >**2**</ Count>", "2"),
        ("benzene", "<count>2.0</count>", "2"),
        ("benzene", "<count>Two rings.</count>", "2"),
        ("benzene", "Perhaps <count>1</count>. No: <count>2</count>", "2"),
        ("benzene", "I open with <count>, so <count>2</count>", "2"),
        ("benzene", "<count>2</count>, between `<count>` and `</count>` as asked", "2"),
        ("benzene", "<think><count>2</count></think> I cannot tell.", None),
        ("benzene", "<think>So far <count>2</count>, but", None),
        ("benzene", "2", None),
        ("benzene", "<count>2", None),
        ("benzene", "<count>2.5</count>", None),
        ("benzene", "<count>-2</count>", None),
        ("benzene", "<count>2, 3</count>", None),
        ("benzene", "<count>2 or more</count>", None),
        ("benzene", "<count>not 2</count>", None),
        ("bond_connections", "<bond_type>12 (aromatic)</bond_type>", "12"),
        ("bond_connections", "<bond\\_type>Double bond</bond\\_type>", "2"),
        ("bond_connections", "<count>1</count>", None),
        ("bond_stereo", "<bond_stereo>(Z)</bond_stereo>", "2"),
        ("bond_stereo", "<bond_stereo>E (1)</bond_stereo>", "1"),
        ("bond_stereo", "<bond_stereo>1 (Z)</bond_stereo>", None),
        ("bond_stereo", "<bond_stereo>E/Z</bond_stereo>", None),
        ("chiral_stereo", "<chiral_stereo>`S`</chiral_stereo>", "2"),
        ("chiral_stereo", "<chiral_stereo>0 (it's achiral)</chiral_stereo>", "0"),
    ],
)
def test_counts_and_classes(subtask, text, answer):
    score = recognized(question(subtask, 2), text)
    assert score.answer == answer
    assert score.values["accuracy"] == (answer == "2")
    assert score.status == (Status.OK if answer else Status.NO_ANSWER)


def test_localization_needs_the_count_too():
    text = "<count>3</count><atom_indices>1,3</atom_indices>"
    assert recognized(FLAT, text).values == {"accuracy": 0, "localization": 0}


def test_a_count_of_zero_needs_no_list_but_silence_is_no_zero():
    assert recognized(NOTHING, "<count>0</count>").values == {"accuracy": 1, "localization": 1}
    assert recognized(NOTHING, "").values == {"accuracy": 0, "localization": 0}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<smiles>N[C@@H](C)C(=O)O</smiles>", None),
        ("<SMILES>\n```smiles\nC[C@H](N)C(O)=O\n```\n</SMILES>", None),
        ("<smiles>```smiles C[C@H](N)C(O)=O```</smiles>", None),
        ("Not <smiles>CCO</smiles> but <smiles> `C[C@H](N)C(O)=O` </smiles>.", None),
        ("<smiles>C[C@H](N)C(O)=O</smiles> is in <smiles>...</smiles>", None),
        ("N[C@@H](C)C(=O)O", "no_answer"),
        ("", "no_answer"),
        ("<smiles></smiles>", "no_answer"),
        ("<think><smiles>N[C@@H](C)C(=O)O</smiles>", "no_answer"),
        ("<smiles>I cannot answer</smiles>", "invalid"),
        ("<smiles>N[C@@H](C)C(=O)O is the answer</smiles>", "invalid"),
        ("<smiles>N[C@@H](C)C(=O)O\nCCN</smiles>", "invalid"),
        ("<smiles>```CCN\nN[C@@H](C)C(=O)O```</smiles>", "invalid"),
        ("<smiles>N[C@@H](C)C(=O)Oé</smiles>", "invalid"),
        pytest.param(f"<smiles>{'C' * 30_000}</smiles>", "invalid", id="past the size limit"),
        ("<smiles>N[C@H](C)C(=O)O</smiles>", "stereo_only"),
        ("<smiles>NC(C)C(=O)O</smiles>", "stereo_only"),
        ("<smiles>NCCC(=O)O</smiles>", "same_formula"),
        ("<smiles>N[C@@H]([13CH3])C(=O)O</smiles>", "same_formula"),
        ("<smiles>N[C@@H](C)C(=O)[O-]</smiles>", "other"),
        ("<smiles>N[C@@H](C)C(=O)O</smiles> or rather <smiles>CCO</smiles>", "other"),
    ],
)
def test_molecules_are_sorted_by_cause(text, cause):
    values = built("N[C@@H](C)C(=O)O", text).values
    assert [each for each in CAUSES if values[f"wrong_{each}"]] == [cause] * bool(cause)
    assert values["accuracy"] == (cause is None)
    assert values["validity"] == (cause not in ("no_answer", "invalid"))
    assert values["validity"] or values["tanimoto"] == 0


def test_tanimoto_is_the_published_one():
    score = built("NC(Cc1ccc(O)cc1)C(=O)O", "<smiles>NCC(C1=CC=C(O)C=C1)C(=O)O</smiles>")
    assert score.values["tanimoto"] == pytest.approx(0.4545, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("<selfies>[C] [C] [O]</selfies>", True),
        ("<selfies>[C][C][O]</selfies>, which is <smiles>CCO</smiles>", True),
        ("<smiles>[C][C][O]</smiles>", True),
        ("<selfies>CCO</selfies>", False),
        ("<selfies>hello</selfies>", False),
    ],
)
def test_selfies_answers(text, right):
    values = built("CCO", text, "selfies").values
    assert values["accuracy"] == values["validity"] == right


@pytest.mark.parametrize("notation", ["smiles", "selfies"])
@pytest.mark.parametrize("row", EDITS, ids=lambda row: row["edited_smiles"])
def test_any_spelling_of_the_product_is_the_same_right_answer(row, notation):
    task, product = Editing(Prompting(notation)), row["edited_smiles"]
    example = Example("0", {"smiles": row["original_smiles"]}, product)
    spellings = [rewrite(product, kind).text for kind in REWRITES]
    texts = [task.target(example), *(task.tagged(task.render(each)) for each in spellings)]
    texts.append(texts[0].replace("\\", "\\\\"))
    scores = [task.score(example, Completion("0", (text,))) for text in texts]
    assert {(each.values["accuracy"], each.values["tanimoto"]) for each in scores} == {(1, 1)}
    assert len({each.answer for each in scores}) == 1


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("Yes", "Yes"),
        ('"no"', "No"),
        ("**Yes.**", "Yes"),
        ("1", "Yes"),
        ("Yes it does, as it has no charge.", "Yes"),
        ("No, although yes is tempting.", "No"),
        ("No rings, no charge.\n\n**Yes**", "Yes"),
        ("It has no acid group, so the answer is: yes", "Yes"),
        ("Yes, it is small. But it is charged. <answer>No</answer>", "No"),
        ("<think>Yes.</think> No", "No"),
        ("No doubt it crosses.", None),
        ("The answer is no longer clear.", None),
        ("Yes or No", None),
        ("Answer: Yes/No", None),
        ("<answer>maybe</answer>", None),
        ("Nothing can be said.", None),
        ("-1", None),
        ("", None),
    ],
)
def test_verdicts(text, answer):
    score = verdict(text)
    assert (score.answer, score.values["accuracy"]) == (answer, answer == "Yes")


def decorated(generator, tag, content):
    wrapper = generator.choice(["{}", " {} ", "\n{}\n", "`{}`", "```\n{}\n```", "**{}**", '"{}"'])
    name = generator.choice([tag, tag.upper()])
    draft = generator.choice(["", f"I might say <{tag}>7</{tag}>. ", f"Using <{tag}> tags:\n"])
    return f"{draft}<{name}>{wrapper.format(content)}</{name}>{generator.choice(['', '.', ' Ok'])}"


def spelled(generator, groups):
    comma = generator.choice([",", ", ", " , ", " "])
    opening, closing = generator.choice(["[]", "()", "{}"])
    lists = [comma.join(map(str, generator.sample(each, len(each)))) for each in groups]
    text = generator.choice([",", ", ", "\n", "; ", " and "]).join(
        opening + each + closing for each in generator.sample(lists, len(lists))
    )
    return generator.choice(["{}", "[{}]"]).format(text)


@pytest.mark.parametrize("seed", range(4))
def test_any_spelling_of_the_atoms_is_right_and_any_other_atom_is_wrong(seed):
    generator = random.Random(seed)
    for _ in range(200):
        groups = [generator.sample(range(120), 3) for _ in range(generator.randint(1, 4))]
        example = question("amide", len(groups), *groups)
        wrong = [[generator.randrange(120, 200), *groups[0][1:]], *groups[1:]]
        for given, right in ((groups, 1), (wrong, 0)):
            text = decorated(generator, "count", len(groups))
            text += decorated(generator, "atom_indices", spelled(generator, given))
            assert recognized(example, text).values == {"accuracy": 1, "localization": right}, text


@pytest.mark.parametrize("seed", range(4))
def test_decoration_never_changes_a_molecule(seed):
    generator = random.Random(seed)
    for _ in range(100):
        smiles = generator.choice(["C", "F/C=C\\Cl", "*CC*", "[Na+].[Cl-]", "c1ccccc1", "C#N"])
        text = decorated(generator, "smiles", smiles)
        assert built(smiles, text).values["accuracy"] == 1, text


@pytest.mark.parametrize("seed", range(4))
def test_noise_raises_nothing_and_scores_stay_consistent(seed):
    generator = random.Random(seed)
    pieces = [*"0123[](),;:.-`*$\"' \n\0é²٣\ud800C", "```", "and", "yes", "9" * 5000]
    tags = ["count", "atom_indices", "smiles", "answer", "think"]
    for _ in range(300):
        text = "".join(
            f"<{tag}>{''.join(generator.choices(pieces, k=generator.randrange(5)))}</{tag}>"
            for tag in generator.choices(tags, k=4)
        )
        values = recognized(FLAT, text).values
        assert 0 <= values["localization"] <= values["accuracy"] <= 1
        values = built("CC", text).values
        assert values["accuracy"] + sum(values[f"wrong_{each}"] for each in CAUSES) == 1
        assert verdict(text).answer in ("Yes", "No", None)


@pytest.mark.parametrize("piece", [" ", "\n", "1, ", "[", "a", "a ", "<count>", "answer ", "-"])
def test_a_reply_that_loops_is_read_quickly(piece):
    loop = "1" + piece * 40_000 + "x"
    started = time.process_time()
    recognized(TWO_GROUPS, f"<count>{loop}</count><atom_indices>{loop}</atom_indices>")
    built("C", f"<smiles>{loop}</smiles>")
    verdict(loop)
    assert time.process_time() - started < 1
