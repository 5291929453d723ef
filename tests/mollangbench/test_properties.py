from functools import partial
from http.server import SimpleHTTPRequestHandler

import pytest
from loopback_hub import serving
from mollangbench.made_up import values, write_lines

from molglot import MolglotError
from molglot.chem.identity import scaffolds
from molglot.sources.moleculenet import Bace, Bbbp

RINGS = [f"C1{'C' * size}1" for size in range(2, 22)]


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.delenv("MOLGLOT_OFFLINE")
    monkeypatch.setenv("MOLGLOT_DATA", str(tmp_path / "data"))
    (tmp_path / "site").mkdir()
    rows = [f"{n},ring,{n % 2},{smiles}" for n, smiles in enumerate([*RINGS, "C1CC"])]
    (tmp_path / "site/BBBP.csv").write_text("\n".join(["num,name,p_np,smiles", *rows]))
    with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as url:
        yield url


def test_the_download_is_split_by_scaffold_and_kept(site, monkeypatch):
    rows = Bbbp(url=site).rows()
    assert [(each.id, each.inputs["label"]) for each in rows.examples] == [("0", 0), ("1", 1)]
    assert rows.skipped == ["BBBP.csv line 22: smiles is not a valid SMILES"]
    with pytest.raises(MolglotError, match=r"404.*benchmark\.path="):
        Bace(url=site).rows()
    monkeypatch.setenv("MOLGLOT_OFFLINE", "1")
    assert len(Bbbp(url=site).rows("train").examples) == 16


@pytest.mark.parametrize(
    ("kind", "file", "sizes"),
    [(Bbbp, "BBBP.csv", [1631, 204, 204]), (Bace, "bace.csv", [1210, 151, 152])],
)
def test_a_copy_of_the_public_file_is_split_like_the_download(reference_data, kind, file, sizes):
    source = kind(reference_data / "moleculenet" / file)
    train, validation, test = (source.rows(n).examples for n in ("train", "validation", "test"))
    assert [len(train), len(validation), len(test)] == sizes
    assert source.rows().examples == test
    assert {each.inputs["label"] for each in test} == {True, False}
    held_out = set(scaffolds(each.inputs["smiles"] for each in test))
    assert held_out.isdisjoint(scaffolds(each.inputs["smiles"] for each in train[::5]))


@pytest.fixture
def asked(tmp_path):
    rows = [{"mol": smiles, "Class": n % 2} for n, smiles in enumerate(RINGS)]
    path = write_lines(tmp_path / "own.jsonl", rows)
    return "benchmark=bace", f"benchmark.path={path}", "benchmark.rewrites=[]"


def test_structure_first_asks_each_molecule_both_ways(asked, batch_requests):
    requests = batch_requests(*asked, "benchmark.structure_first=true")
    direct, first = (
        requests[name]["body"]["messages"][0]["content"] for name in ("3", "3:structure_first")
    )
    assert len(requests) == 2 * len(RINGS)
    assert direct.endswith(RINGS[3]) and "describe" not in direct
    assert first.endswith(RINGS[3]) and "describe" in first


def test_the_gain_of_structure_first_is_paired(asked, evaluate, tmp_path):
    # Both ways miss the same ten, but for one that describing puts right.
    answers = [{"id": n, "output": "Yes"} for n in range(20)]
    answers += [
        {"id": f"{n}:structure_first", "output": f"No acid. <answer>{bool(n)}</answer>"}
        for n in range(20)
    ]
    file = write_lines(tmp_path / "answers.jsonl", answers)
    result = evaluate(*asked, "benchmark.structure_first=true", f"predictions={file}")["bace"]
    gain = result["metrics"]["structure_first/accuracy_gain"]
    assert (values(result)["accuracy"], gain["value"]) == (0.5, pytest.approx(0.05))
    assert 0 == gain["low"] < gain["high"] < 0.21
    assert "roc_auc" not in result["metrics"]


def test_roc_auc_comes_from_probabilities(asked, evaluate, tmp_path):
    answers = [
        {"id": n, "output": "No", "choice_probabilities": {"Yes": n / 50, "No": 1 - n / 50}}
        for n in range(20)
    ]
    file = write_lines(tmp_path / "answers.jsonl", answers)
    assert values(evaluate(*asked, f"predictions={file}")["bace"])["roc_auc"] == pytest.approx(0.55)
