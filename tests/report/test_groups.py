import shutil

import numpy as np
import pytest

from molglot.errors import MolglotError
from molglot.metrics.bootstrap import Estimate
from molglot.report.intervals import Value, over_seeds, seed_margin
from molglot.report.study import Study

HALF = [1, 0] * 20


def section_of(*folders):
    [section] = Study.read(folders).sections
    return section


def test_a_sweep_is_grouped_by_what_differs_besides_seeds(result, tmp_path):
    for job in range(12):
        notation = ("smiles", "selfies")[job // 6]
        settings = {"notation": notation, "batch_size": 16, "output_dir": f"/sweep/{job}"}
        result(f"sweep/{job}", [1] * job + [0] * (20 - job), settings, seed=job % 6)
    section = section_of(tmp_path / "sweep")
    assert section.differing == {"notation": ["smiles", "selfies"]}
    assert [group.label for group in section.groups] == ["notation=smiles", "notation=selfies"]
    values = [group.metrics["accuracy"] for group in section.groups]
    assert [(each.seeds, each.chance) for each in values] == [(6, 0.125)] * 2
    assert [each.mean for each in values] == pytest.approx([2.5 / 20, 8.5 / 20])


@pytest.mark.parametrize(
    ("one", "other", "labels"),
    [
        ({"model": "a", "model.beams": 1}, {"model": "b", "model.beams": 5}, "model=a|model=b"),
        ({"predictions": "/x/a/p"}, {"predictions": "/x/b/p"}, "model=a/p|model=b/p"),
        ({"model": "t5"}, {"model": "t5", "data": "chebi20"}, "t5|data=chebi20"),
        ({"beams": None}, {"beams": 5}, "beams=null|beams=5"),
    ],
    ids=["a preset stands for its settings", "paths", "stock and trained", "null"],
)
def test_labels(result, one, other, labels):
    section = section_of(result("a", HALF, one), result("b", HALF, other))
    assert "|".join(group.label for group in section.groups) == labels


def test_a_setting_that_the_labels_omit_is_still_listed(result):
    one = result("a", HALF, {"notation": "smiles", "batch_size": 8})
    other = result("b", HALF, {"notation": "selfies", "batch_size": 16})
    assert list(section_of(one, other).differing) == ["notation", "batch_size"]


def test_a_copy_is_no_further_seed(result, tmp_path):
    run = result("a", HALF)
    shutil.copytree(run, tmp_path / "copy")
    section = section_of(run, tmp_path)
    assert [len(group.runs) for group in section.groups] == [1]
    assert section.notes == ["copy repeats a, and is counted once."]


def test_one_seed_with_two_scores_is_not_averaged(result):
    section = section_of(result("old", HALF), result("new", [1] * 40))
    assert [group.label for group in section.groups] == ["a-model (old)", "a-model (new)"]
    assert "shown apart" in section.notes[0]


def test_seeds_that_drew_their_own_samples_are_one_group(result):
    runs = [
        result(f"r{n}", HALF, {"benchmark.limit": 40}, seed=n, sample_seed=n, data={"checksum": n})
        for n in range(3)
    ]
    assert [len(group.runs) for group in section_of(*runs).groups] == [3]


@pytest.mark.parametrize(
    ("change", "flag"),
    [
        ({"version": 2}, "task version 2, not 1"),
        ({"data": {"checksum": "edited"}, "sample_seed": 2}, "other data"),
        ({"marks": HALF[:38], "settings": {"notation": "selfies"}}, "38 examples, not 40"),
        (
            {"data": {"checksum": "x"}, "settings": {"benchmark.limit": 40}},
            "another sample of the data",
        ),
    ],
)
def test_unlike_results_are_flagged_and_never_pooled(result, change, flag):
    odd = result("odd", **{"marks": HALF, "seed": 2} | change)
    section = section_of(result("a", HALF), result("b", HALF, seed=1), odd)
    flags = [(len(group.runs), section.flag(group)) for group in section.groups]
    assert flags == [(2, ""), (1, flag)]


def test_a_public_split_is_the_same_data_in_any_file(result):
    runs = [
        result(name, HALF, {"model": name}, data={"checksum": name, "published": "ChEBI-20 test"})
        for name in "ab"
    ]
    section = section_of(*runs)
    assert [section.flag(group) for group in section.groups] == ["", ""]


def test_a_metric_that_a_seed_lacks_counts_only_the_others(result):
    runs = result("a", HALF, extra={"fcd": Estimate(8.0)}), result("b", HALF, seed=1)
    assert section_of(*runs).groups[0].metrics["fcd"] == Value(8.0, seeds=1)


def test_unfinished_and_damaged_results_are_named(result, tmp_path):
    result("good", HALF)
    (result("bad", HALF, seed=1) / "generation/metrics.json").write_text("{")
    (tmp_path / "crashed").mkdir()
    (tmp_path / "crashed/run.json").touch()
    study = Study.read([tmp_path])
    assert [run.name for run in study.sections[0].groups[0].runs] == ["good"]
    assert "crashed is left out" in study.notes[0]
    assert "bad/generation/metrics.json is damaged" in study.notes[1]
    with pytest.raises(MolglotError, match=r"nothing to report.*damaged"):
        Study.read([tmp_path / "bad"])


def test_the_seeds_margin_is_the_t_interval():
    assert seed_margin([1, 2, 3]) == pytest.approx(4.302653 / 3**0.5)
    assert seed_margin([1, 2, 3], [5, 6, 7]) == pytest.approx(2.776445 * (2 / 3) ** 0.5)
    assert seed_margin([1], [2, 2]) == 0


def test_equal_seeds_do_not_narrow_the_interval():
    assert over_seeds([Value(0.5, 0.25, 0.75)] * 4) == Value(0.5, 0.25, 0.75, seeds=4)


def test_a_rate_stays_between_0_and_1(result):
    value = section_of(result("a", [0] * 9), result("b", [1] * 9, seed=1)).groups[0].metrics
    assert (value["accuracy"].low, value["accuracy"].high) == (0, 1)


@pytest.mark.parametrize(("seed_spread", "example_spread"), [(1, 0.01), (0.01, 1), (1, 1)])
def test_intervals_cover_the_truth_whichever_noise_is_larger(seed_spread, example_spread):
    random = np.random.default_rng(0)
    half = 1.96 * example_spread
    covered = 0
    for _ in range(1000):
        means = random.normal(0, example_spread) + random.normal(0, seed_spread, 3)
        value = over_seeds([Value(mean, mean - half, mean + half) for mean in means.tolist()])
        covered += value.low <= 0 <= value.high
    assert 930 <= covered <= 995
