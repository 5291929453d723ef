from collections import Counter

import pytest
from toys import BARE, CAPTIONS, SMALL, curve, weights, write_table

import molglot
from molglot.chem.identity import skeleton_keys
from molglot.chem.parsing import canonical, parse
from molglot.cli.building import build, build_benchmarks
from molglot.cli.configs import compose
from molglot.cli.main import main
from molglot.training.job import Job
from molglot.training.module import FineTuning
from molglot.training.schedule import Optimization
from molglot.training.steps import spelled


def job(*overrides):
    config = compose("train", [*SMALL, *overrides]).config
    recipe = build(config["make"])
    return Job(recipe, recipe.data.closing(build_benchmarks(config["benchmark"])))


def keys(pool):
    return set(skeleton_keys(s for task, example, _ in pool for s in task.molecules(example)))


@pytest.fixture(scope="module")
def structure_first(captions, tmp_path_factory):
    """The descriptions are of every molecule, held-out ones too."""
    descriptions = tmp_path_factory.mktemp("descriptions") / "descriptions.jsonl"
    main(["synthesize", "descriptions", str(captions), "-o", str(descriptions)])
    stages = ("data.stages.structure.steps=3", "data.stages.downstream.steps=3")
    return (
        "data=structure_first",
        f"data.path={captions}",
        f"data.descriptions={descriptions}",
        *stages,
    )


def test_a_published_splits_overlap_is_reported_and_removed_on_request(reference_data):
    given = ("data=chebi20", f"data.path={reference_data}/chebi20-small", "data.validation_limit=0")
    given += ("model.max_target_tokens=2000",)
    kept, removed = job(*given).course, job(*given, "data.remove_overlap=true").course
    assert "260 of 3,000" in kept.notes[0]
    assert (len(kept.lessons()), len(removed.lessons())) == (3_000, 2_740)


def test_one_file_is_split_by_molecule_before_augmentation(tmp_path):
    twice = [
        (molglot.rewrite(s, kind), text)
        for s, text in CAPTIONS.items()
        for kind in ("kekule", "random")
    ]
    file = write_table(tmp_path / "twice.csv", ("smiles", "text"), twice)
    course = job("data=augmented", f"data.path={file}").course
    assert len(course.lessons()) == 32 * 2 * 4
    assert len(course.held_out) == 8
    assert not keys(course.lessons()) & course.held_out


def test_fresh_rewrites_change_each_epoch_and_keep_the_molecule(captions):
    fresh = (
        "data.augment=fresh",
        "data.rewrites=[random,hydrogen]",
        "data.direction=text_to_molecule",
    )
    lesson = job("data=chebi20", f"data.path={captions}", *fresh).course.lessons()[20]
    targets = {spelled(lesson, f"0:{epoch}")[1] for epoch in range(12)}
    assert len(targets) > 2
    assert {canonical(parse(each)) for each in targets} == {
        canonical(parse(lesson.example.reference))
    }


def test_an_epoch_shows_each_lesson_once(captions):
    schedule = job("data=chebi20", f"data.path={captions}", "batch_size=8").schedule
    shown = Counter(lesson.example.id for step in range(8) for lesson, _ in schedule.lessons(step))
    assert (len(shown), set(shown.values()), schedule.steps) == (32, {2}, 40)


def test_a_target_is_never_trained_cut_short(tmp_path):
    rows = [(smiles, text + " More." * 99 * ("Cl" in smiles)) for smiles, text in CAPTIONS.items()]
    write_table(tmp_path / "train.csv", ("smiles", "text"), rows[:-2])
    for split, row in zip(("validation", "test"), rows[-2:], strict=True):
        write_table(tmp_path / f"{split}.csv", ("smiles", "text"), [row])
    course = job("data=chebi20", f"data.path={tmp_path}", "model.max_target_tokens=64").course
    assert len(course.lessons()) == 38 - 5
    assert any("5 rows have a target past" in note for note in course.notes)


def test_both_notations_can_train_on_the_same_rows(tmp_path):
    rows = [*CAPTIONS.items(), *((f"*{smiles}", "A group.") for smiles in CAPTIONS)]
    file = write_table(tmp_path / "groups.csv", ("smiles", "text"), rows)
    smiles, selfies = (
        [
            lesson.example.id
            for lesson in job("data=chebi20", f"data.path={file}", each).course.lessons()
        ]
        for each in ("encodable_only=true", "notation=selfies")
    )
    assert smiles == selfies
    assert all(int(each) < 40 for each in smiles)


