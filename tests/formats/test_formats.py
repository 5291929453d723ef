"""Each numbered folder was written by the release of that format. Never regenerate one."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from toys import values, weights

import molglot
from molglot.cli.main import main


@pytest.fixture(params=sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name)
def stored(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "stored"))
    return json.loads(Path("finished/captioning/metrics.json").read_text())


def test_a_checkpoint_resumes(stored):
    resumed = molglot.train("resume=interrupted")
    torch.testing.assert_close(weights(resumed), weights(Path("finished")), atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    "subject", ["run=finished", "predictions=finished/captioning/predictions.jsonl"]
)
def test_a_run_and_its_answers_score_as_they_did(stored, subject):
    given = ("benchmark=captioning", "benchmark.path=captions.csv", "benchmark.split=test")
    result = molglot.evaluate(subject, *given, "decoding.max_new_tokens=4", "logger=csv")[
        "captioning"
    ]
    assert (values(result), result["statuses"]) == (values(stored), stored["statuses"])


def test_results_open_in_a_report(stored):
    main(["report", "finished", "-o", "table.csv"])
    assert "rouge2" in Path("table.csv").read_text()
