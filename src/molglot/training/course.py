"""What a run is taught: stages, each a weighted mixture of pools of lessons."""

from dataclasses import dataclass, field
from typing import NamedTuple

from molglot.records import Example
from molglot.tasks.base import Task


class Lesson(NamedTuple):
    """An example, to be shown under one of `spellings`: rewrites, or None for the data's own.

    With no task, its molecule serves the invariance loss alone.
    """

    task: Task | None
    example: Example
    spellings: tuple[str | None, ...] = (None,)


@dataclass(frozen=True)
class Stage:
    """`weights` are by pool. Its budget is `steps`, or else `epochs` over its lessons."""

    name: str
    weights: dict[str, float]
    steps: int | None = None
    epochs: float = 1


@dataclass
class Course:
    pools: dict[str, list[Lesson]]
    stages: list[Stage]
    validation: list[tuple[Task, list[Example]]]
    #: InChIKey first blocks: of the training data, and of every validation and test set in use.
    trained_on: set[str]
    held_out: set[str]
    notes: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def lessons(self) -> list[Lesson]:
        return [lesson for pool in self.pools.values() for lesson in pool]
