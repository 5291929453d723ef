"""The boundary between evaluation and any kind of model."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from molglot.records import Completion, Request


class Generator(Protocol):
    def describe(self) -> dict[str, Any]:
        """Everything that decides the answers, as JSON values: `model`, `decoding` and `engine`.

        Saved answers are reused only under an equal description. It must hold no secret.
        """

    def generate(self, requests: Sequence[Request]) -> Iterator[Completion]:
        """Yield one completion for each request, in any order, as soon as it is ready."""


class Embedder(Protocol):
    def describe(self) -> dict[str, Any]:
        """The model's identity, for the provenance."""

    def embed(self, texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
        """One vector a text for each layer, by the layer's name. The last is the headline layer."""

    def notes(self, texts: Sequence[str]) -> list[str]:
        """What the model cannot see of these texts, such as how many are cut."""
