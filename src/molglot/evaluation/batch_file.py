"""Benchmarks' prompts as an OpenAI batch file."""

from collections.abc import Sequence
from pathlib import Path

from molglot.errors import MolglotError
from molglot.evaluation.benchmark import Benchmark, Setup
from molglot.evaluation.task_benchmark import TaskBenchmark
from molglot.files import write_json_lines
from molglot.models.api import ApiModel
from molglot.models.openai_format import messages


def write_batch_file(benchmarks: Sequence[Benchmark], setup: Setup, path: Path) -> int:
    """Returns the number of requests. Ids name their benchmark only where a file holds several."""
    asking = [each for each in benchmarks if isinstance(each, TaskBenchmark)]
    if not isinstance(setup.model, ApiModel) or not asking:
        raise MolglotError("requests=FILE needs model=api, and a benchmark that has prompts.")
    options = setup.model.options(setup.decoding)
    exams = {f"{each.name}/" * (len(asking) > 1): each.prepare(setup) for each in asking}
    lines = [
        {
            "custom_id": prefix + example.id,
            "method": "POST",
            "url": "/v1/chat/completions",
            "body": options | {"messages": messages(exam.task.request(example))},
        }
        for prefix, exam in exams.items()
        for example in exam.examples
    ]
    write_json_lines(path, lines)
    return len(lines)
