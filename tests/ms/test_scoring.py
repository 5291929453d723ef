import pytest

from molglot.errors import MolglotError
from molglot.records import Completion, Example, Spectrum, Status
from molglot.tasks.base import Prompting, Scored
from molglot.tasks.ms_answers import read_answer
from molglot.tasks.ms_reasoning import stated_dbe, stated_formula
from molglot.tasks.ms_to_smiles import MsToSmiles

TYROSINE = "NC(Cc1ccc(O)cc1)C(=O)O"
SPECTRUM = Spectrum(
    (136.0757, 165.0546, 182.0812), (1.0, 0.5, 0.25), "C9H11NO3", 182.0812, "[M+H]+", "QTOF", "20"
)
#: The medium molecule of Table 4 in the chain-of-thought paper.
TABLE_4 = {
    "NCC(C1=CC=C(O)C=C1)C(=O)O": 0.4545,
    "OC1=CC=CC(C(C(=O)O)N)=C1": 0.3611,
    "NCC(C2=CC=CC(O)=C2)C(=O)O": 0.3333,
    "CC1=CC=C(O)C=C1C(=O)N": 0.2703,
    "OC1=CC=CC=C1CC(N)C(=O)O": 0.5152,
    "NC(Cc1ccc(O)cc1)C(=O)O": 1.0,
    "NCC(C3=CC(O)=CC=C3)C(=O)O": 0.3333,
    "NCC(C4=CC=CC=C4O)C(=O)O": 0.3158,
    "O=C(O)C(N)Cc1ccc(O)cc1": 1.0,
    "O=C(O)C(N)Cc1ccccc1O": 0.5152,
}


def example_of(smiles=TYROSINE, spectrum=SPECTRUM):
    return Example(smiles, {"spectrum": spectrum}, smiles)


def score(reference, *outputs, style="brief", notation="smiles", **options):
    task = MsToSmiles(Prompting(notation, style), **options)
    return task.score(example_of(reference), Completion(reference, outputs))


def summary(answers, **options):
    task = MsToSmiles(Prompting(), **options)
    pairs = [(example_of(key), Completion(key, (text,))) for key, text in answers.items()]
    scores = task.score_all(pairs)
    return task.summarize([Scored(*pair, each) for pair, each in zip(pairs, scores, strict=True)])


@pytest.mark.parametrize(("candidate", "published"), TABLE_4.items())
def test_the_papers_tanimoto_values(candidate, published):
    assert round(score(TYROSINE, candidate, mces=False).values["top1_tanimoto"], 4) == published


def test_top_ten_takes_the_best_candidate():
    values = score(TYROSINE, f"<answer>{', '.join(TABLE_4)}</answer>").values
    assert values["top1_mces"] == pytest.approx(1 / 13)
    assert (values["top1_accuracy"], values["top1_exact"]) == (0, 0)
    best = [values[f"top10_{name}"] for name in ("accuracy", "exact", "tanimoto", "mces")]
    assert best == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        ("Final 10 SMILES Proposals: CCO,CCN", ["CCO", "CCN"]),
        ("<answer>Final 10 SMILES Proposals: CCO,CCN</answer>", ["CCO", "CCN"]),
        ("<answer>\n1. CCO\n2) CCN\n</answer>", ["CCO", "CCN"]),
        ("<answer>1. CCO 2. CCN</answer>", ["CCO", "CCN"]),
        ("<answer>- `CCO` (ethanol)\n- `CCN`</answer>", ["CCO", "CCN"]),
        ("<answer>```smiles\nCCO\nCCN\n```</answer>", ["CCO", "CCN"]),
        ('<answer>["CCO", "CCN"]</answer>', ["CCO", "CCN"]),
        ("<answer>Here they are:\nCCO - ethanol\nCCN</answer>", ["CCO", "CCN"]),
        ("<answer>C/C=C/C, C/C=C\\C</answer>", ["C/C=C/C", "C/C=C\\C"]),
        ("<answer>C(C, CCN</answer>", ["C(C", "CCN"]),
        ("<think>Write <answer>CCC</answer>.</think><answer>CCO</answer>", ["CCO"]),
        ("<answer>CCC</answer> No: <answer>CCO</answer>", ["CCO"]),
        ("<think>It may be CCO", []),
        ("I cannot answer", []),
        ("CCO is the answer", []),
        ("", []),
    ],
)
def test_candidates_are_read_in_order(text, candidates):
    assert read_answer([text], "smiles").candidates == candidates


def test_only_ten_candidates_count():
    assert score("CCO", ",".join(["CCN"] * 10 + ["CCO"])).values["top10_accuracy"] == 0
    assert score("CCO", *["CCN"] * 10, "CCO").values["top10_accuracy"] == 0
    assert score("CCO", *["CCN"] * 9, "CCO").values["top10_accuracy"] == 1


def test_an_invalid_candidate_keeps_its_rank():
    values = score("CCO", "C(C", "CCO").values
    assert [values[name] for name in ("validity", "top10_accuracy", "top1_mces")] == [1, 1, 1]
    assert [values[name] for name in ("formula_match", "top1_accuracy", "top1_tanimoto")] == [0] * 3


@pytest.mark.parametrize(
    ("outputs", "status"),
    [((), Status.NO_ANSWER), (("",), Status.NO_ANSWER), (("C(C",), Status.INVALID_MOLECULE)],
)
def test_no_valid_candidate_gets_the_worst_values(outputs, status):
    scored = score("CCO", *outputs)
    assert scored.status == status
    raised = {name for name, value in scored.values.items() if value} - {"answer_rate"}
    assert raised == {"top1_mces", "top10_mces"}
    assert scored.values["top10_mces"] == 1


