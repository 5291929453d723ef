from itertools import count

import pytest
from mollangbench.made_up import read_lines, write_sets

import molglot


@pytest.fixture(scope="session")
def sets(tmp_path_factory):
    return write_sets(tmp_path_factory.mktemp("sets"))


@pytest.fixture
def evaluate(tmp_path, monkeypatch):
    """Each call writes to a new folder. Reports are slow to draw, and have tests of their own."""
    monkeypatch.setattr("molglot.report.write_report", lambda *_: None)
    numbers = count()
    return lambda *overrides: molglot.evaluate(
        *overrides, "logger=csv", f"output_dir={tmp_path}/out{next(numbers)}"
    )


@pytest.fixture
def batch_requests(evaluate, tmp_path):
    def write(*overrides):
        file = tmp_path / "requests.jsonl"
        evaluate(*overrides, "model=api", "model.name_or_path=m", f"requests={file}")
        return {line["custom_id"]: line for line in read_lines(file)}

    return write
