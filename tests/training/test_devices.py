import json

import pytest
import torch
from toys import SMALL, curve, run_command, values, weights

import molglot


@pytest.fixture
def settings(captions):
    """Five examples a step do not divide between two ranks."""
    return (
        *("data=chebi20", f"data.path={captions}", "logger=csv", "model.dropout=0", "batch_size=5"),
        *("token_budget=60", "trainer.max_steps=4", "invariance.weight=0.5", "model.beams=1"),
        *("trainer.log_every_n_steps=1", "model.max_target_tokens=40", "trainer.accelerator=cpu"),
    )


def assert_same(one, other):
    for name in ("train/loss", "train/invariance_loss", "validation/captioning/rouge1"):
        assert curve(one, name)
        assert curve(one, name) == pytest.approx(curve(other, name), rel=1e-3)
    torch.testing.assert_close(weights(one), weights(other), atol=1e-4, rtol=0)
    first, second = (
        json.loads((run / "captioning/metrics.json").read_text()) for run in (one, other)
    )
    assert values(first) == pytest.approx(values(second))


def test_two_ranks_give_one_ranks_result_in_a_sweep_of_two_jobs(settings, stock, tmp_path):
    settings = (*stock("molt5_like"), *settings)
    sweep = ("-m", "seed=1,2", "trainer.devices=2", f"output_dir={tmp_path}/sweep")
    finished = run_command("train", *sweep, *settings)
    assert finished.returncode == 0, finished.stderr
    for job, seed in enumerate((1, 2)):
        alone = molglot.train(*settings, f"seed={seed}", f"output_dir={tmp_path}/{seed}")
        assert_same(tmp_path / "sweep" / str(job), alone)


@pytest.mark.parametrize("adapter", ["lora", "none"])
def test_fsdp_gives_one_ranks_result(settings, stock, tmp_path, adapter):
    settings = (*(stock("molt5_like") if adapter == "lora" else SMALL), *settings)
    sharded = molglot.train(
        *settings, "trainer=fsdp", "trainer.devices=2", f"output_dir={tmp_path}/2"
    )
    assert_same(sharded, molglot.train(*settings, f"output_dir={tmp_path}/1"))


@pytest.mark.gpu
@pytest.mark.parametrize(("precision", "tolerance"), [("32-true", 1e-2), ("auto", 1e-1)])
def test_a_gpu_follows_the_cpu(settings, stock, tmp_path, precision, tolerance):
    settings = (*stock("molt5_like"), *settings)
    on_gpu = ("trainer.accelerator=gpu", f"trainer.precision={precision}")
    gpu = molglot.train(*settings, *on_gpu, f"output_dir={tmp_path}/gpu")
    cpu = molglot.train(*settings, f"output_dir={tmp_path}/cpu")
    assert curve(gpu, "train/loss") == pytest.approx(curve(cpu, "train/loss"), rel=tolerance)
