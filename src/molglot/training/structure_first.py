"""A course that teaches structure first, and the downstream task after."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from molglot.errors import (
    MolglotError,
    require_choice,
    require_count,
    require_number,
)
from molglot.evaluation.benchmark import Benchmark
from molglot.sources.base import Source
from molglot.sources.synthesized import Edits, Questions
from molglot.tasks.base import Prompting
from molglot.tasks.description import Description
from molglot.tasks.editing import Editing
from molglot.tasks.generation import Generation
from molglot.training.course import Course, Stage
from molglot.training.data import Data, OwnBenchmarks, TaskMaker, held_out_keys, without_held_out

DOWNSTREAM = "downstream"


@dataclass(frozen=True, kw_only=True)
class StructureFirst(Data):
    """Questions and edits are made from the molecules of `descriptions`."""

    downstream: str
    downstreams: Mapping[str, Mapping[str, Any]]
    source: Source = field(init=False)
    descriptions: Source
    recognition: TaskMaker
    subtasks: Sequence[str] | None = None
    synthesis_limit: int | None = None
    stages: Mapping[str, Mapping[str, Any]]

    def __post_init__(self) -> None:
        require_choice("data.downstream", self.downstream, self.downstreams)
        chosen = self.downstreams[self.downstream]
        vars(self).update(source=chosen["source"], tasks={self.downstream: chosen["task"]})
        super().__post_init__()
        if (self.steps, self.epochs) != (None, None):
            raise MolglotError("Each stage has its own budget: set data.stages.NAME.steps.")

    def closing(self, chosen: OwnBenchmarks | Sequence[Benchmark]) -> list[Benchmark]:
        benchmarks = super().closing(chosen)
        if isinstance(chosen, OwnBenchmarks):
            plain = OwnBenchmarks(limit=chosen.limit, seed=chosen.seed)
            scored = [name for name in self._taught if name != "description"]
            benchmarks += [plain.of(*self._structure[name], self.limit) for name in scored]
        return benchmarks

    def course(
        self, prompting: Prompting, needs_selfies: bool, closing: Sequence[Benchmark]
    ) -> Course:
        structure_sources = [source for _, source in self._structure.values()]
        downstream = [each for each in closing if each.source not in structure_sources]
        course = replace(super().course(prompting, needs_selfies, downstream), stages=self._stages)
        course.pools = {DOWNSTREAM: course.pools["train"]}
        if self._taught:
            course.held_out |= held_out_keys(self.descriptions)
        for name in self._taught:
            make, source = self._structure[name]
            rows = self.usable(
                without_held_out(source.rows("train"), course.held_out), self.limit, needs_selfies
            )
            self.add_pool(course, name, rows, [make(prompting)])
        if DOWNSTREAM not in self._stages[-1].weights:
            course.validation.clear()
            for make, source in map(self._structure.__getitem__, self._stages[-1].weights):
                self.add_validation(course, source, make(prompting), needs_selfies)
        return course

    @cached_property
    def _structure(self) -> dict[str, tuple[TaskMaker, Source]]:
        ask = partial(Questions, subtasks=self.subtasks) if self.subtasks else Questions
        return {
            "description": (Description, self.descriptions),
            "generation": (Generation, self.descriptions),
            "recognition": (self.recognition, ask(self.descriptions, self.synthesis_limit)),
            "editing": (Editing, Edits(self.descriptions, self.synthesis_limit)),
        }

    @cached_property
    def _taught(self) -> list[str]:
        return [
            name for name in self._structure if any(name in stage.weights for stage in self._stages)
        ]

    @cached_property
    def _stages(self) -> list[Stage]:
        stages = []
        for name, stage in self.stages.items():
            require_count(f"data.stages.{name}.steps", stage["steps"], least=0)
            for task, weight in stage["weights"].items():
                require_choice(
                    f"A task in data.stages.{name}.weights", task, (*self._structure, DOWNSTREAM)
                )
                require_number(f"data.stages.{name}.weights.{task}", weight)
            weights = {task: weight for task, weight in stage["weights"].items() if weight}
            if stage["steps"] and weights:
                stages.append(Stage(name, weights, stage["steps"]))
        if not stages:
            raise MolglotError("data.stages: no stage has both steps and a task of some weight.")
        return stages
