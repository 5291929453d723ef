import json
import random
from collections import Counter

import pytest
from mollangbench.made_up import ANSWERS, EDITS, RECOGNITION, batch_result, values, write_lines

from molglot import MolglotError
from molglot.evaluation.saved_answers import read_saved_answers
from molglot.sources.mollangbench import EditingSet, GenerationSet, RecognitionSet
from molglot.sources.splits import sample

SOURCES = {"recognition": RecognitionSet, "editing": EditingSet, "generation": GenerationSet}
BY_ROW = {str(row): text for row, text in enumerate(ANSWERS["recognition"])}


def joined(path, sets, benchmark, split=None, limit=None):
    examples = sample(SOURCES[benchmark](sets).rows(split).examples, limit, 0)
    answers, _ = read_saved_answers(path).join(benchmark, examples)
    return {name: answer.text for name, answer in answers.items()}


def by_subtask():
    counted = Counter()
    for row, text in zip(RECOGNITION, ANSWERS["recognition"], strict=True):
        yield row["task"], counted[row["task"]], text
        counted[row["task"]] += 1


@pytest.fixture
def official(tmp_path):
    """A folder as the official scripts leave it: a subtask's requests beside its results."""
    folder = tmp_path / "exps"
    lines = [
        (task, batch_result(f"o4_mini_recognition_{task}_test_smiles_{number}", text))
        for task, number, text in by_subtask()
    ]
    lines += [
        (name, batch_result(f"{name}_test_smiles_{number}", text))
        for name in ("editing", "generation")
        for number, text in enumerate(ANSWERS[name])
    ]
    random.Random(0).shuffle(lines)
    for name in dict(lines):
        results = [line for task, line in lines if task == name]
        write_lines(folder / name / "o4-mini/results.jsonl", results)
        write_lines(folder / name / "o4-mini/batch_input.jsonl", [{"custom_id": "x", "body": {}}])
        write_lines(folder / name / "prompts.jsonl", [{"id": "x", "prompt": "Count."}])
    return folder


def test_the_official_scripts_folder_scores_perfectly(official, sets, evaluate):
    scored = evaluate("benchmark=mollangbench", f"benchmark.path={sets}", f"predictions={official}")
    assert [values(each)["accuracy"] for each in scored.values()] == [1, 1, 1]
    assert values(scored["recognition"])["localization"] == 1


@pytest.mark.parametrize("limit", [1, 2, 5])
def test_official_results_join_to_a_sample(official, sets, limit):
    answers = joined(official, sets, "recognition", limit=limit)
    assert len(answers) == limit
    assert answers.items() <= BY_ROW.items()


@pytest.mark.parametrize("limit", [None, 3])
def test_official_ids_that_count_across_subtasks(sets, tmp_path, limit):
    results = [
        batch_result(f"recognition_{task}_test_smiles_{row}", text)
        for row, (task, _, text) in enumerate(by_subtask())
    ]
    answers = joined(write_lines(tmp_path / "all.jsonl", results), sets, "recognition", limit=limit)
    assert len(answers) == (limit or len(RECOGNITION))
    assert answers.items() <= BY_ROW.items()


def test_one_file_of_every_subtasks_results(sets, tmp_path):
    results = [batch_result(f"{task}_{number}", text) for task, number, text in by_subtask()]
    assert joined(write_lines(tmp_path / "all.jsonl", results), sets, "recognition") == BY_ROW


def test_the_path_names_the_subtask_where_the_id_does_not(sets, tmp_path):
    results = [batch_result("recognition_1", "ring")]
    file = write_lines(tmp_path / "benzene/results.jsonl", results)
    assert joined(file, sets, "recognition") == {"4": "ring"}
    with pytest.raises(MolglotError, match="folder of its name"):
        joined(write_lines(tmp_path / "results.jsonl", results), sets, "recognition")


def test_official_results_answer_no_other_split_or_set(official, sets):
    with pytest.raises(MolglotError, match=r"benchmark\.split="):
        joined(official / "editing", sets, "editing", split="extended")
    with pytest.raises(MolglotError, match="belongs to generation"):
        joined(official / "editing", sets, "generation")


