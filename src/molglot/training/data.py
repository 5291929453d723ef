"""One source's splits as a course: sampled, augmented, and guarded against leaks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from molglot.chem.rewrites import REWRITES
from molglot.errors import (
    MolglotError,
    require_choice,
    require_choices,
    require_count,
    require_number,
)
from molglot.evaluation.benchmark import Benchmark, all_keys, apart_from, only_encodable
from molglot.evaluation.task_benchmark import TaskBenchmark
from molglot.sources.base import Rows, Source
from molglot.sources.splits import HELD_OUT, sample
from molglot.synthesis.made import make_descriptions
from molglot.tasks.base import Prompting, Task
from molglot.training.course import Course, Lesson, Stage

TaskMaker = Callable[..., Task]


@dataclass(frozen=True, kw_only=True)
class OwnBenchmarks:
    """Close a run with its data's own tasks, on their test split or on `path`."""

    path: str | None = None
    split: str | None = None
    limit: int | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    seed: int = 0
    rewrites: Sequence[str] = ()

    def of(self, task: TaskMaker, source: Source, limit: int | None) -> Benchmark:
        return TaskBenchmark(
            source=source if self.path is None else source.at(self.path, self.columns),
            split=self.split or ("test" if self.path is None else None),
            limit=self.limit or limit,
            seed=self.seed,
            rewrites=self.rewrites,
            task=task,
        )


@dataclass(frozen=True, kw_only=True)
class Data:
    """`direction` picks one of `tasks`, or both. Samples do not change with the run's seed."""

    source: Source
    tasks: Mapping[str, TaskMaker] = field(default_factory=dict)
    direction: str = "both"
    limit: int | None = None
    validation_limit: int | None = None
    epochs: float | None = 1
    steps: int | None = None
    augment: str = "none"
    rewrites: Sequence[str] = ()
    describe_first: bool = False
    remove_overlap: bool = False

    def __post_init__(self) -> None:
        require_count("data.limit", self.limit)
        require_count("data.validation_limit", self.validation_limit, least=0)
        require_count("data.steps", self.steps)
        require_number("data.epochs", self.epochs, unset=True)
        require_choice("data.augment", self.augment, ("none", "fixed", "fresh"))
        require_choice("data.direction", self.direction, (*self.tasks, "both"))
        require_choices("data.rewrites", self.rewrites, REWRITES)

    def task_makers(self) -> list[TaskMaker]:
        return [make for name, make in self.tasks.items() if self.direction in (name, "both")]

    def closing(self, chosen: OwnBenchmarks | Sequence[Benchmark]) -> list[Benchmark]:
        if isinstance(chosen, OwnBenchmarks):
            return [chosen.of(task, self.source, self.limit) for task in self.task_makers()]
        return [benchmark.on_test_split_of(self.source, self.limit) for benchmark in chosen]

    def course(
        self, prompting: Prompting, needs_selfies: bool, closing: Sequence[Benchmark]
    ) -> Course:
        tested = [row for each in closing for row in each.source.rows(each.split).examples]
        held_out = held_out_keys(self.source) | all_keys(tested)
        rows = self.source.rows("train")
        rows = self._guarded(rows, held_out)
        rows = self.usable(rows, self.limit, needs_selfies)
        rows = _with_descriptions(rows) if self.describe_first else rows
        course = Course(
            {}, [Stage("train", {"train": 1}, self.steps, self.epochs or 0)], [], set(), held_out
        )
        makers = self.task_makers()
        self.add_pool(course, "train", rows, [make(prompting) for make in makers] or [None])
        for make in makers:
            task = make(prompting, **make(prompting).validation_options)
            self.add_validation(course, self.source, task, needs_selfies)
        return course

    def add_validation(
        self, course: Course, source: Source, task: Task, needs_selfies: bool
    ) -> None:
        if self.validation_limit != 0:
            limit = min(filter(None, (self.limit, self.validation_limit)), default=None)
            rows = self.usable(source.rows("validation"), limit, needs_selfies)
            course.validation.append((task, [task.pose(row) for row in rows.examples]))
            _record(course, "validation", rows)

    def usable(self, rows: Rows, limit: int | None, needs_selfies: bool) -> Rows:
        rows = rows.keeping(sample(rows.examples, limit, 0))
        return only_encodable(rows) if needs_selfies else rows

    def add_pool(self, course: Course, name: str, rows: Rows, tasks: Sequence[Task | None]) -> None:
        if not rows.examples:
            raise MolglotError(f"No {name} rows are left to train on. {' '.join(rows.notes[-2:])}")
        kinds = (None, *self.rewrites) if self.augment != "none" else (None,)
        spellings = [(kind,) for kind in kinds] if self.augment == "fixed" else [kinds]
        course.pools[name] = [
            Lesson(task, example, each)
            for task in tasks
            for example in (map(task.pose, rows.examples) if task else rows.examples)
            for each in spellings
        ]
        course.trained_on |= all_keys(rows.examples)
        _record(course, name, rows)

    def _guarded(self, rows: Rows, held_out: set[str]) -> Rows:
        """A split's own overlap stays unless asked, so that a paper's recipe stays comparable."""
        clean = without_held_out(rows, held_out)
        if self.remove_overlap or len(clean.examples) == len(rows.examples):
            return clean
        note = (
            f"{len(rows.examples) - len(clean.examples):,} of {len(rows.examples):,} rows share an "
            "InChIKey first block with validation or test molecules. They stay, unless "
            "data.remove_overlap=true."
        )
        return replace(rows, notes=[*rows.notes, note])


def held_out_keys(source: Source) -> set[str]:
    return {key for split in HELD_OUT for key in all_keys(source.rows(split).examples)}


def without_held_out(rows: Rows, held_out: set[str]) -> Rows:
    kept = apart_from(rows.examples, held_out)
    return rows.keeping(
        kept, "share an InChIKey first block with validation or test molecules, and are removed"
    )


def _with_descriptions(rows: Rows) -> Rows:
    made = make_descriptions([row.inputs["smiles"] for row in rows.examples])
    described = [
        replace(row, inputs={**row.inputs, **columns})
        for row, columns in zip(rows.examples, made, strict=True)
        if isinstance(columns, dict)
    ]
    return rows.keeping(described, "have no structure description to put first, and are left out")


def _record(course: Course, name: str, rows: Rows) -> None:
    said = {note.split(": ", 1)[1] for note in course.notes}
    course.notes += [
        f"{name}: {note}" for note in rows.notes if note not in said or "InChIKey" in note
    ]
    course.skipped = list(dict.fromkeys(course.skipped + rows.skipped))
