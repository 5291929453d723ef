"""Running benchmarks and showing their results, for both `train` and `evaluate`."""

from collections.abc import Sequence
from typing import Any

from tabulate import tabulate

from molglot.evaluation.benchmark import Benchmark, Setup
from molglot.evaluation.results import Result
from molglot.report import write_report
from molglot.report.scales import figure
from molglot.tracking import Tracker

REPORT = "report.html"

_MOLLANGBENCH = ["recognition", "editing", "generation"]


def score_all(benchmarks: Sequence[Benchmark], setup: Setup, tracker: Tracker) -> list[Result]:
    results = []
    for benchmark in benchmarks:
        results.append(result := benchmark.run(setup))
        tracker.log_result(result)
        print(_described(result))
    if [result.benchmark for result in results] == _MOLLANGBENCH:
        print(_mollangbench_table(results))
    if results:
        write_report([setup.output_dir], setup.output_dir / REPORT)
        print(f"\nReport: {setup.output_dir / REPORT}")
    return results


def _described(result: Result) -> str:
    """The headline metrics, then each slice under the first of them."""
    metrics = result.metrics()
    names = [name for name in result.headline if name in metrics]
    first = result.headline[0]
    sliced = (f"/{first}", f"/{first}_drop", "/accuracy_gain", "/unchanged")
    names += [name for name in metrics if "/" not in name and name not in names]
    names += [
        name
        for name in metrics
        if name.count("/") == 1 and name.endswith(sliced) and name not in names
    ]
    rows = [
        (
            name,
            figure(each["value"]),
            f"{figure(each['low'])} to {figure(each['high'])}" if "low" in each else "",
            figure(each.get("chance")),
        )
        for name, each in ((name, metrics[name]) for name in names)
    ]
    table = tabulate(
        rows,
        (f"{result.benchmark} (n={result.n:,})", "value", "95% interval", "chance"),
        disable_numparse=True,
    )
    tokens = result.provenance.get("tokens") if result.provenance["engine"] == "api" else None
    spent = (
        [f"Tokens: {tokens['prompt']:,} in prompts, {tokens['completion']:,} in replies."]
        if tokens
        else []
    )
    return "\n".join(["", table, *(f"Note: {note}" for note in result.summary.notes), *spent])


def _mollangbench_table(results: Sequence[Result]) -> str:
    """As the paper lays it out."""
    recognition, editing, generation = (result.metrics() for result in results)

    def cell(metrics: dict[str, Any], *names: str) -> str:
        return " / ".join(
            figure(metrics[name]["value"]) if name in metrics else "-" for name in names
        )

    subtasks = [
        name.split("/")[0]
        for name in recognition
        if name.count("/") == 1 and name.endswith("/accuracy")
    ]
    rows = [
        (name, cell(recognition, f"{name}/accuracy", f"{name}/localization")) for name in subtasks
    ]
    rows.append(
        (
            "recognition (accuracy / localization)",
            cell(recognition, "accuracy", "paper_localization"),
        )
    )
    for name, metrics in (("editing", editing), ("generation", generation)):
        rows.append(
            (
                f"{name} (validity / tanimoto / accuracy)",
                cell(metrics, "validity", "tanimoto", "accuracy"),
            )
        )
    return "\n" + tabulate(rows, ("MolLangBench", ""), disable_numparse=True)
