"""The boundary between evaluation and any kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from molglot.errors import (
    MolglotError,
    require_choice,
    require_count,
    require_number,
)
from molglot.records import Completion, Request
from molglot.tasks.base import Prompting

#: Gives solved requests to search, from the named file or else the benchmark's training split.
Library = Callable[[str | None], list[tuple[Request, str]]]


@dataclass(frozen=True)
class Decoding:
    """How answers are drawn. What is None is left to the model's preset."""

    beams: int | None = None
    max_new_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    constrain: bool = False
    engine: str = "auto"
    precision: str = "float32"
    batch_size: int | None = None
    devices: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("beams", "max_new_tokens", "batch_size"):
            require_count(f"decoding.{name}", getattr(self, name))
        require_count("decoding.devices", self.devices, unset=False)
        require_choice("decoding.engine", self.engine, ("auto", "transformers", "ctranslate2"))
        require_choice("decoding.precision", self.precision, ("float32", "bfloat16", "int8"))
        for name in ("temperature", "top_p"):
            require_number(f"decoding.{name}", getattr(self, name), unset=True)
        if self.precision == "int8" and self.engine != "ctranslate2":
            raise MolglotError("decoding.precision=int8 needs decoding.engine=ctranslate2.")


class Generator(Protocol):
    def describe(self) -> dict[str, Any]:
        """Everything that decides the answers, as JSON values: `model` and `decoding`.

        Saved answers are reused only under an equal description. It must hold no secret.
        """

    def engine(self) -> str | None:
        """The name of what has answered so far."""

    def generate(self, requests: Sequence[Request]) -> Iterator[Completion]:
        """Yield one completion for each request, in any order, as soon as it is ready."""


class Embedder(Protocol):
    def describe(self) -> dict[str, Any]:
        """The model's identity, for the provenance."""

    def embed(self, texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
        """One vector a text for each layer, by the layer's name. The last is the headline layer."""

    def notes(self, texts: Sequence[str]) -> list[str]:
        """What the model cannot see of these texts, such as how many are cut."""


class Model(ABC):
    """A model as configured. Nothing is loaded or called until it is asked."""

    @abstractmethod
    def prompting(self, notation: str) -> Prompting: ...

    @abstractmethod
    def generator(self, decoding: Decoding, library: Library) -> Generator: ...

    def embedder(self, decoding: Decoding, layers: str) -> Embedder:
        raise MolglotError("amore needs hidden states, which only a local model or a run has.")
