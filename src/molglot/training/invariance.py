"""A contrastive loss that pulls a molecule's spellings together, and other molecules apart."""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import torch

from molglot.chem.notation import render
from molglot.chem.parsing import InvalidMolecule, canonical, parse
from molglot.chem.rewrites import REWRITES, rewrite
from molglot.errors import (
    MolglotError,
    require_choices,
    require_number,
)

#: A squared distance, as a share of the batch's mean, below which nothing is gained.
_CLOSE_ENOUGH = 1e-4


@dataclass(frozen=True)
class Invariance:
    weight: float = 0.0
    temperature: float = 0.5
    rewrites: Sequence[str] = REWRITES

    def __post_init__(self) -> None:
        require_choices("invariance.rewrites", self.rewrites, REWRITES)
        for name in ("weight", "temperature"):
            require_number(f"invariance.{name}", getattr(self, name))
        if not (self.temperature and self.rewrites):
            raise MolglotError("invariance needs a temperature above 0, and a rewrite.")

    def views(self, molecules: Sequence[str], notation: str, seed: str) -> list[str]:
        """Two texts for each distinct molecule: its own spelling, then a rewrite."""
        generator = random.Random(seed)
        pairs: dict[str, tuple[str, str]] = {}
        for smiles in molecules:
            with suppress(InvalidMolecule):
                rewritten = rewrite(smiles, generator.choice(self.rewrites), seed).text
                texts = render(smiles, notation), render(rewritten, notation)
                pairs.setdefault(canonical(parse(smiles)), texts)
        return [text for pair in pairs.values() for text in pair]

    def loss(self, vectors: torch.Tensor) -> torch.Tensor:
        """Each view must pick its partner from the other side's, by L2 distance as AMORE does.

        The logits are logarithms of distances, because a rank depends on their ratios alone. Plain
        distances stop pulling once the batch is told apart, long before look-alikes are.
        """
        with torch.autocast(vectors.device.type, enabled=False):
            centred = vectors - vectors.mean(dim=0)
            own, rewritten = centred[::2], centred[1::2]
            lengths = centred.square().sum(dim=1)
            distances = lengths[::2, None] + lengths[None, 1::2] - 2 * own @ rewritten.T
            relative = distances.clamp(min=0) / (2 * lengths.mean() + 1e-12)
            logits = -(relative + _CLOSE_ENOUGH).log() / self.temperature
            partners = torch.arange(len(own), device=vectors.device)
            entropy = torch.nn.functional.cross_entropy
            return (entropy(logits, partners) + entropy(logits.T, partners)) / 2
