"""Say whether a molecule has a property.

Does this molecule cross the blood-brain barrier? CN1C=NC2=C1C(=O)N(C)C(=O)N2C
-> Yes
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from molglot.metrics.classification import majority_share, roc_auc
from molglot.records import Completion, Example, Request, Score, Status
from molglot.tasks.answers import after_reasoning, described_first, last_tagged
from molglot.tasks.base import Prompting, Scored, Summary, Task

YES, NO = "Yes", "No"
QUESTIONS = {
    "bbbp": "Does this molecule cross the blood-brain barrier?",
    "bace": "Does this molecule inhibit human beta-secretase 1 (BACE-1)?",
}

_VERDICT = r"(yes|no|true|false)"
# The whole reply; a stated answer; a last line of one word; a first word that stands apart.
_READINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\A[\"'“(]?(yes|no|true|false|[01])\W*\Z",
        rf"\banswer(?:\s+is)?\W+{_VERDICT}\b(?!\s+(?:or|longer|doubt)\b|/)",
        rf"\n[^\w\n]*{_VERDICT}\W*\Z",
        rf"\A\W*{_VERDICT}[*`]*(?:\s*[,.:;!\n–—(]|\s+-|\s+(?:it|this|the)\b)(?!\s*or\b)",
    )
]


class Property(Task):
    headline = ("accuracy", "roc_auc")
    reference_field = "label"
    shuffles = False

    def __init__(
        self,
        prompting: Prompting,
        name: str,
        question: str | None = None,
        describe_first: bool = False,
    ) -> None:
        super().__init__(prompting)
        self.name = name
        self._question = question or QUESTIONS[name]
        self._describe_first = describe_first

    def settings(self) -> dict[str, Any]:
        return {"question": self._question, "describe_first": self._describe_first}

    def fields(self, example: Example) -> dict[str, str]:
        return super().fields(example) | {"question": self._question}

    def template(self, example: Example) -> str:
        if self.prompting.style == "brief":
            opening = "Describe the structure, then answer. " if self._describes(example) else ""
            return opening + "{question} {molecule}"
        reply = (
            "First describe its structure: rings, functional groups, charges and how they connect. "
            "Reason from that, and end with Yes or No between <answer> and </answer>."
            if self._describes(example)
            else "Reply with one word, Yes or No."
        )
        return f"{{question}} {reply}\n\n{{notation}}: {{molecule}}"

    def request(self, example: Example) -> Request:
        # Probabilities are read at the start of the reply, where a description would stand.
        return replace(
            super().request(example), choices=() if self._describes(example) else (YES, NO)
        )

    def target(self, example: Example) -> str:
        verdict = YES if example.reference else NO
        structure = example.inputs.get("structure_description")
        return described_first(structure, f"<answer>{verdict}</answer>") if structure else verdict

    def score(self, example: Example, completion: Completion) -> Score:
        verdict = _read_verdict(completion.text)
        if verdict is None:
            return Score({"accuracy": 0.0}, None, Status.NO_ANSWER)
        return Score({"accuracy": float(verdict == example.reference)}, YES if verdict else NO)

    def summarize(self, rows: Sequence[Scored]) -> Summary:
        summary = super().summarize(rows)
        labels = [row.example.reference for row in rows]
        summary.metrics["accuracy"] = summary.metrics["accuracy"].with_chance(
            majority_share(labels)
        )
        known = [
            each[YES] for row in rows if YES in (each := row.completion.choice_probabilities or {})
        ]
        if len(known) < len(rows):
            summary.notes.append(
                "roc_auc is left out wherever an answer came without probabilities."
            )
        elif len(set(labels)) < 2:
            summary.notes.append("roc_auc is left out: the examples are all of one class.")
        else:
            summary.metrics["roc_auc"] = roc_auc(labels, known)
        return summary

    def _describes(self, example: Example) -> bool:
        return self._describe_first or example.tags.get("asked") == "structure_first"


def _read_verdict(text: str) -> bool | None:
    text = after_reasoning(text)
    text = last_tagged(text, "answer") or text
    for reading in _READINGS:
        if found := reading.findall(text.strip("*` ")):
            return found[-1].lower() in ("yes", "true", "1")
    return None
