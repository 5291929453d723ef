import json
import struct

from toys import SMALL, run_command
from wandb.proto.wandb_internal_pb2 import Record

BLOCK, HEADER = 32_768, 7


def records(job):
    """An offline run's file is a LevelDB log: blocks of chunks, each with its length and kind."""
    (file,) = job.glob("logs/wandb/offline-run-*/*.wandb")
    data, place, pending, found = file.read_bytes(), HEADER, b"", []
    while place + HEADER <= len(data):
        size, kind = struct.unpack_from("<HB", data, place + 4)
        pending += data[place + HEADER : place + HEADER + size]
        place += HEADER + size
        if -place % BLOCK < HEADER:
            place += -place % BLOCK
        if kind in (1, 4):  # A whole record, or the last part of one.
            found.append(Record.FromString(pending))
            pending = b""
    return found


def test_a_sweep_has_one_offline_run_a_job_and_a_crashed_job_shows_as_failed(
    captions, tmp_path, monkeypatch
):
    monkeypatch.delenv("WANDB_MODE")
    monkeypatch.delenv("WANDB_API_KEY", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
    finished = run_command(
        *("train", "-m", "optimizer.learning_rate=1e36,1e-3", *SMALL, "data=chebi20"),
        *(f"data.path={captions}", "trainer.max_steps=5", f"output_dir={tmp_path}/study"),
        "decoding.max_new_tokens=2",
    )
    assert finished.returncode == 1
    assert "not finite" in finished.stderr
    crashed, done = (records(tmp_path / "study" / job) for job in "01")
    exits = [
        [each.exit.exit_code for each in job if each.HasField("exit")] for job in (crashed, done)
    ]
    assert exits == [[1], [0]]
    run = next(each.run for each in done if each.HasField("run"))
    assert run.run_group == "study"
    assert {each.key: each.value_json for each in run.config.update}["notation"] == '"smiles"'
    logged = {item.key or item.nested_key[0] for each in done for item in each.history.item}
    assert {"train/loss", "validation/captioning/rouge2", "captioning/samples"} <= logged
    assert "captioning/rouge2" in {item.key for each in done for item in each.summary.update}
    table = next(tmp_path.glob("study/1/logs/wandb/offline-run-*/files/media/table/captioning/*"))
    assert "input drawn" in json.loads(table.read_text())["columns"]
