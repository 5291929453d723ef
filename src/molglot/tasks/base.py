"""What every task defines, once, for training, validation, benchmarks and saved answers."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from molglot.chem.notation import NOTATIONS, render
from molglot.chem.rewrites import Spelling
from molglot.errors import MolglotError, require_choice
from molglot.metrics.bootstrap import Estimate, Resampled
from molglot.records import Completion, Example, Query, Request, Score

#: Task and source settings that shape a prompt, and so follow a run to its evaluations.
PROMPT_OPTIONS = ("locate", "describe_first", "annotate", "reasoning", "ppm", "max_peaks")

_FIELD = re.compile(r"\{\{|\}\}|\{(\w+)\}")


@dataclass(frozen=True)
class Prompting:
    """How one model is asked: the notation, the style, and its own templates by task name."""

    notation: str = "smiles"
    style: str = "brief"
    templates: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_choice("notation", self.notation, NOTATIONS)
        require_choice("model.prompt_style", self.style, ("brief", "full"))


@dataclass(frozen=True)
class Scored:
    """An answered example. `shuffled` is the score that another example's answer gets here."""

    example: Example
    completion: Completion
    score: Score
    shuffled: Score | None = None


@dataclass
class Summary:
    metrics: dict[str, Estimate] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add_slice(self, name: str, other: "Summary") -> None:
        self.metrics |= {f"{name}/{metric}": value for metric, value in other.metrics.items()}
        self.notes += [note for note in other.notes if note not in self.notes]


class Task(ABC):
    """Raise `version` whenever a prompt or a score changes: results carry it."""

    name: str
    version: ClassVar[int] = 1
    #: The metrics shown first.
    headline: ClassVar[tuple[str, ...]]
    #: The field of a source's row that holds the answer.
    reference_field: ClassVar[str]
    #: The per-example value whose mean validation maximises, if not the first headline metric.
    #: An example that lacks it counts as 0.
    watched: ClassVar[str | None] = None
    #: Templates: a short one for fine-tuned models, and an instruction for chat models.
    brief: ClassVar[str]
    full: ClassVar[str]
    #: Whether chance is the score of shuffled answers. If not, `summarize` works it out.
    shuffles: ClassVar[bool] = True
    #: Whether the reference is a SMILES.
    answers_with_molecule: ClassVar[bool] = False
    #: Whether an example still teaches the truth when the end of its prompt is cut off.
    trains_on_cut_input: ClassVar[bool] = False
    #: Constructor arguments that turn off metrics too slow to compute during training.
    validation_options: ClassVar[Mapping[str, Any]] = {}

    def __init__(self, prompting: Prompting) -> None:
        self.prompting = prompting

    def pose(self, row: Example) -> Example:
        """Turn a source's row into this task's problem, by moving the answer out of its inputs."""
        inputs = dict(row.inputs)
        reference = inputs.pop(self.reference_field, None)
        return Example(row.id, inputs, reference, row.tags)

    def fields(self, example: Example) -> dict[str, str]:
        """The values that a template can name, beside `{notation}` and its `{tag}`."""
        fields = {name: value for name, value in example.inputs.items() if isinstance(value, str)}
        if "smiles" in fields:
            fields["molecule"] = self.render(fields["smiles"])
        return fields

    def template(self, example: Example) -> str:
        return self.brief if self.prompting.style == "brief" else self.full

    def prompt(self, example: Example) -> str:
        templates = self.prompting.templates
        of_subtask = templates.get(f"{self.name}/{example.tags.get('subtask')}")
        template = of_subtask or templates.get(self.name) or self.template(example)
        notation = self.prompting.notation
        fields = {"notation": notation.upper(), "tag": notation, **self.fields(example)}
        if unknown := set(_FIELD.findall(template)) - {"", *fields}:
            raise MolglotError(
                f"The {self.name} prompt names {{{min(unknown)}}}, which its examples lack. "
                f"They have: {', '.join(fields)}."
            )
        # One pass, so that braces in the data stay text.
        return _FIELD.sub(lambda match: fields[match[1]] if match[1] else match[0][0], template)

    def request(self, example: Example) -> Request:
        query = Query(smiles=example.inputs.get("smiles"), text=example.inputs.get("description"))
        return Request(
            example.id, self.prompt(example), notation=self.prompting.notation, query=query
        )

    @abstractmethod
    def target(self, example: Example) -> str:
        """The perfect answer, which is also what training teaches."""

    @abstractmethod
    def score(self, example: Example, completion: Completion) -> Score:
        """Judge one answer. A completion with no output must get the worst values."""

    def score_shuffled(self, example: Example, completion: Completion) -> Score:
        """Judge another example's answer, for chance levels. Override it to skip costly values."""
        return self.score(example, completion)

    def prepare_scoring(self) -> None:  # noqa: B027
        """Load what `score` needs. It runs before a model is asked, so that faults show early."""

    def score_all(self, answered: Sequence[tuple[Example, Completion]]) -> list[Score] | None:
        """Override it where examples share work. None leaves the evaluator to call `score`."""
        return None

    def summarize(self, rows: Sequence[Scored]) -> Summary:
        """Metrics over all rows, with the shuffled answers' as their chance levels."""
        clusters = [row.example.tags.get("cluster", row.example.id) for row in rows]
        metrics = self.estimates(Resampled([row.score.values for row in rows], clusters))
        if shuffled := [row.shuffled.values for row in rows if row.shuffled]:
            chances = self.estimates(Resampled(shuffled))
            metrics |= {
                name: metrics[name].with_chance(chance.value)
                for name, chance in chances.items()
                if name in metrics
            }
        return Summary(metrics)

    def estimates(self, resampled: Resampled) -> dict[str, Estimate]:
        """Each value's mean. A corpus metric names its counts `metric.part`, and is added here."""
        return {name: resampled.mean(name) for name in resampled.sums if "." not in name}

    def settings(self) -> dict[str, Any]:
        """Options that change what is asked or how it is scored, for the provenance."""
        return {}

    def render(self, smiles: str) -> str:
        return render(smiles, self.prompting.notation)

    def tagged(self, molecule: str) -> str:
        return f"<{self.prompting.notation}>{molecule}</{self.prompting.notation}>"

    def molecules(self, example: Example) -> list[str]:
        """The example's SMILES: the one that a rewrite respells first."""
        given = [example.inputs["smiles"]] if "smiles" in example.inputs else []
        asked = [example.reference] if self.answers_with_molecule and example.reference else []
        return given + asked

    def respell(self, example: Example, spelling: Spelling) -> Example:
        """The same problem, with its first molecule spelled another way."""
        if "smiles" in example.inputs:
            return replace(example, inputs={**example.inputs, "smiles": spelling.text})
        return replace(example, reference=spelling.text)
