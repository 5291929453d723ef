"""Write the molecule that a caption describes.

Write the SMILES of this molecule: The molecule is the conjugate base of acetic acid.
-> CC(=O)[O-]
"""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from rapidfuzz.distance import Levenshtein

from molglot.chem.notation import to_smiles
from molglot.chem.parsing import tidy
from molglot.chem.similarity import Features, features, tanimoto
from molglot.metrics.bleu import bleu_counts, corpus_bleu
from molglot.metrics.bootstrap import Estimate, Resampled
from molglot.metrics.fcd import ACTIVATIONS, frechet_chemnet_distance
from molglot.records import Completion, Example, Score, Status
from molglot.tasks.answers import after_reasoning, tagged_molecule, undecorated
from molglot.tasks.base import Prompting, Scored, Summary, Task


class TextToMolecule(Task):
    name = "text_to_molecule"
    headline = ("exact_match", "morgan", "maccs", "rdk", "bleu", "levenshtein", "validity", "fcd")
    reference_field = "smiles"
    watched = "morgan"  # Exact matches are too rare, early on, to tell checkpoints apart.
    answers_with_molecule = True
    validation_options: ClassVar[Mapping[str, Any]] = {"fcd": False}
    brief = "Write the {notation} of this molecule: {description}"
    full = (
        "Work out which molecule the text below describes. End your reply with its {notation} "
        "between <{tag}> and </{tag}>.\n\n{description}"
    )

    def __init__(self, prompting: Prompting, fcd: bool = True) -> None:
        super().__init__(prompting)
        self._fcd = fcd

    def target(self, example: Example) -> str:
        molecule = self.render(example.reference)
        return molecule if self.prompting.style == "brief" else self.tagged(molecule)

    def score(self, example: Example, completion: Completion) -> Score:
        written = tagged_molecule(completion.text)
        if written is None:
            written = undecorated(after_reasoning(completion.text))
        smiles = tidy(to_smiles(written, self.prompting.notation))
        wanted, given = features(example.reference), features(smiles)
        assert wanted
        values = _spelling_values("_canonical", wanted.canonical, given.canonical if given else "")
        if self.prompting.notation == "smiles":
            values |= _spelling_values("", example.reference, smiles)
        values |= {"validity": given is not None, "exact_match": _same_inchi(wanted, given)}
        if given is None:
            return Score(
                values, written or None, Status.INVALID_MOLECULE if written else Status.NO_ANSWER
            )
        values |= {
            "maccs": tanimoto(wanted.maccs, given.maccs),
            "rdk": tanimoto(wanted.rdk, given.rdk),
            "morgan": tanimoto(wanted.morgan_counts, given.morgan_counts),
        }
        return Score(values, smiles)

    def estimates(self, resampled: Resampled) -> dict[str, Estimate]:
        names = [name for name in ("bleu", "bleu_canonical") if f"{name}.answer" in resampled.sums]
        return {name: corpus_bleu(name, resampled.sums) for name in names} | super().estimates(
            resampled
        )

    def summarize(self, rows: Sequence[Scored]) -> Summary:
        summary = super().summarize(rows)
        valid = [row.score.answer or "" for row in rows if row.score.values["validity"]]
        if self.prompting.notation == "selfies":
            summary.notes.append(
                "bleu and levenshtein depend on spelling, and are left out under SELFIES: compare "
                "bleu_canonical and levenshtein_canonical. Nearly any SELFIES is valid."
            )
        if not valid:
            summary.notes.append(
                "maccs, rdk and morgan are left out: no answer is a valid molecule."
            )
        if self._fcd:
            _add_fcd(summary, [row.example.reference for row in rows], valid)
        return summary


def _spelling_values(suffix: str, reference: str, answer: str) -> dict[str, float]:
    distance = Levenshtein.distance(reference, answer)
    return bleu_counts(f"bleu{suffix}", reference, answer) | {f"levenshtein{suffix}": distance}


def _same_inchi(wanted: Features, given: Features | None) -> bool:
    """InChIs are slow to make, and equal ones need equal formulas."""
    if given is None or wanted.formula != given.formula:
        return False
    return wanted.canonical == given.canonical or wanted.inchi == given.inchi


def _add_fcd(summary: Summary, references: list[str], answers: list[str]) -> None:
    if len(answers) < 2:
        summary.notes.append("fcd is left out: it needs two or more valid answers.")
        return
    sets = (
        [known.canonical for known in map(features, each) if known]
        for each in (references, answers)
    )
    summary.metrics["fcd"] = Estimate(frechet_chemnet_distance(*sets))
    summary.notes.append(
        "fcd compares whole sets and grows as they shrink, so it has no interval or chance level."
    )
    if len(answers) <= ACTIVATIONS:
        summary.notes.append(f"fcd is inflated: it rests on only {len(answers)} valid answers.")
