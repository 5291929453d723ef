import json
import random

import pytest
from toys import CAPTIONS, SMALL, read_lines, values, write_lines, write_table

import molglot
from molglot.chem.notation import render
from molglot.chem.rewrites import REWRITES
from molglot.models.nearest_neighbour import LibrarySearch

SMILES = list(CAPTIONS)


@pytest.fixture
def score(captions, tmp_path):
    def run(benchmark, *overrides):
        given = (f"benchmark.path={captions}", f"output_dir={tmp_path}/out", "logger=csv")
        return molglot.evaluate(f"benchmark={benchmark}", *given, *overrides)[benchmark]

    return run


@pytest.fixture
def saved(tmp_path):
    return lambda rows: f"predictions={write_lines(tmp_path / 'saved.jsonl', rows)}"


@pytest.fixture
def lookup(captions):
    return "model=nearest_neighbour", f"model.library={captions}"


def test_answers_join_by_id_and_every_fault_counts_as_wrong(score, saved):
    rows = [{"id": index, "output": smiles} for index, smiles in enumerate(SMILES)]
    rows[0]["output"] = "I cannot answer"
    rows[1]["error"] = "timed out"
    rows[2] |= {"output": "C(", "finish_reason": "length"}
    del rows[3]
    random.Random(0).shuffle(rows)
    result = score("text_to_molecule", saved(rows), "benchmark.fcd=false")
    assert values(result)["exact_match"] == 36 / 40
    faults = dict.fromkeys(("invalid molecule", "request failed", "cut off", "no answer"), 1)
    assert result["statuses"] == {"ok": 36, **faults}
    assert result["metrics"]["exact_match"]["chance"] == 0


def test_selfies_answers_leave_out_the_metrics_of_spelling(score, saved, tmp_path):
    answers = saved([{"id": i, "output": render(s, "selfies")} for i, s in enumerate(SMILES)])
    with pytest.raises(molglot.MolglotError, match="notation=selfies"):
        score("text_to_molecule", answers, "benchmark.fcd=false", f"output_dir={tmp_path}/x")
    found = values(score("text_to_molecule", answers, "notation=selfies", "benchmark.fcd=false"))
    assert (found["exact_match"], found["levenshtein_canonical"]) == (1, 0)
    assert not {"bleu", "levenshtein"} & set(found)


def test_robustness_pairs_each_rewrite_with_its_original(score, saved):
    rows = [
        {
            "id": f"{index}{suffix}",
            "output": "" if suffix == ":hydrogen" and index < 10 else caption,
        }
        for index, caption in enumerate(CAPTIONS.values())
        for suffix in ("", *(f":{kind}" for kind in REWRITES))
    ]
    result = score("captioning_robustness", saved(rows))
    found = values(result)
    assert (found["original/rouge2"], found["hydrogen/rouge2_drop"]) == (1, 0.25)
    assert (found["hydrogen/same_answer"], found["kekule/same_answer"]) == (0.75, 1)
    assert found["cycles/unchanged"] == 24 / 40
    assert result["metrics"]["kekule/rouge2_drop"] == {"value": 0, "low": 0, "high": 0}


def test_a_rewrite_that_changes_no_selfies_is_said_to_test_nothing(score, lookup):
    result = score("captioning_robustness", *lookup, "notation=selfies")
    assert any("cycles rewrite changed no input" in note for note in result["notes"])


def test_a_rerun_asks_only_for_what_is_missing(score, lookup, tmp_path, monkeypatch):
    first = score("captioning", *lookup)
    file = tmp_path / "out" / "captioning" / "predictions.jsonl"
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:31])[:-9])
    asked, generate = [], LibrarySearch.generate
    monkeypatch.setattr(
        LibrarySearch, "generate", lambda self, each: asked.extend(each) or generate(self, each)
    )
    assert score("captioning", *lookup)["metrics"] == first["metrics"]
    assert (len(asked), len(read_lines(file))) == (10, 40)


def test_a_folders_own_predictions_rescore_to_the_same_result(score, lookup, tmp_path):
    first = score("captioning_robustness", *lookup)
    file = tmp_path / "out" / "captioning_robustness" / "predictions.jsonl"
    again = score("captioning_robustness", f"predictions={file}", f"output_dir={tmp_path}/again")
    assert again["metrics"] == first["metrics"]
    with pytest.raises(molglot.MolglotError, match="another example"):
        score("captioning_robustness", f"predictions={file}", f"output_dir={tmp_path}/x", "seed=1")


