import os
from functools import cache
from pathlib import Path

import pytest
from toys import CAPTIONS, write_table

# Tests run side by side, and threads that wait for a core spin for most of their time.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("there is no CUDA device")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Keep tests, and the commands they start, away from data hosts, W&B and the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOLGLOT_OFFLINE", "1")
        patch.setenv("MOLGLOT_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("WANDB_MODE", "offline")
        patch.setenv("WANDB_ERROR_REPORTING", "false")
        patch.delenv("OPENAI_API_KEY", raising=False)
        patch.delenv("OPENAI_BASE_URL", raising=False)
        yield


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("MOLGLOT_REFERENCE_DATA")
    if not folder:
        pytest.skip("MOLGLOT_REFERENCE_DATA does not name the folder of public reference data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def chebi_test(reference_data):
    """The 3,300 test SMILES, as published."""
    lines = (reference_data / "chebi20-small" / "test.txt").read_text("utf-8").splitlines()
    return [line.split("\t")[1] for line in lines[1:]]


@pytest.fixture(scope="session")
def captions(tmp_path_factory):
    path = tmp_path_factory.mktemp("captions") / "captions.csv"
    return write_table(path, ("SMILES", "description"), CAPTIONS.items())


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    """The overrides that choose one of `stock_models`."""
    import stock_models

    presets = {"molt5_like": "molt5", "bert_like": "encoder"}

    @cache
    def overrides(name):
        folder = tmp_path_factory.mktemp(name)
        getattr(stock_models, name)(folder)
        return f"model={presets.get(name, 'causal')}", f"model.name_or_path={folder}"

    return overrides
