import os
from pathlib import Path

import pytest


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
