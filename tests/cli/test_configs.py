import os
import subprocess
import sys

import hydra
import pytest
from toys import CAPTIONS, SMALL, run_command, write_lines

import molglot
from molglot.cli.building import build, build_benchmarks
from molglot.cli.configs import CONF, compose
from molglot.cli.main import main

PRESETS = sorted(
    f"{path.parent.name}={path.stem}"
    for path in CONF.glob("*/[!_]*.yaml")
    if path.parent.name != "hydra"
)
NEEDS = {
    **dict.fromkeys(
        ("model=seq2seq", "model=causal", "model=encoder", "model=api"), "model.name_or_path=x"
    ),
    "data=custom": "data.task=molglot.tasks.captioning.Captioning",
    "benchmark=custom": "benchmark.task=molglot.tasks.captioning.Captioning",
    "data=molecules": "invariance.weight=1",
}


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_composes_and_builds(preset):
    overrides = [preset, *filter(None, [NEEDS.get(preset)])]
    if preset.startswith("model="):
        model = build(compose("evaluate", overrides).config["model"])
        assert model.prompting("selfies").notation == "selfies"
        return
    config = compose("train", overrides).config
    closing = build(config["make"]).data.closing(build_benchmarks(config["benchmark"]))
    assert bool(closing) != (preset in ("benchmark=none", "data=molecules"))


def test_the_slurm_launcher_runs_a_sweep(captions, tmp_path):
    """Through submitit's local executor, which pickles a job just as it does for Slurm."""
    with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        overrides = ["hydra/launcher=slurm", "trainer.devices=4"]
        launcher = hydra.compose("train", overrides, return_hydra_config=True).hydra.launcher
    assert (launcher.gpus_per_node, launcher.tasks_per_node, launcher.nodes) == (4, 4, 1)
    finished = run_command(
        *("evaluate", "-m", "hydra/launcher=submitit_local", "benchmark=captioning", "logger=csv"),
        *("model=nearest_neighbour", f"benchmark.path={captions}", "benchmark.split=test"),
        f"output_dir={tmp_path}",
    )
    assert (tmp_path / "0" / "captioning" / "metrics.json").is_file(), finished.stderr


def imported_by(*arguments):
    program = (
        "import atexit, sys; from molglot.cli.main import main;"
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    return set(
        subprocess.check_output([sys.executable, "-c", program, *arguments], text=True)
        .split("\n")[-2]
        .split()
    )


def test_scoring_leaves_torch_unimported(captions, tmp_path):
    saved = write_lines(
        tmp_path / "a.jsonl", [{"id": i, "output": s} for i, s in enumerate(CAPTIONS)]
    )
    given = (f"predictions={saved}", f"benchmark.path={captions}", f"output_dir={tmp_path}")
    modules = imported_by("evaluate", "benchmark=captioning", *given)
    assert "rouge_score" in modules
    assert "torch" not in modules


@pytest.mark.parametrize(
    "command", ["train", "evaluate", "predict", "synthesize", "report", "export"]
)
def test_help_loads_no_heavy_library(command):
    assert not {"torch", "rdkit", "numpy", "wandb"} & imported_by(command, "--help")


def test_help_lists_the_presets_that_a_command_takes(capsys):
    main(["evaluate", "--help"])
    said = capsys.readouterr().out
    assert "benchmark: amore, bace," in said
    assert "adapter:" not in said


def test_text_from_data_is_never_interpolated(tmp_path, monkeypatch):
    monkeypatch.setenv("HIDDEN", "revealed")
    file = write_lines(
        tmp_path / "a.jsonl", [{"smiles": s, "text": "${oc.env:HIDDEN}"} for s in CAPTIONS]
    )
    given = (
        "data=chebi20",
        f"data.path={file}",
        "trainer.max_steps=1",
        "decoding.max_new_tokens=1",
    )
    run = molglot.train(*SMALL, *given, "logger=csv", f"output_dir={tmp_path}/run")
    assert "${oc.env:HIDDEN}" in (run / "captioning" / "samples.jsonl").read_text()
    assert not [path for path in run.rglob("*.*") if b"revealed" in path.read_bytes()]
    assert all(set(os.fspath(path.relative_to(run))).isdisjoint("=() ,") for path in run.rglob("*"))
