from dataclasses import replace

import pytest

from molglot.evaluation.results import Result
from molglot.metrics.bootstrap import Resampled
from molglot.tasks.base import Summary


@pytest.fixture
def result(tmp_path):
    """Write a run whose examples score `marks` on accuracy, and return the run's folder."""

    def write(
        name,
        marks,
        settings=None,
        *,
        seed=0,
        benchmark="generation",
        version=1,
        data=None,
        sample_seed=0,
        extra=None,
        line=lambda index: {},
        notes=(),
    ):
        marks = marks if isinstance(marks, dict) else dict(enumerate(marks))
        samples = [
            {
                "id": str(index),
                "prompt": f"Make molecule {index}",
                "output": "<smiles>CCN</smiles>",
                "reference": "CCO",
                "status": "ok",
                "scores": {"accuracy": mark},
                "answer": "CCN",
                "tags": {},
                "molecules": {"reference": "CCO", "answer": "CCN"},
            }
            | line(index)
            for index, mark in marks.items()
        ]
        accuracy = Resampled([each["scores"] for each in samples]).mean("accuracy")
        metrics = {"accuracy": replace(accuracy, chance=0.125)} | (extra or {})
        provenance = {
            "model": {"name": "a-model"},
            "task": {"name": benchmark, "version": version},
            "data": {"path": "test.csv", "split": None, "published": None, "checksum": "abc"}
            | (data or {}),
            "seed": sample_seed,
            "settings": {"seed": seed, "decoding.seed": seed} | (settings or {}),
        }
        headline = [each for each in metrics if "/" not in each]
        summary = Summary(metrics, list(notes))
        written = Result(benchmark, len(samples), headline, summary, samples, provenance)
        written.write(tmp_path / name / benchmark)
        return tmp_path / name

    return write
