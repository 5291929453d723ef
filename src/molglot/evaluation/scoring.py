"""From completions to scores and their summary. Validation and benchmarks both use it."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from molglot.parallel import parallel_map
from molglot.records import Completion, Example, Score, Status
from molglot.tasks.base import Scored, Task

#: Answers are shuffled within random blocks of this size. A worker takes whole blocks, so each
#: molecule or caption is analysed once, for its own score and for the chance level.
_BLOCK = 64
_BLOCKS_A_JOB = 2


def score_examples(
    task: Task, examples: Sequence[Example], completions: Mapping[str, Completion], seed: int = 0
) -> list[Scored]:
    """Join by id and score. A missing or failed answer is scored as an empty one."""
    given = [completions.get(example.id, Completion(example.id)) for example in examples]
    judged = [Completion(each.id) if each.error else each for each in given]
    together = task.score_all(list(zip(examples, judged, strict=True)))

    def score_block(block: list[int]) -> list[tuple[int, Score, Score | None]]:
        shuffles = task.shuffles and len(block) > 1
        return [
            (
                own,
                together[own] if together else task.score(examples[own], judged[own]),
                task.score_shuffled(examples[own], judged[other]) if shuffles else None,
            )
            for own, other in zip(block, block[1:] + block[:1], strict=True)
        ]

    blocks = parallel_map(score_block, _random_blocks(len(examples), seed), _BLOCKS_A_JOB)
    scores = sorted((row for block in blocks for row in block), key=lambda row: row[0])
    return [
        Scored(examples[index], given[index], _with_status(score, given[index]), shuffled)
        for index, score, shuffled in scores
    ]


def count_statuses(rows: Sequence[Scored]) -> dict[str, int]:
    return {
        str(status): count for status, count in Counter(row.score.status for row in rows).items()
    }


def answer_notes(rows: Sequence[Scored]) -> list[str]:
    """What went wrong on the way to the answers, counted."""
    faults = [
        f"{count:,} {status}"
        for status, count in count_statuses(rows).items()
        if status != Status.OK
    ]
    notes = [f"Of {len(rows):,} answers: {', '.join(faults)}."] if faults else []
    completions = [row.completion for row in rows]
    if errors := [each.error for each in completions if each.error]:
        notes.append(
            f"Failed requests count as wrong, and a rerun asks them again. The first: {errors[0]}"
        )
    cuts: dict[int, int] = defaultdict(int)
    for each in completions:
        if each.input_cut_at:
            cuts[each.input_cut_at] += 1
    notes += [f"{count:,} inputs were cut at {limit:,} tokens." for limit, count in cuts.items()]
    if damaged := sum(each.input_damaged for each in completions):
        notes.append(f"{damaged:,} inputs lost characters that the model's tokenizer lacks.")
    return notes


def _random_blocks(count: int, seed: int) -> list[list[int]]:
    order = random.Random(seed).sample(range(count), count)
    blocks = max(1, count // _BLOCK)
    return [order[start::blocks] for start in range(blocks)]


def _with_status(score: Score, completion: Completion) -> Score:
    if completion.error:
        return replace(score, status=Status.REQUEST_FAILED)
    return replace(score, status=Status.CUT_OFF) if completion.finish_reason == "length" else score
