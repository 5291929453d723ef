"""Describe a molecule.

Describe this molecule: CC(=O)[O-]
-> The molecule is a monocarboxylic acid anion that is the conjugate base of acetic acid.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from molglot.metrics.bleu import corpus_bleu
from molglot.metrics.bootstrap import Estimate, Resampled
from molglot.metrics.captions import CaptionScorer
from molglot.records import Completion, Example, Score, Status
from molglot.tasks.answers import after_reasoning, described_first
from molglot.tasks.base import Prompting, Scored, Summary, Task


class Captioning(Task):
    name = "captioning"
    headline = ("rouge2", "bleu2", "bleu4", "rouge1", "rougeL", "meteor")
    reference_field = "description"
    trains_on_cut_input = True
    brief = "Describe this molecule: {molecule}"
    full = (
        "Write a short entry for a chemical database about the molecule below. Begin with "
        '"The molecule is", and give its class, its main structural features and any known '
        "roles. Reply with the entry alone.\n\n{notation}: {molecule}"
    )

    def __init__(
        self, prompting: Prompting, vocabulary: str | None = None, describe_first: bool = False
    ) -> None:
        super().__init__(prompting)
        self._describe_first = describe_first
        self._vocabulary = Path(vocabulary).expanduser() if vocabulary else None

    def settings(self) -> dict[str, Any]:
        return {"describe_first": self._describe_first}

    def template(self, example: Example) -> str:
        opening = "Describe the structure first, between <think> and </think>. "
        return opening * self._describe_first + super().template(example)

    def target(self, example: Example) -> str:
        structure = example.inputs.get("structure_description")
        return described_first(structure, example.reference) if structure else example.reference

    def prepare_scoring(self) -> None:
        self._scorer  # noqa: B018

    def score(self, example: Example, completion: Completion) -> Score:
        caption = after_reasoning(completion.text)
        status = Status.OK if caption else Status.NO_ANSWER
        return Score(self._scorer(example.reference, caption), caption, status)

    def estimates(self, resampled: Resampled) -> dict[str, Estimate]:
        sums = resampled.sums
        orders = (2, 4) if "bleu.answer" in sums else ()
        bleu = {f"bleu{order}": corpus_bleu("bleu", sums, order) for order in orders}
        return bleu | super().estimates(resampled)

    def summarize(self, rows: Sequence[Scored]) -> Summary:
        return Summary(super().summarize(rows).metrics, list(self._scorer.notes))

    @cached_property
    def _scorer(self) -> CaptionScorer:
        return CaptionScorer(self._vocabulary)
