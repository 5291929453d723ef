from collections import Counter

import pytest

from molglot.metrics.bootstrap import Estimate
from molglot.report import failures
from molglot.report.charts import charts_of
from molglot.report.page import as_html
from molglot.report.published import published_on
from molglot.report.study import Study


@pytest.mark.parametrize(
    ("published", "shown"),
    [("MolLangBench test", True), ("MolLangBench extended", False), (None, False)],
)
def test_published_figures_stand_only_beside_their_own_data(result, published, shown):
    page = as_html(Study.read([result("a", [1], data={"published": published})]))
    assert ("<th>GPT-5</th><td>0.430</td>" in page) is shown
    assert ("Source: MolLangBench poster" in page) is shown


@pytest.mark.parametrize(
    ("task", "data", "model", "metric", "figure"),
    [
        ("captioning", "ChEBI-20", "MolT5-base", "hydrogen/meteor", "0.329"),
        ("text_to_molecule", "ChEBI-20", "MolT5-base", "morgan", "0.6020"),
        ("amore", "ChEBI-20", "Text+Chem T5-augm", "kekule/acc1", "0.7709"),
        ("recognition", "MolLangBench", "GPT-5", "paper_localization", "0.862"),
        ("editing", "MolLangBench", "GPT-5", "accuracy", "0.855"),
        ("ms_to_smiles", "MassSpecGym", "DiffMS", "top10_accuracy", "0.0425"),
    ],
)
def test_published_figures_are_in_their_columns(task, data, model, metric, figure):
    tables = [each.figures([metric]) for each in published_on(task, f"{data} test")]
    assert [each[model] for each in tables if model in each] == [{metric: figure}]


@pytest.mark.parametrize(
    ("slices", "title", "points"),
    [
        ("hydrogen original benzene", "Robustness to rewrites", "original hydrogen"),
        ("kekule/layer_10 kekule/decoder_layer_0 kekule/layer_2", "AMORE by layer", "2 10 d0"),
        ("mass_800+ mass_0-200 mass_200-400", "By mass", "0-200 200-400 800+"),
    ],
)
def test_slices_are_plotted_in_order(result, slices, title, points):
    extra = {f"{name}/accuracy": Estimate(0.5) for name in slices.split()}
    study = Study.read([result("a", [1], extra=extra)])
    [chart] = charts_of(study.sections[0])
    assert [" ".join(panel) for panel in chart.panels.values()] == [points]
    assert f'alt="{title}" src="data:image/svg+xml' in as_html(study)


def test_failures_are_bounded_and_keep_rare_statuses(result, tmp_path, monkeypatch):
    monkeypatch.setattr(failures, "draw_png", lambda smiles, size: b"")

    def line(index):
        return {"status": "cut off", "output": "C" * 100_000} if index == 7 else {}

    for seed in range(10):
        result(f"r{seed}", [0] * 50 + [1] * 5, seed=seed, line=line)
    shown, total, _ = failures.choose_failures(Study.read([tmp_path]))
    assert total == 500
    assert Counter(each.status for each in shown) == {"wrong": 110, "cut off": 10}
    assert max(len(each.output) for each in shown) < 1300


@pytest.mark.parametrize(
    ("answer", "validity", "picture"),
    [
        ("CCN,CCC", 1, b"\x89PNG"),
        ("C1CC,CCC", 1, "not a valid molecule"),
        ("[C][C]", 0, "not a valid molecule"),
        ("", 0, "no answer"),
        ("C" * 900, 1, "too large to draw"),
    ],
    ids=["ranked", "invalid first", "refused by the scorer", "none", "huge"],
)
def test_the_first_answer_is_drawn_if_it_is_a_molecule(result, answer, validity, picture):
    line = {
        "molecules": {"reference": "CCO", "answer": answer},
        "scores": {"accuracy": 0, "validity": validity},
    }
    [failure], _, _ = failures.choose_failures(Study.read([result("a", [0], line=lambda _: line)]))
    assert failure.panels[-1].picture.startswith(picture)


def test_means_are_shown_without_the_samples(result):
    runs = [result(name, [1, 0], {"model": name}) for name in "ab"]
    (runs[0] / "generation/samples.jsonl").unlink()
    page = as_html(Study.read(runs))
    assert page.count("<b>0.500</b>") == 2
    assert page.count("samples.jsonl is missing or damaged") == 2