def test_warm_up_and_decay():
    rates = [Optimization(1.0, warmup=0.2).rate(step, 10) for step in range(10)]
    assert rates == [0.5, 1, 1, 0.875, 0.75, 0.625, 0.5, 0.375, 0.25, 0.125]


@pytest.mark.parametrize("notation", ["smiles", "selfies"])
def test_structure_comes_first_by_weight_and_never_leaks(structure_first, tmp_path, notation):
    others = write_table(tmp_path / "b.csv", ("smiles", "text"), list(CAPTIONS.items())[:9])
    made = job(
        *(*structure_first, f"notation={notation}", "data.augment=fresh", "batch_size=100"),
        *("benchmark=captioning", f"benchmark.path={others}", "data.describe_first=true"),
    )
    first, last = (Counter(pair.task for pair in made.steps[step].pairs) for step in (0, 5))
    tasks = ("description", "generation", "recognition", "editing")
    assert first == pytest.approx(dict.fromkeys(tasks, 25), abs=2)
    assert last["captioning"] == pytest.approx(85, abs=2)
    assert set(skeleton_keys(list(CAPTIONS)[:9])) < made.course.held_out
    for name in tasks:
        assert not keys(made.course.pools[name]) & made.course.held_out
    assert any(
        note.startswith("generation") and "are removed" in note for note in made.course.notes
    )
    assert spelled(made.course.pools["downstream"][0], "")[1].startswith("<think>")


def test_a_run_resumes_within_a_stage_and_logs_each_tasks_loss(
    structure_first, tmp_path, monkeypatch
):
    settings = (
        *SMALL,
        *BARE,
        *structure_first,
        "checkpoint_every=1",
        "trainer.log_every_n_steps=1",
    )
    whole = molglot.train(*settings, f"output_dir={tmp_path}/whole")
    with monkeypatch.context() as patch:
        patch.setattr(
            FineTuning, "on_train_batch_start", lambda self, step, index: 1 / (2 - step.number)
        )
        with pytest.raises(ZeroDivisionError):
            molglot.train(*settings, f"output_dir={tmp_path}/broken")
    resumed = weights(molglot.train(f"resume={tmp_path}/broken"))
    assert all(each.equal(resumed[name]) for name, each in weights(whole).items())
    assert list(curve(whole, "train/captioning/loss")) == [4, 5, 6]
    assert list(curve(whole, "train/description/loss")) == [1, 2, 3]


@pytest.mark.parametrize(
    ("kind", "data", "benchmark"),
    [
        ("descriptions", "mollangdata", "generation"),
        ("edits", "edits", "editing"),
        ("recognition", "recognition", "recognition"),
    ],
)
def test_synthesized_files_are_training_data_and_benchmarks(
    captions, tmp_path, kind, data, benchmark
):
    file = tmp_path / "made.jsonl"
    main(["synthesize", kind, str(captions), "-o", str(file)])
    given = (
        f"data={data}",
        f"data.path={file}",
        "trainer.max_steps=1",
        f"output_dir={tmp_path}/run",
    )
    run = molglot.train(*SMALL, *BARE, *given)
    results = molglot.evaluate(
        *(f"run={run}", f"benchmark={benchmark}", f"benchmark.path={file}", "logger=csv"),
        *("decoding.max_new_tokens=2", f"output_dir={tmp_path}/scores"),
    )
    assert results[benchmark]["n"] == len(file.read_text().splitlines()) > 30


def test_an_editing_test_sets_products_are_held_out(structure_first, tmp_path):
    rows = [("CCCCCC", "Change it.", smiles) for smiles in list(CAPTIONS)[:9]]
    header = ("original_smiles", "edit_instructions", "edited_smiles")
    edits = write_table(tmp_path / "edits.csv", header, rows)
    course = job(*structure_first, "benchmark=editing", f"benchmark.path={edits}").course
    assert not keys(course.pools["generation"]) & set(skeleton_keys(list(CAPTIONS)[:9]))


def test_validation_follows_the_last_stage(structure_first):
    course = job(*structure_first, "data.stages.downstream.steps=0").course
    assert [task.name for task, _ in course.validation] == list(course.stages[-1].weights)


def test_a_named_benchmark_keeps_its_own_settings_and_a_public_one_its_own_data(captions):
    def closing(*overrides):
        config = compose("train", [f"data.path={captions}", *overrides]).config
        return build(config["make"]).data.closing(build_benchmarks(config["benchmark"]))[0].source

    spectra = closing("data=massspecgym", "benchmark=ms_to_smiles", "benchmark.max_peaks=2")
    assert (spectra.path, spectra.max_peaks) == (captions, 2)
    assert closing("data=edits", "benchmark=editing").path is None