def test_a_users_ids_are_never_taken_for_row_numbers(tmp_path):
    rows = [row | {"id": f"mol_{2 - number}"} for number, row in enumerate(EDITS)]
    data = write_lines(tmp_path / "rows.jsonl", rows)
    file = write_lines(tmp_path / "r.jsonl", [batch_result(row["id"], row["id"]) for row in rows])
    for limit in (1, 2):
        answers = joined(file, data, "editing", limit=limit)
        assert list(answers) == list(answers.values())


def test_our_own_batch_results_join_to_a_sample(sets, tmp_path):
    file = write_lines(tmp_path / "r.jsonl", [batch_result(*each) for each in BY_ROW.items()])
    assert joined(file, sets, "recognition", limit=4).items() < BY_ROW.items()


def test_bare_ids_cannot_answer_two_benchmarks(sets, evaluate, tmp_path):
    file = write_lines(tmp_path / "a.jsonl", [{"id": 0, "output": "<smiles>CCO</smiles>"}])
    with pytest.raises(MolglotError, match="fits both recognition and editing"):
        evaluate("benchmark=mollangbench", f"benchmark.path={sets}", f"predictions={file}")


def test_failed_results_shift_no_answer_and_yield_to_their_retries(sets, tmp_path):
    results = [
        {"custom_id": "0", "response": None, "error": {"code": "batch_expired"}},
        {"custom_id": "1", "response": {"status_code": 500, "body": {}}},
        batch_result("2", "third"),
        batch_result("1", "second"),
        batch_result("9", "stray"),
    ]
    saved = read_saved_answers(write_lines(tmp_path / "r.jsonl", results))
    answers, notes = saved.join("editing", EditingSet(sets).rows().examples)
    assert "batch_expired" in answers["0"].error
    assert (answers["1"].text, answers["2"].text) == ("second", "third")
    assert notes == ["1 saved answers belong to no example here, and were left out."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\n\n"])
def test_files_as_windows_and_editors_save_them(sets, tmp_path, encoding, ending):
    lines = [{"id": 1, "output": ["é\u2028b", "second"]}, {"id": " 0", "output": "a"}]
    text = ending.join(json.dumps(line, ensure_ascii=False) for line in lines)
    (tmp_path / "a.jsonl").write_bytes(text.encode(encoding))
    assert joined(tmp_path / "a.jsonl", sets, "editing") == {"0": "a", "1": "é\u2028b"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no answers"),
        ('{"id": 0, "output": "a"}\n{"id": 1, "outp', "line 2 is no saved answer"),
        ('{"id": 0, "answer": "a"}', "it has no output"),
        ('{"custom_id": "0", "body": {}}', "a request, not its result"),
        ('{"id": 0, "output": "a"}\n{"id": "0", "output": "b"}', "two different answers"),
        ('{"id": "x", "output": "a"}', "it has 'x', and the data has '0'"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(sets, tmp_path, text, message):
    (tmp_path / "a.jsonl").write_text(text)
    with pytest.raises(MolglotError, match=message):
        joined(tmp_path / "a.jsonl", sets, "editing")


def test_a_folder_of_results_points_to_its_answers(tmp_path):
    write_lines(tmp_path / "editing/predictions.jsonl", [{"id": 0, "output": "a"}])
    (tmp_path / "editing/settings.json").write_text("{}")
    with pytest.raises(MolglotError, match=r"predictions=.*editing/predictions\.jsonl"):
        read_saved_answers(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        '{"id": 1.0, "output": "a", "prompt_tokens": 12.0, "error": NaN}',
        '[\n  {"id": 1,\n   "output": "a"}\n]',
        json.dumps(batch_result("1", "a")).replace("200", '"200"'),
    ],
)
def test_files_as_data_frames_and_scripts_write_them(sets, tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    assert joined(tmp_path / "a.json", sets, "editing") == {"1": "a"}


@pytest.mark.parametrize(
    "text",
    [
        'description\tground truth\toutput\n"Spirit", an alcohol\tCCO\tOCC',
        'output\tnote\tDescription\tground truth\t\nOCC\tx\t"Spirit", an alcohol\tCCO\t',
        '"description"\t"ground truth"\t"output"\n"""Spirit"", an alcohol"\t"CCO"\t"OCC"',
    ],
)
def test_molt5_columns_go_by_their_headers(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    saved = read_saved_answers(tmp_path / "a.txt")
    assert (saved.task, saved.plain[0].outputs) == ("text_to_molecule", ("OCC",))
    assert saved.rows.examples[0].inputs == {"description": '"Spirit", an alcohol', "smiles": "CCO"}
