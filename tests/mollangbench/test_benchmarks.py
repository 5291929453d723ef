import base64
import io
import random
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from loopback_hub import loopback_hub
from mollangbench.made_up import (
    ANSWERS,
    DESCRIPTIONS,
    EDITS,
    RECOGNITION,
    batch_result,
    question,
    values,
    write_lines,
)
from PIL import Image

from molglot import MolglotError
from molglot.chem.drawing import draw_png
from molglot.chem.rewrites import REWRITES
from molglot.evaluation.benchmark import Setup
from molglot.evaluation.task_benchmark import TaskBenchmark
from molglot.sources.mollangbench import EditingSet, GenerationSet, RecognitionSet
from molglot.tasks.base import Prompting
from molglot.tasks.recognition import Recognition

PICTURE = b"\x89PNG of row %d"


def content(request):
    return request["body"]["messages"][0]["content"]


def picture(request):
    header, encoded = content(request)[1]["image_url"]["url"].split(",")
    assert header == "data:image/png;base64"
    return base64.b64decode(encoded)


@pytest.fixture(scope="module")
def hub_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")

    def write(name, rows, image=None):
        (folder / name).parent.mkdir(exist_ok=True)
        pictures = [
            {image: {"bytes": PICTURE % n, "path": None}} if image else {} for n in range(9)
        ]
        table = pa.Table.from_pylist([a | b for a, b in zip(rows, pictures, strict=False)])
        pq.write_table(table, folder / f"{name}.parquet")

    write("recognition/train-00000-of-00001", RECOGNITION[:3], "image")
    write("recognition/test-00000-of-00002", RECOGNITION[:4], "image")
    write("recognition/test-00001-of-00002", RECOGNITION[4:], "image")
    write("edit/test-00000-of-00001", EDITS, "original_image")
    write("edit/extended-00000-of-00001", EDITS[:1], "original_image")
    write("generation/test-00000-of-00001", DESCRIPTIONS)
    write("generation/extended-00000-of-00001", DESCRIPTIONS[1:])
    (folder / "README.md").write_text("A card.")
    return folder


@pytest.fixture
def hub(hub_folder):
    with loopback_hub({"ChemFM/MolLangBench": hub_folder}) as fetched:
        yield fetched


def test_a_batch_file_from_the_hub_and_its_shuffled_results_give_the_table(
    hub, batch_requests, evaluate, tmp_path, capsys
):
    requests = batch_requests("benchmark=mollangbench")
    answers = {f"{name}/{n}": a for name, each in ANSWERS.items() for n, a in enumerate(each)}
    assert list(requests) == list(answers)
    assert requests["generation/0"] | {"body": None} == {
        "custom_id": "generation/0",
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": None,
    }
    answers["recognition/5"] = "<count>3</count><atom_indices>0,1,2</atom_indices>"
    answers["editing/0"] = "<smiles>C1</smiles>"
    results = [batch_result(*each) for each in answers.items()]
    random.Random(0).shuffle(results)
    file = write_lines(tmp_path / "results.jsonl", results)
    scored = evaluate("benchmark=mollangbench", f"predictions={file}")
    table = re.sub(r" +", " ", capsys.readouterr().out.split("MolLangBench")[-1])
    for line in (
        "one_hop_neighbors 1.000 / 0.000",
        "bond_stereo 1.000 / -",
        "recognition (accuracy / localization) 1.000 / 0.750",
        "editing (validity / tanimoto / accuracy) 0.667 / 0.667 / 0.667",
        "generation (validity / tanimoto / accuracy) 1.000 / 1.000 / 1.000",
    ):
        assert line in table
    assert values(scored["recognition"])["localization"] == pytest.approx(2 / 3)
    assert scored["generation"]["notes"] == []
    assert scored["editing"]["provenance"]["data"]["published"] == "MolLangBench test"
    assert len(hub) == len(set(hub)) == 7