@pytest.mark.parametrize(
    "change", ["decoding.temperature=0.5", "notation=selfies", "model.scratch.d_ff=8"]
)
def test_a_folder_refuses_answers_made_another_way(score, change):
    score("captioning", *SMALL, "decoding.max_new_tokens=2")
    with pytest.raises(molglot.MolglotError, match="other settings"):
        score("captioning", *SMALL, "decoding.max_new_tokens=2", change)


def test_cut_and_damaged_inputs_are_counted(score, stock):
    limits = ("model.max_input_tokens=6", "decoding.max_new_tokens=1", "decoding.beams=1")
    notes = " ".join(score("captioning", *stock("molt5_like"), *limits)["notes"])
    assert "40 inputs were cut at 6 tokens" in notes
    assert "5 inputs lost characters" in notes
    assert "40 cut off" in notes


@pytest.mark.parametrize(
    ("name", "layers", "last"),
    [("bert_like", "all", 2), ("gpt2_like", "all", 1), ("molt5_like", "with_decoder", 1)],
)
def test_amore_for_each_kind_of_model(score, stock, tmp_path, name, layers, last):
    result = score("amore", *stock(name), f"benchmark.layers={layers}")
    found = values(result)
    assert found["hydrogen/mrr"] == found[f"hydrogen/layer_{last}/mrr"] < found["cycles/mrr"]
    assert ("hydrogen/decoder_layer_1/acc1" in found) == (layers == "with_decoder")
    assert result["metrics"]["kekule/acc1"]["chance"] == 1 / 40
    samples = read_lines(tmp_path / "out" / "amore" / "samples.jsonl")
    misses = [each["molecules"] for each in samples if not each["scores"]["acc1"]]
    assert misses
    assert all(each["answer"] != each["reference"] for each in misses)


def test_remote_code_runs_only_on_request(score, tmp_path):
    folder, marker = tmp_path / "custom", tmp_path / "ran"
    folder.mkdir()
    (folder / "custom.py").write_text(f"open({str(marker)!r}, 'w')")
    classes = {"AutoConfig": "custom.Config", "AutoTokenizer": ["custom.Tokenizer", None]}
    (folder / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    (folder / "tokenizer_config.json").write_text(json.dumps({"auto_map": classes}))
    with pytest.raises(molglot.MolglotError, match=r"model\.trust_remote_code=true"):
        score("amore", "model=encoder", f"model.name_or_path={folder}")
    assert not marker.exists()


def test_a_local_model_gets_a_roc_auc_under_each_rewrite(score, tmp_path):
    rows = [(smiles, int("O" in smiles)) for smiles in SMILES]
    file = write_table(tmp_path / "labels.csv", ("smiles", "p_np"), rows)
    result = score("bbbp", *SMALL, f"benchmark.path={file}", "decoding.max_new_tokens=1")
    assert {f"{kind}/roc_auc" for kind in REWRITES} < set(result["metrics"])
    assert result["metrics"]["accuracy"]["chance"] == 30 / 40


def test_a_spreadsheets_table_scores_as_the_clean_file_does(score, lookup, tmp_path):
    rows = [f"{index}; {smiles} ;{text}" for index, (smiles, text) in enumerate(CAPTIONS.items())]
    lines = [
        "My compounds;;",
        ";;",
        "; Smiles ;CAPTION",
        *rows[:9],
        ";;",
        *rows[9:],
        "40;C1CC;Bad.",
    ]
    messy = tmp_path / "messy.csv"
    messy.write_bytes("\r\n".join(lines).encode("utf-16"))
    result = score("captioning", *lookup, f"benchmark.path={messy}", f"output_dir={tmp_path}/messy")
    assert result["metrics"] == score("captioning", *lookup)["metrics"]
    assert "line 45" in (tmp_path / "messy" / "captioning" / "skipped.txt").read_text()


def test_results_on_other_examples_are_not_replaced(score, lookup, tmp_path):
    score("captioning", *lookup)
    other = write_table(
        tmp_path / "other.csv", ("id", "smiles", "text"), [("a", "CCO", "Ethanol.")]
    )
    with pytest.raises(molglot.MolglotError, match="other examples"):
        score("captioning", *lookup, f"benchmark.path={other}")


def test_answers_are_not_rescored_as_if_asked_another_way(score, lookup, tmp_path):
    score("captioning", *lookup, "benchmark.task.describe_first=true")
    saved = f"predictions={tmp_path}/out/captioning/predictions.jsonl"
    with pytest.raises(molglot.MolglotError, match="describe_first=True"):
        score("captioning", saved, f"output_dir={tmp_path}/again")
