"""The data module: each step's lessons, respelled and tokenized as they are needed."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pytorch_lightning as pl
from torch.utils.data import DataLoader, Dataset

from molglot.chem.notation import render
from molglot.chem.parsing import InvalidMolecule
from molglot.chem.rewrites import rewrite
from molglot.models.local.codec import Codec, Ids
from molglot.training.course import Course, Lesson
from molglot.training.invariance import Invariance
from molglot.training.schedule import Schedule

_LESSONS_FOR_VOCABULARY = 8000


class Pair(NamedTuple):
    task: str
    prompt: Ids
    target: Ids


@dataclass
class Step:
    """One whole batch, of which each device takes its share. `views` come in twos, a molecule."""

    number: int
    pairs: list[Pair]
    views: list[Ids] = field(default_factory=list)
    rewrites_refused: int = 0


class Steps(pl.LightningDataModule, Dataset[Step]):
    def __init__(
        self,
        schedule: Schedule,
        codec: Codec,
        invariance: Invariance,
        notation: str,
        seed: int,
        workers: int,
    ) -> None:
        super().__init__()
        self._schedule = schedule
        self._codec = codec
        self._invariance = invariance
        self._notation = notation
        self._seed = seed
        self._workers = workers

    def train_dataloader(self) -> DataLoader[Step]:
        return DataLoader(
            self,
            batch_size=None,
            sampler=_Remaining(self),
            num_workers=self._workers,
            collate_fn=_as_is,
        )

    def transfer_batch_to_device(self, batch: Any, device: Any, dataloader_idx: int) -> Any:
        """It holds no tensors yet: micro-batches are padded on the device."""
        return batch

    def __getitem__(self, number: int) -> Step:
        drawn = self._schedule.lessons(number)
        step = Step(number, [])
        for lesson, epoch in drawn:
            if lesson.task is None:
                continue
            pair = self._pair(lesson, f"{self._seed}:{epoch}")
            if pair is None:
                step.rewrites_refused += 1
                pair = self._pair(lesson._replace(spellings=(None,)), "")
            assert pair
            step.pairs.append(pair)
        if self._invariance.weight:
            molecules = [molecule_of(lesson) for lesson, _ in drawn]
            texts = self._invariance.views(molecules, self._notation, f"{self._seed}:{number}")
            step.views = [self._codec.cut(ids, chat=False) for ids in self._codec.texts(texts)]
        return step

    def _pair(self, lesson: Lesson, seed: str) -> Pair | None:
        """None if a rewrite fails or is too long. The audit has passed the data's own spelling."""
        assert lesson.task
        if (texts := spelled(lesson, seed)) is None:
            return None
        (prompt,), (target,) = self._codec.prompts(texts[:1]), self._codec.targets(texts[1:])
        fits = len(prompt) <= self._codec.input_limit or lesson.task.trains_on_cut_input
        if not fits or len(target) > self._codec.target_limit:
            return None
        return Pair(lesson.task.name, self._codec.cut(prompt), target)


class _Remaining:
    """The steps still to take. Given a length, Lightning would end a resumed run early."""

    def __init__(self, steps: Steps) -> None:
        self._steps = steps

    def __iter__(self) -> Iterator[int]:
        trainer = self._steps.trainer
        assert trainer
        return iter(range(trainer.global_step, trainer.max_steps))


def molecule_of(lesson: Lesson) -> str:
    return (
        lesson.task.molecules(lesson.example)[0]
        if lesson.task
        else str(lesson.example.inputs["smiles"])
    )


def spelled(lesson: Lesson, seed: str) -> list[str] | None:
    """The prompt and the target under one of the lesson's spellings."""
    task, example, spellings = lesson
    assert task
    kind = (
        spellings[0]
        if len(spellings) == 1
        else random.Random(f"{seed}:{task.name}:{example.id}").choice(spellings)
    )
    try:
        if kind:
            example = task.respell(
                example, rewrite(molecule_of(lesson), kind, seed if len(spellings) > 1 else 0)
            )
        return [task.prompt(example), task.target(example)]
    except InvalidMolecule:
        return None


def vocabulary_texts(course: Course, invariance: Invariance, notation: str) -> Iterator[str]:
    """A sample of all that a new tokenizer will meet, rewrites included."""
    lessons = course.lessons()
    for lesson in random.Random(0).sample(lessons, min(len(lessons), _LESSONS_FOR_VOCABULARY)):
        if lesson.task:
            yield from spelled(lesson, "") or ()
        if invariance.weight:
            yield render(molecule_of(lesson), notation)
            for kind in (
                {"canonical", "hydrogen"} & set(invariance.rewrites) if notation == "smiles" else ()
            ):
                with suppress(InvalidMolecule):
                    yield rewrite(molecule_of(lesson), kind).text


def _as_is(step: Any) -> Any:
    return step