def test_each_set_fetches_its_own_files_once_and_then_works_offline(hub, monkeypatch):
    assert len(EditingSet().rows("extended").examples) == 1
    assert {name.split("/")[2] for name in hub} == {"edit"}
    monkeypatch.setenv("MOLGLOT_OFFLINE", "1")
    assert len(EditingSet().rows().examples) == 3
    with pytest.raises(MolglotError, match=r"benchmark\.path="):
        GenerationSet().rows()


def test_rows_are_numbered_across_shards_and_anew_in_each_split(hub):
    source = RecognitionSet()
    assert len(source.rows("train").examples) == 2  # The third is held out for validation.
    examples = source.rows().examples
    assert [each.id for each in examples] == list("01234567")
    assert [each.tags["row"] for each in examples] == list("01201001")


def test_the_data_sets_own_images(hub, batch_requests):
    requests = batch_requests("benchmark=mollangbench", "benchmark.image=dataset")
    assert picture(requests["recognition/1"]) == PICTURE % 1
    assert picture(requests["editing/2"]) == PICTURE % 2
    assert "OCCBr" not in content(requests["recognition/1"])[0]["text"]
    assert "F/C=C/CO" not in content(requests["editing/2"])[0]["text"]
    assert isinstance(content(requests["generation/0"]), str)


def test_a_drawn_image_is_numbered_marks_the_target_and_hides_the_smiles(sets, batch_requests):
    requests = batch_requests(
        "benchmark=recognition", f"benchmark.path={sets}", "benchmark.image=drawn"
    )
    drawn = picture(requests["5"])
    assert drawn == draw_png("CC(N)CO", numbered=True, marked=[1])
    assert drawn not in (draw_png("CC(N)CO", numbered=True), draw_png("CC(N)CO", marked=[1]))
    image = Image.open(io.BytesIO(drawn))
    assert (image.size, image.text) == ((768, 768), {})
    assert "CC(N)CO" not in content(requests["5"])[0]["text"]


def test_a_missing_image_is_named():
    with pytest.raises(MolglotError, match=r"benchmark\.image=drawn"):
        Recognition(Prompting(), image="dataset").request(question("benzene", 0))


@pytest.mark.parametrize("notation", ["smiles", "selfies"])
def test_perfect_answers_score_one_under_every_rewrite(sets, evaluate, tmp_path, notation):
    exam = TaskBenchmark(
        name="recognition", source=RecognitionSet(sets), task=Recognition, rewrites=REWRITES
    ).prepare(Setup(tmp_path, notation=notation))
    answers = [{"id": each.id, "output": exam.task.target(each)} for each in exam.examples]
    scores = values(
        evaluate(
            "benchmark=recognition",
            f"benchmark.path={sets}",
            f"benchmark.rewrites=[{','.join(REWRITES)}]",
            f"notation={notation}",
            f"predictions={write_lines(tmp_path / 'answers.jsonl', answers)}",
        )["recognition"]
    )
    assert scores["random/unchanged"] < 1
    for kind in REWRITES:
        for name in ("accuracy", "localization", "benzene/localization", "same_answer"):
            assert scores[f"{kind}/{name}"] == 1
        assert scores[f"{kind}/localization_drop"] == 0


def test_every_row_is_in_the_denominator_and_subtasks_weigh_the_same(sets, evaluate, tmp_path):
    answers = [
        {"id": 0, "output": "Two, I think."},
        {"id": 2, "output": "<count>0</count>"},
        {"id": 3, "error": "overloaded"},
        {"id": 5, "output": ANSWERS["recognition"][5]},
    ]
    file = write_lines(tmp_path / "answers.jsonl", answers)
    result = evaluate("benchmark=recognition", f"benchmark.path={sets}", f"predictions={file}")
    scores = values(result["recognition"])
    assert scores["halogen_atoms/localization"] == pytest.approx(1 / 3)
    assert scores["accuracy"] == scores["paper_localization"] == pytest.approx((1 / 3 + 1) / 4)
    assert scores["localization"] == pytest.approx((1 / 3 + 1) / 3)
    assert result["recognition"]["statuses"] == {"ok": 2, "no answer": 5, "request failed": 1}
    assert result["recognition"]["metrics"]["bond_stereo/accuracy"]["chance"] == 0.5


