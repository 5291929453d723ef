import json

import numpy as np
import pytest

import molglot
from molglot.metrics.bootstrap import Estimate
from molglot.report.study import Study

A, B = {"model": "a"}, {"model": "b"}


def comparison_of(*folders):
    [section] = Study.read(folders).sections
    [comparison] = section.comparisons
    return comparison


def difference_of(*folders):
    [difference] = comparison_of(*folders).differences
    return difference


def test_pairing_by_id_finds_a_gain_that_the_spread_of_examples_hides(result):
    marks = np.linspace(0, 0.9, 50).tolist()
    better = {index: marks[index] + 0.01 for index in reversed(range(10, 50))}
    difference = difference_of(result("a", marks, A), result("b", better, B))
    assert (difference.shared, difference.verdict) == (40, "higher")
    assert (difference.value.low, difference.value.high) == pytest.approx((0.01, 0.01))


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([1, 0] * 30, [1, 0] * 30, "within noise: no example differs"),
        ([1, 0] * 30, [0, 1] * 29 + [1, 1], "within noise"),
        ([0] * 60, [1] * 5 + [0] * 55, "within noise: too few examples differ"),
        ([1] * 60, [0] * 12 + [1] * 48, "lower"),
    ],
)
def test_verdicts(result, before, after, verdict):
    assert difference_of(result("a", before, A), result("b", after, B)).verdict == verdict


@pytest.mark.parametrize(
    ("levels", "verdict"), [((0.35, 0.55, 0.9), "within noise"), ((0.59, 0.6, 0.61), "higher")]
)
def test_a_gain_must_outweigh_the_seeds(result, tmp_path, levels, verdict):
    for seed, level in enumerate(levels):
        result(f"a{seed}", [0.5] * 30, A, seed=seed)
        result(f"b{seed}", [level] * 30, B, seed=seed)
    difference = difference_of(tmp_path)
    assert (difference.value.mean, difference.verdict) == (pytest.approx(0.1), verdict)


def test_seeds_that_drew_the_same_sample_are_paired(result, tmp_path):
    for seed, level in enumerate((0.1, 0.4, 0.7)):
        drawn = {"seed": seed, "sample_seed": seed, "data": {"checksum": str(seed)}}
        for name, gain in (("a", 0), ("b", 0.05)):
            marks = dict.fromkeys(range(20 * seed, 20 * seed + 20), level + gain)
            result(f"{name}{seed}", marks, {"model": name, "benchmark.limit": 20}, **drawn)
    difference = difference_of(tmp_path)
    assert (difference.shared, difference.verdict) == (60, "higher")
    assert difference.value.low == pytest.approx(0.05)


def test_the_spectra_of_a_molecule_count_as_one(result):
    def verdict(name, cluster):
        def line(index):
            return {"tags": {"cluster": str(cluster(index))}}

        worse = result(f"{name}/a", [0] * 100, A, line=line)
        return difference_of(worse, result(f"{name}/b", [1] * 20 + [0] * 80, B, line=line)).verdict

    assert verdict("apart", lambda index: index) == "higher"
    assert verdict("together", lambda index: index // 10) == "within noise"


def test_what_is_no_mean_of_examples_is_left_out(result):
    def line(index):
        return {"scores": {"accuracy": 1, "bleu": 0.5}}

    extra = {"bleu": Estimate(0.4), "fcd": Estimate(8.0)}
    runs = [result(each["model"], [1] * 9, each, extra=extra, line=line) for each in (A, B)]
    comparison = comparison_of(*runs)
    assert [each.metric for each in comparison.differences] == ["accuracy"]
    assert comparison.notes[0] == "Left out, as not a mean of per-example scores: bleu, fcd."
    assert comparison.notes[1].startswith("One seed only")


@pytest.mark.parametrize(
    ("benchmark", "change", "reason"),
    [
        ("generation", {"version": 2}, "task version 2, not 1"),
        ("generation", {"marks": {"x": 1}}, "share no example ids"),
        (
            "generation",
            {"data": {"checksum": "other"}, "line": lambda index: {"reference": "CCC"}},
            "the id 0 names different examples",
        ),
        ("amore", {"marks": [1] * 8}, "a rank depends on all the other molecules"),
    ],
)
def test_unlike_examples_are_not_paired(result, benchmark, change, reason):
    other = result("b", **{"marks": [1] * 9, "settings": B, "benchmark": benchmark} | change)
    comparison = comparison_of(result("a", [0] * 9, A, benchmark=benchmark), other)
    assert not comparison.differences
    assert reason in comparison.notes[0]


def test_many_groups_are_each_set_against_the_first(result):
    [section] = Study.read([result(name, [1, 0], {"model": name}) for name in "edcba"]).sections
    pairs = [(each.group.label[-1], each.baseline.label[-1]) for each in section.comparisons]
    assert pairs == [(name, "e") for name in "dcba"]


def test_real_evaluations_differ_by_the_mean_over_subtasks(tmp_path):
    """30 halogen and 10 benzene questions. Only benzene improves: by 1/2 overall, not 1/4."""
    rows = [("C" * n + "F", "halogen_atoms", 1, f"[{n}]") for n in range(1, 31)]
    rows += [("C" * n + "O", "benzene", 0, "") for n in range(1, 11)]
    data = tmp_path / "questions.csv"
    lines = (",".join(map(str, row)) for row in rows)
    data.write_text("\n".join(["smiles,task,result_1,result_2", *lines]))
    for name, benzenes in (("a", 7), ("b", 0)):
        answers = [
            {"id": f"{n}{variant}", "output": f"<count>{1 if n < 30 else benzenes}</count>"}
            for n in range(40)
            for variant in ("", ":kekule")
        ]
        saved = tmp_path / f"{name}.jsonl"
        saved.write_text("\n".join(map(json.dumps, answers)))
        molglot.evaluate(
            *("benchmark=recognition", f"benchmark.path='{data}'", "benchmark.rewrites=[kekule]"),
            *(f"predictions='{saved}'", f"output_dir='{tmp_path / name}'", "logger=csv"),
        )
    comparison = comparison_of(tmp_path)
    assert comparison.group.label == "model=b.jsonl"
    found = {each.metric: (each.value.mean, each.shared) for each in comparison.differences}
    assert found == dict.fromkeys(("accuracy", "localization", "kekule/accuracy"), (0.5, 40))