def test_accuracy_ignores_stereo_and_exact_does_not():
    values = score("C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O").values
    assert (values["top1_accuracy"], values["top1_exact"]) == (1, 0)


@pytest.mark.parametrize(
    ("reference", "candidate", "formula", "dbe"),
    [
        ("CCO", "COC", 1, 1),
        ("C#CC#CC#CC#CC#CCCO", "CCO", 0, 0),  # C12H6O ends as C2H6O does.
        ("Clc1ccccc1", "c1ccccc1", 0, 1),
    ],
)
def test_formula_and_dbe_match(reference, candidate, formula, dbe):
    values = score(reference, candidate, mces=False).values
    assert (values["formula_match"], values["dbe_match"]) == (formula, dbe)


@pytest.mark.parametrize(
    ("text", "dbe"),
    [
        ("DBE: 5", 5),
        ("**DBE** = 9 - 11/2 + 1/2 + 1 = 5", 5),
        ("DBE = (2*9 + 2 + 1 - 11)/2 = 10/2 = 5. The fragment's DBE is 4.", 5),
        ("DBE = C - H/2 + N/2 + 1\n= 9 - 5.5 + 0.5 + 1\n= 5", 5),
        ("The degree of unsaturation is 4.5.", 4.5),
        ("It has 5 DBE", 5),
        ("The DBE suggests a ring.", None),
    ],
)
def test_the_stated_dbe(text, dbe):
    assert stated_dbe(text) == dbe


@pytest.mark.parametrize(
    "text", ["Formula: C9H11NO3", "H2O is lost. The formula is C₉H₁₁NO₃.", "$C_9H_{11}NO_3$"]
)
def test_the_stated_formula(text):
    assert str(stated_formula(text)) == "C9H11NO3"


def test_reasoning_is_judged_against_the_structure_and_the_answer():
    output = "<think>Formula: C9H11NO3. DBE: 5.</think><answer>CCO</answer>"
    values = score(TYROSINE, output, style="full", mces=False).values
    names = ("think_rate", "cot_words", "cot_dbe_correct", "cot_formula_correct")
    assert [values[name] for name in (*names, "contradiction_rate")] == [1, 4, 1, 1, 1]
    bare = score(TYROSINE, "CCO", style="full", mces=False).values
    assert (bare["think_rate"], bare["answer_rate"], bare["cot_dbe_correct"]) == (0, 0, 0)


@pytest.mark.parametrize("notation", ["smiles", "selfies"])
@pytest.mark.parametrize("style", ["brief", "full"])
def test_a_target_with_reasoning_scores_perfectly(style, notation):
    target = MsToSmiles(Prompting(notation, style), reasoning=True).target(example_of())
    assert "165.0546 is C9H9O3+, loss of H3N" in target
    values = score(TYROSINE, target, style=style, notation=notation, reasoning=True).values
    zero = {"top1_mces", "top10_mces", "mces.timed_out", "contradiction_rate"}
    assert {name for name, value in values.items() if value == 0} == zero
    assert {name for name, value in values.items() if value != 1} == {*zero, "cot_words"}


def test_prompts_hold_the_spectrum_and_never_the_structure():
    request = MsToSmiles(Prompting(style="full")).request(example_of())
    for part in ("136.0757 (1.000), 165.0546 (0.500)", "C9H11NO3", "[M+H]+", "QTOF", "20 eV"):
        assert part in request.prompt
    assert (request.formula, request.candidates) == ("C9H11NO3", 10)
    assert TYROSINE not in request.prompt
    annotated = MsToSmiles(Prompting(style="full"), annotate=True).prompt(example_of())
    assert "loss of H3N" in annotated
    assert "loss of H3N" not in request.prompt


def test_a_prompt_needs_only_peaks():
    bare = example_of(spectrum=Spectrum((91.05,), (1.0,)))
    assert MsToSmiles(Prompting(), annotate=True).prompt(bare) == "? ? 91.05"
    assert "formula: not given" in MsToSmiles(Prompting(style="full")).prompt(bare)


def test_slices_follow_the_molecules_mass():
    metrics = summary({"CCO": "CCO", "C" * 15: "C", "C" * 60: ""}, mces=False).metrics
    found = {name: each.value for name, each in metrics.items() if name.endswith("/validity")}
    assert found == {"mass_0-200/validity": 1, "mass_200-400/validity": 1, "mass_800+/validity": 0}


def test_rows_without_reasoning_count_against_the_reasoning_rates():
    metrics = summary({"CCO": "<think>DBE: 0</think> CCO", "CCN": "CCN"}, mces=False).metrics
    assert (metrics["think_rate"].value, metrics["cot_dbe_correct"].value) == (0.5, 0.5)


def test_time_outs_and_contradictory_formulas_are_noted():
    answers = {"CC1CCC2C(C)CCC3CCCC1C23": "CC1CCC2CC3CC(C)CCC3CC12", TYROSINE: TYROSINE}
    notes = " ".join(summary(answers, mces_seconds=1e-6).notes)
    assert "mces timed out for 1 of 2 spectra" in notes
    assert "formula given for 1 spectra is not that of their structure" in notes


def test_reasoning_given_apart_by_an_api_is_read():
    completion = Completion("0", ("<answer>CCO</answer>",), reasoning="DBE: 5")
    task = MsToSmiles(Prompting(style="full"), mces=False)
    assert task.score(example_of(), completion).values["cot_dbe_correct"] == 1


@pytest.mark.parametrize("option", [{"ppm": 0}, {"mces_seconds": "soon"}, {"brief_peaks": 0}])
def test_a_bad_setting_is_named(option):
    with pytest.raises(MolglotError, match=next(iter(option))):
        MsToSmiles(Prompting(), **option)
