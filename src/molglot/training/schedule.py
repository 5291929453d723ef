"""Which lessons each step takes, and at what learning rate: a pure function of the step's number.

That is what makes a resumed run exact, and a run on two devices equal to a run on one.
"""

import math
import zlib
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from molglot.errors import (
    MolglotError,
    require_choice,
    require_count,
    require_number,
)
from molglot.training.course import Course, Lesson, Stage

_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Optimization:
    """`warmup` is a share of each stage's steps."""

    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    warmup: float = 0.05
    decay: str = "linear"

    def __post_init__(self) -> None:
        require_choice("optimizer.decay", self.decay, ("linear", "cosine", "none"))
        for name in ("learning_rate", "weight_decay"):
            require_number(f"optimizer.{name}", getattr(self, name))
        require_number("optimizer.warmup", self.warmup, most=1)

    def rate(self, step: int, steps: int) -> float:
        rising = math.ceil(self.warmup * steps)
        if step < rising:
            return self.learning_rate * (step + 1) / rising
        done = (step - rising) / (steps - rising)
        factor = {"linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2, "none": 1}
        return self.learning_rate * factor[self.decay]


class Schedule:
    """`max_steps` and `max_epochs` replace the course's budget, and scale its stages to fit."""

    def __init__(
        self,
        course: Course,
        batch_size: int,
        seed: int,
        max_steps: int | None,
        max_epochs: int | None,
    ) -> None:
        require_count("trainer.max_steps", max_steps)
        require_count("trainer.max_epochs", max_epochs)
        self._course = course
        self._batch_size = batch_size
        self._seed = seed
        epochs = [
            sum(len(course.pools[pool]) for pool in stage.weights) / batch_size
            for stage in course.stages
        ]
        own = [
            stage.steps or math.ceil(stage.epochs * each)
            for stage, each in zip(course.stages, epochs, strict=True)
        ]
        limits = [max_steps, max_epochs and math.ceil(max_epochs * sum(epochs))]
        self.steps = int(min(filter(None, limits), default=sum(own)))
        if self.steps < 1:
            raise MolglotError(
                "The run has no steps to take. Check data.epochs and trainer.max_epochs."
            )
        self.steps_an_epoch = math.ceil(epochs[-1])
        self._starts = [0, *(round(self.steps * end / sum(own)) for end in accumulate(own))]
        self._starts[-2] = min(self._starts[-2], self.steps - 1)
        self.last_stage_start = self._starts[-2]
        self._turns = lru_cache(maxsize=1)(self._turns_of)
        self._order = lru_cache(maxsize=32)(self._order_of)

    def position(self, step: int) -> tuple[int, int, int]:
        """The stage's number, the step's place in it, and the stage's length."""
        return next(
            (n, step - start, end - start)
            for n, (start, end) in enumerate(pairwise(self._starts))
            if step < end
        )

    def stage(self, step: int) -> Stage:
        return self._course.stages[self.position(step)[0]]

    def lessons(self, step: int) -> list[tuple[Lesson, int]]:
        """Each with its epoch: how many times its pool has been gone through before."""
        number, place, length = self.position(step)
        pools, counts = self._turns(number, length)
        names = list(self._course.stages[number].weights)
        drawn = []
        for turn in range(place * self._batch_size, (place + 1) * self._batch_size):
            name = names[pools[turn]]
            epoch, index = divmod(int(counts[turn]), len(self._course.pools[name]))
            drawn.append((self._course.pools[name][self._order(number, name, epoch)[index]], epoch))
        return drawn

    def _turns_of(self, number: int, length: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each draw's pool, and how many that pool gave before. Golden steps mix every batch."""
        weights = np.array(list(self._course.stages[number].weights.values()), float)
        marks = np.arange(length * self._batch_size) * _GOLDEN % 1
        pools = np.searchsorted(weights.cumsum()[:-1] / weights.sum(), marks, side="right")
        counts = np.zeros_like(pools)
        for pool in range(len(weights)):
            counts[pools == pool] = np.arange(np.count_nonzero(pools == pool))
        return pools, counts

    def _order_of(self, number: int, pool: str, epoch: int) -> NDArray[np.int64]:
        random = np.random.default_rng([self._seed, number, zlib.crc32(pool.encode()), epoch])
        return random.permutation(len(self._course.pools[pool]))
