import resource

import pytest
from toys import SMALL, read_lines, run_command

from molglot.cli.main import main

TRAIN = "train model=tiny data=chebi20 data.path=GOOD logger=csv"
SCORE = "evaluate benchmark=captioning model=nearest_neighbour logger=csv"


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("trian", "no command 'trian'"),
        ("train data.limt=3", "Did you mean data.limit?"),
        ("train trainer.max_step=3", "Did you mean max_steps?"),
        ("train model=molt6", "Did you mean molt5?"),
        ("train model=seq2seq", "model.name_or_path=NAME"),
        (
            "train data=chebi20 data.path=GOOD model.name_or_path=./absent",
            "Could not load the model",
        ),
        ("train notation=inchi data=chebi20 data.path=GOOD", "choose from smiles, selfies"),
        ("train batch_size=0", "batch_size must be a whole number"),
        ("train checkpoint_every=null", "checkpoint_every must be a whole number"),
        ("train trainer.gradient_clip_val=-1", "must be a number of at least 0"),
        ("train model.dropout=1.5", "from 0 to 1"),
        ("train logger.mode=off", "choose from online"),
        ("train data.rewrites=canonical", "'data.rewrites=[canonical]'"),
        ("train model=tiny model.name_or_path=x", "starts from scratch"),
        ("train data=structure_first data.epochs=2", "data.stages.NAME.steps"),
        (f"{TRAIN} trainer.precision=fp16", "Lightning refuses"),
        (f"{TRAIN} trainer.max_epochs=0", "trainer.max_epochs must be"),
        (f"{TRAIN} benchmark=amore benchmark.layers=final", "benchmark.layers cannot be"),
        (f"{TRAIN} data.direction=both benchmark.rewrites=[kekule]", "no molecule to rewrite"),
        (f"{TRAIN} benchmark=editing", "MolLangBench"),
        ("train data=chebi20", "data.path="),
        ("train data.path=données", """'data.path="données"'"""),
        ("train data.path=~/data", """'data.path="~/data"'"""),
        ("train resume=nowhere", "not a training run"),
        ("evaluate model=tiny", "Name a benchmark"),
        ("evaluate benchmark=captioning", "Give one of"),
        (f"{SCORE} benchmark.path=absent.csv", "no file or folder absent.csv"),
        (f"{SCORE} benchmark.path=empty.csv", "empty"),
        (f"{SCORE} benchmark.path=unnamed.csv", "description"),
        (f"{SCORE} benchmark.path=GOOD", "model.library=FILE"),
        ("predict nowhere CCO", "not a training run"),
        ("synthesize edits GOOD -o GOOD", "would overwrite"),
    ],
)
def test_a_mistake_ends_in_a_few_clear_lines(
    captions, tmp_path, monkeypatch, capsys, command, said
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["molglot"])
    (tmp_path / "empty.csv").touch()
    (tmp_path / "unnamed.csv").write_text("smiles,weight\nCCO,46\n")
    with pytest.raises(SystemExit) as stop:
        main(command.replace("GOOD", str(captions)).split())
    assert stop.value.code.startswith("error: ")
    assert said in stop.value.code
    assert "Error executing" not in capsys.readouterr().err
    assert not list(tmp_path.rglob("run.json"))


def with_little_room(size):
    """A limit on a file's size fails a write as a full disk does."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk_keeps_finished_answers(captions, tmp_path):
    command = (*SCORE.split(), f"benchmark.path={captions}", f"model.library={captions}")
    command += (f"output_dir={tmp_path}",)
    failed = run_command(*command, preexec_fn=with_little_room(3_000))
    assert (failed.returncode, failed.stderr[:23]) == (1, "error: The disk is full")
    again = run_command(*command)
    assert "of 40 answers are already saved" in again.stderr
    assert len(read_lines(tmp_path / "captioning" / "predictions.jsonl")) == 40


def test_a_full_disk_in_training_says_how_to_go_on(captions, tmp_path):
    given = (
        "data=chebi20",
        f"data.path={captions}",
        "checkpoint_every=1",
        f"output_dir={tmp_path}",
    )
    failed = run_command("train", *SMALL, *given, "logger=csv", preexec_fn=with_little_room(50_000))
    assert "resume=DIR" in failed.stderr.splitlines()[-1]
    assert "Traceback" not in failed.stderr
    assert not list(tmp_path.glob("*partial*"))
