"""The values that pass between data, tasks and models."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


@dataclass(frozen=True, slots=True)
class Example:
    """One problem. Molecules are held as SMILES, and rendered in a notation last.

    A rewritten example has the tags `parent` (the original's id) and `rewrite`.
    """

    id: str
    inputs: Mapping[str, Any]
    reference: Any = None
    tags: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Spectrum:
    """Peaks in order of m/z, the strongest at intensity 1, with what is known of the sample."""

    mzs: tuple[float, ...]
    intensities: tuple[float, ...]
    formula: str | None = None
    precursor_mz: float | None = None
    adduct: str | None = None
    instrument: str | None = None
    collision_energy: str | None = None


@dataclass(frozen=True, slots=True)
class Query:
    """The structured input that a baseline searches by, among entries of the same `topic`."""

    smiles: str | None = None
    text: str | None = None
    spectrum: Spectrum | None = None
    topic: str = ""


@dataclass(frozen=True, slots=True)
class Request:
    """What a model is asked. It never holds the reference.

    `image` is a PNG or JPEG file's bytes. `candidates` is how many ranked outputs are wanted from
    a model that can rank them; `formula` and `notation` say what a constrained decoder must write.
    """

    id: str
    prompt: str
    image: bytes | None = None
    choices: tuple[str, ...] = ()
    candidates: int = 1
    formula: str | None = None
    notation: str = "smiles"
    query: Query | None = None


@dataclass(frozen=True, slots=True)
class Completion:
    """A model's raw answer, with all that scoring needs. `finish_reason` is "length" if cut off."""

    id: str
    outputs: tuple[str, ...] = ()
    finish_reason: str | None = None
    reasoning: str | None = None
    choice_probabilities: Mapping[str, float] | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    input_cut_at: int | None = None
    input_damaged: bool = False
    error: str | None = None

    @property
    def text(self) -> str:
        """The first-ranked output."""
        return self.outputs[0] if self.outputs else ""


class Status(StrEnum):
    OK = "ok"
    NO_ANSWER = "no answer"
    INVALID_MOLECULE = "invalid molecule"
    CUT_OFF = "cut off"
    REQUEST_FAILED = "request failed"


@dataclass(frozen=True, slots=True)
class Score:
    """One example's result. A value that does not apply to the example is left out."""

    values: Mapping[str, float]
    answer: str | None = None
    status: Status = Status.OK


@dataclass(frozen=True, slots=True)
class Skipped:
    """A row that could not be used, with its line in the file."""

    line: int
    reason: str