def test_a_sets_own_labels_are_taken_as_given_and_bad_rows_are_listed(tmp_path):
    sulfoxide = {"smiles": "C=CC[S@](=O)C[C@@H](C(=O)O)N", "task": "chiral_stereo"}
    rows = [
        RECOGNITION[0] | {"result_2": "[0, 4]"},
        RECOGNITION[0] | {"result_2": ""},
        RECOGNITION[0] | {"task": "nitrile"},
        RECOGNITION[5] | {"target_atoms": ""},
        RECOGNITION[0] | {"result_1": 1.5},
        RECOGNITION[1],
        sulfoxide | {"target_atoms": 3.0, "result_1": 1, "result_2": None},
    ]
    read = RecognitionSet(write_lines(tmp_path / "rows.jsonl", rows)).rows()
    assert len(read.skipped) == 5
    assert [(each.id, each.tags["row"]) for each in read.examples] == [("5", "3"), ("6", "0")]
    assert read.examples[1].inputs["label"].value == 1


def test_a_file_of_counts_alone_loses_no_row_and_cannot_be_localized(tmp_path):
    rows = [{k: v for k, v in row.items() if k != "result_2"} for row in RECOGNITION]
    examples = RecognitionSet(write_lines(tmp_path / "rows.jsonl", rows)).rows().examples
    assert len(examples) == len(rows)
    counting = Recognition(Prompting(), locate=False)
    assert counting.target(counting.pose(examples[0])) == "<count>2</count>"
    with pytest.raises(MolglotError, match=r"benchmark\.locate=false"):
        Recognition(Prompting()).pose(examples[0])


@pytest.fixture
def prompts(tmp_path):
    files = {
        "recognition/halogen_atoms": "Halogens of `{smiles}`",
        "recognition/benzene": "Rings {{all}} of {smiles}",
        "recognition/one_hop_neighbors": "{smiles} around {target_atom}",
        "recognition/bond_stereo": "{smiles} at {target_atom_0}={target_atom_1}",
        "editing": "{original_smiles}\n{edit_instructions}",
        "generation": "Make: {structure_description}",
    }
    for name, text in files.items():
        (tmp_path / "prompts" / name).mkdir(parents=True)
        (tmp_path / "prompts" / name / "prompt_smiles.txt").write_text(text + "\n")
        pictured = "prompt_images.txt" if "benzene" in name else "prompt_image.txt"
        (tmp_path / "prompts" / name / pictured).write_text(f"See {name}")
    return tmp_path / "prompts"


def test_the_official_prompt_folder(sets, prompts, batch_requests):
    requests = batch_requests(
        "benchmark=mollangbench", f"benchmark.path={sets}", f"benchmark.prompts={prompts}"
    )
    wanted = {
        "recognition/0": "Halogens of `FCCCl`",
        "recognition/4": "Rings {all} of Oc1ccccc1",
        "recognition/5": "CC(N)CO around 1",
        "recognition/7": "C/C=C\\CO at 1=2",
        "editing/2": "F/C=C/CO\nInvert the double bond {E to Z}.",
        "generation/0": "Make: Two carbons, one with a hydroxy group.",
    }
    assert {name: content(requests[name]) for name in wanted} == wanted


def test_the_official_image_prompts(hub_folder, prompts, batch_requests):
    given = f"benchmark.path={hub_folder}", f"benchmark.prompts={prompts}"
    requests = batch_requests("benchmark=recognition", *given, "benchmark.image=dataset")
    assert content(requests["0"])[0]["text"] == "See recognition/halogen_atoms"
    assert content(requests["3"])[0]["text"] == "See recognition/benzene"
    with pytest.raises(MolglotError, match="asks for a picture"):
        batch_requests("benchmark=editing", *given, "benchmark.image=dataset")


def test_a_missing_official_prompt_is_named(sets, batch_requests, tmp_path):
    with pytest.raises(MolglotError, match=r"generation/prompt_smiles\.txt"):
        batch_requests(
            "benchmark=generation", f"benchmark.path={sets}", f"benchmark.prompts={tmp_path}"
        )
