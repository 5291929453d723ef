"""A local model's settings. Torch is imported only when it is asked something."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from molglot.errors import (
    MolglotError,
    require_choice,
    require_count,
    require_number,
)
from molglot.models.protocols import Decoding, Embedder, Generator, Library, Model
from molglot.tasks.base import Prompting


@dataclass(frozen=True)
class LocalModel(Model):
    """`scratch` holds a new T5's sizes. `weights` is a run's `adapter/` or `model/` folder."""

    kind: str
    name_or_path: str | None = None
    revision: str | None = None
    scratch: Mapping[str, Any] | None = None
    prompt_style: str = "auto"
    templates: Mapping[str, str] = field(default_factory=dict)
    max_input_tokens: int = 512
    max_target_tokens: int = 512
    beams: int = 1
    dropout: float | None = None
    pad_token: str | None = None
    pool_decoder: bool = False
    trust_remote_code: bool = False
    weights: str | None = None

    def __post_init__(self) -> None:
        require_choice("model.kind", self.kind, ("seq2seq", "causal", "encoder"))
        for name in ("max_input_tokens", "max_target_tokens", "beams"):
            require_count(f"model.{name}", getattr(self, name), unset=False)
        require_number("model.dropout", self.dropout, most=1, unset=True)
        if not (self.name_or_path or self.scratch):
            raise MolglotError("This preset needs a Hub id or a folder: model.name_or_path=NAME.")

    def prompting(self, notation: str) -> Prompting:
        """Unless told, a stock decoder gets the full instruction, and any other model the brief."""
        automatic = "full" if self.kind == "causal" and self.weights is None else "brief"
        return Prompting(
            notation,
            automatic if self.prompt_style == "auto" else self.prompt_style,
            self.templates,
        )

    def generator(self, decoding: Decoding, library: Library | None = None) -> Generator:
        from molglot.models.local.generator import LocalGenerator

        if self.kind == "encoder":
            raise MolglotError("An encoder cannot write answers. It takes benchmark=amore.")
        return LocalGenerator(self, decoding)

    def embedder(self, decoding: Decoding, layers: str) -> Embedder:
        from molglot.models.local.embedder import LocalEmbedder

        return LocalEmbedder(self, decoding, layers)
