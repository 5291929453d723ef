"""Recognition questions and edits made on the spot, from another source's molecules."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from molglot.chem.facts import SUBTASKS
from molglot.errors import (
    MolglotError,
    require_choices,
    require_count,
)
from molglot.records import Example
from molglot.sources.base import Rows, Source
from molglot.sources.splits import sample
from molglot.synthesis.made import make_edits
from molglot.synthesis.recognition import make_questions


class Synthesized(Source, ABC):
    """Molecules are split before anything is made of them. `limit` caps how many are used."""

    def __init__(self, molecules: Source, limit: int | None = None) -> None:
        super().__init__(str(molecules.path) if molecules.path else None)
        require_count("data.synthesis_limit", limit)
        self._molecules = molecules
        self._limit = limit
        self._made: dict[str | None, Rows] = {}

    @abstractmethod
    def make(self, molecules: Rows) -> Rows: ...

    def at(self, path: str, columns: Mapping[str, str] | None = None) -> Source:
        raise MolglotError(
            "These questions are made on the spot. For a file, name its benchmark too."
        )

    def rows(self, split: str | None = None) -> Rows:
        if split not in self._made:
            molecules = self._molecules.rows(split)
            self._made[split] = self.make(
                molecules.keeping(sample(molecules.examples, self._limit, 0))
            )
        if not self._made[split].examples:
            raise MolglotError(
                f"The {split} molecules are too few or too alike to make questions of."
            )
        return self._made[split]


class Questions(Synthesized):
    def __init__(
        self, molecules: Source, limit: int | None = None, subtasks: Sequence[str] = SUBTASKS
    ) -> None:
        super().__init__(molecules, limit)
        require_choices("data.subtasks", subtasks, SUBTASKS)
        self._subtasks = tuple(subtasks)

    def make(self, molecules: Rows) -> Rows:
        smiles = [example.inputs["smiles"] for example in molecules.examples]
        return molecules.keeping(make_questions(smiles, subtasks=self._subtasks))


class Edits(Synthesized):
    def make(self, molecules: Rows) -> Rows:
        edits = make_edits([example.inputs["smiles"] for example in molecules.examples])
        made = [
            Example(example.id, {"smiles": example.inputs["smiles"], **edit})
            for example, edit in zip(molecules.examples, edits, strict=True)
            if isinstance(edit, dict)
        ]
        return molecules.keeping(made, "yield no edit")
