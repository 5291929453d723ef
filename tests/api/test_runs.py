"""Whole commands against the mock server."""

import json
import subprocess
import sys
import time

import pytest
from api.mock_server import HANG, Reply, mock_server, refusal
from mollangbench.made_up import chat_reply, read_lines, values, write_lines

import molglot

KEY = "sk-made-up-0123456789abcdef"
ROWS = 24
# Runs the command, then scores what it saved, and fails if either imported torch.
COMMAND_THEN_RESCORE = """
import sys, molglot
from molglot.cli.main import main
data, answers, rescored = sys.argv[-3:]
del sys.argv[-3:]
main()
molglot.evaluate("benchmark=generation", "logger=csv", data, answers, rescored)
assert "torch" not in sys.modules
"""


def row_of(prompt):
    return int(prompt.split()[-1])


def right(row):
    return f"<smiles>{'C' * (row + 1)}</smiles>"


@pytest.fixture
def data(tmp_path):
    rows = [{"description": f"Chain {n}", "smiles": "C" * (n + 1)} for n in range(ROWS)]
    return write_lines(tmp_path / "chains.jsonl", rows)


def overrides(data, server):
    return [
        *("benchmark=generation", f"benchmark.path={data}", f"output_dir={data.parent}/out"),
        *("model=api", "model.name_or_path=m", f"model.base_url={server.url}"),
    ]


def test_a_killed_run_carries_on_and_neither_leaks_the_key_nor_imports_torch(
    data, tmp_path, monkeypatch
):
    faults = [
        refusal(429, "slow down", Retry_After="0.1"),
        refusal(500, f"oops, {KEY}"),
        Reply(chat_reply("")),
        HANG,
    ]
    killed = False

    def script(prompt, attempt):
        row = row_of(prompt)
        if not killed and row == 4:
            return refusal(400, f"not now, {KEY}")
        if not killed and row >= 12:
            return HANG
        if attempt == 1 and row % 12 < len(faults):
            return faults[row % 12]
        return Reply(chat_reply(right(row), reasoning=f"Sent with {KEY}"))

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    saved = tmp_path / "out/generation/predictions.jsonl"
    with mock_server(script) as server:
        command = [sys.executable, "-c", COMMAND_THEN_RESCORE, "evaluate", *overrides(data, server)]
        command += ["model.timeout=1.5", "model.concurrency=6"]
        rescore = [f"benchmark.path={data}", f"predictions={saved}", f"output_dir={tmp_path}/again"]
        with subprocess.Popen([*command, "logger=csv", *rescore]) as first:
            deadline = time.monotonic() + 120
            while not (saved.exists() and saved.read_text().count("\n") >= 12):
                assert first.poll() is None and time.monotonic() < deadline
                time.sleep(0.02)
            first.kill()
        before, sent = saved.read_text(), server.sent()
        finished = {int(line["id"]) for line in read_lines(saved) if "error" not in line}
        saved.write_text(before + '{"id": "20", "outp')
        killed = True
        second = subprocess.run([*command, *rescore], capture_output=True, text=True, timeout=240)
    assert second.returncode == 0, second.stderr
    assert finished == set(range(12)) - {4}
    assert {row_of(each) for each in server.sent() - sent} == set(range(ROWS)) - finished
    lines = sorted((int(line["id"]), line["output"]) for line in read_lines(saved))
    assert lines == [(row, right(row)) for row in range(ROWS)]
    for folder in ("out", "again"):
        result = json.loads((tmp_path / folder / "generation/metrics.json").read_text())
        assert values(result)["accuracy"] == 1
    assert "Tokens: " in second.stdout
    assert {call.key for call in server.calls} == {KEY}
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert any(path.suffix == ".wandb" for path in files)
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []
    assert KEY not in before + second.stdout + second.stderr


def test_failures_count_as_wrong_until_a_rerun_mends_them(data, monkeypatch):
    def script(prompt, attempt):
        if (row := row_of(prompt)) == 0:
            return Reply(chat_reply(None, "length", reasoning_content=right(0)))
        return refusal(500, "oops") if row < 3 and attempt == 1 else Reply(chat_reply(right(row)))

    monkeypatch.setattr("molglot.report.write_report", lambda *_: None)
    with mock_server(script) as server:
        command = [*overrides(data, server), "logger=csv", "model.retries=0"]
        first, second = (molglot.evaluate(*command)["generation"] for _ in range(2))
        with pytest.raises(molglot.MolglotError, match="other settings"):
            molglot.evaluate(*command, "decoding.temperature=0.5")
    assert first["statuses"] == {"ok": 21, "cut off": 1, "request failed": 2}
    assert second["statuses"] == {"ok": 23, "cut off": 1}
    assert (values(first)["accuracy"], values(second)["accuracy"]) == (21 / ROWS, 23 / ROWS)
    assert second["provenance"]["tokens"] == {"prompt": 10 * ROWS, "completion": 3 * ROWS}
    assert len(server.calls) == ROWS + 2


def test_equal_prompts_are_paid_for_once_and_keep_their_own_references(tmp_path, monkeypatch):
    rows = [{"description": f"Chain {n}", "smiles": "C" * (n + 1)} for n in (0, 0, 1, 0, 2)]
    monkeypatch.setattr("molglot.report.write_report", lambda *_: None)
    with mock_server(lambda prompt, _: Reply(chat_reply(right(row_of(prompt))))) as server:
        command = overrides(write_lines(tmp_path / "rows.jsonl", rows), server)
        result = molglot.evaluate(*command, "logger=csv")["generation"]
    assert (result["n"], values(result)["accuracy"], len(server.calls)) == (5, 1, 3)
