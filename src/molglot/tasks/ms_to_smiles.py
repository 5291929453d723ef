"""Propose ten ranked molecules for a tandem mass spectrum and its formula.

C4H11N [M+H]+ 57.07 74.10 53.00
-> CC(C)(C)N
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from rdkit.Chem import rdMolDescriptors

from molglot.chem.formula import Formula, parse_formula, same_atoms
from molglot.chem.fragments import explain_peaks
from molglot.chem.mces import Ranking, nearest_candidates
from molglot.chem.myopic import myopic_distances, require_myopic_mces
from molglot.chem.notation import to_smiles
from molglot.chem.parsing import same_molecule, tidy
from molglot.chem.similarity import Features, features, tanimoto
from molglot.errors import MolglotError, require_count
from molglot.parallel import parallel_map
from molglot.records import Completion, Example, Query, Request, Score, Spectrum, Status
from molglot.tasks import ms_prompts
from molglot.tasks.base import Prompting, Scored, Summary, Task
from molglot.tasks.ms_answers import CANDIDATES, read_answer
from molglot.tasks.ms_reasoning import reasoning_of, stated_dbe, stated_formula

#: Slices by the reference's exact mass, with the least mass of each.
MASS_BINS = {
    "mass_0-200": 0,
    "mass_200-400": 200,
    "mass_400-600": 400,
    "mass_600-800": 600,
    "mass_800+": 800,
}
_NO_REASONING = {"think_rate": 0.0, "cot_dbe_correct": 0.0, "cot_formula_correct": 0.0}


class MsToSmiles(Task):
    name = "ms_to_smiles"
    headline = (
        "top1_tanimoto",
        "top10_tanimoto",
        "top1_accuracy",
        "top10_accuracy",
        "validity",
        "formula_match",
    )
    reference_field = "smiles"
    answers_with_molecule = True
    validation_options: ClassVar[Mapping[str, Any]] = {"mces": False, "mces_distance": False}
    brief = ms_prompts.BRIEF
    full = ms_prompts.FULL

    def __init__(
        self,
        prompting: Prompting,
        *,
        annotate: bool = False,
        reasoning: bool = False,
        ppm: float = 10.0,
        mces: bool = True,
        mces_distance: bool = False,
        mces_seconds: float = 5,
        mces_distance_seconds: float = 60,
        brief_peaks: int = 16,
    ) -> None:
        """`annotate` puts the main peaks' subformulas in prompts, and `reasoning` in targets."""
        super().__init__(prompting)
        limits = {"mces_seconds": mces_seconds, "mces_distance_seconds": mces_distance_seconds}
        for name, value in {"ppm": ppm, **limits}.items():
            if type(value) not in (int, float) or not value > 0:
                raise MolglotError(f"task.{name} must be a number above 0, not {value!r}.")
        require_count("task.brief_peaks", brief_peaks)
        self._annotate = annotate
        self._reasoning = reasoning
        self._ppm = ppm
        self._mces = mces
        self._mces_distance = mces_distance
        self._seconds = {"mces": mces_seconds, "mces_distance": mces_distance_seconds}
        self._brief_peaks = brief_peaks
        self._is_brief = prompting.style == "brief"

    def settings(self) -> dict[str, Any]:
        return {
            "annotate": self._annotate,
            "reasoning": self._reasoning,
            "ppm": self._ppm,
            "mces": self._mces,
            "mces_distance": self._mces_distance,
            **{f"{name}_seconds": seconds for name, seconds in self._seconds.items()},
            "brief_peaks": self._brief_peaks,
        }

    def fields(self, example: Example) -> dict[str, str]:
        spectrum: Spectrum = example.inputs["spectrum"]
        if self._is_brief:
            fields = ms_prompts.brief_fields(spectrum, self._brief_peaks)
        else:
            fields = ms_prompts.full_fields(spectrum)
        notes = (
            ms_prompts.annotations(spectrum, self._ppm, self._is_brief) if self._annotate else ""
        )
        return fields | {"annotations": notes}

    def request(self, example: Example) -> Request:
        spectrum: Spectrum = example.inputs["spectrum"]
        return replace(
            super().request(example),
            candidates=CANDIDATES,
            formula=spectrum.formula,
            query=Query(spectrum=spectrum),
        )

    def target(self, example: Example) -> str:
        molecule = self.render(example.reference)
        if self._is_brief and not self._reasoning:
            return molecule
        spectrum: Spectrum = example.inputs["spectrum"]
        explained = ms_prompts.EXPLAINED_PEAKS
        fragments = explain_peaks(spectrum, self._ppm, explained) if self._reasoning else []
        formula = _formula(_reference(example))
        thought = ms_prompts.worked_reasoning(formula, fragments) if formula else "No formula."
        answer = molecule if self._is_brief else f"<answer>{molecule}</answer>"
        return f"<think>{thought}</think> {answer}"

    def prepare_scoring(self) -> None:
        if self._mces_distance:
            require_myopic_mces()

    def score(self, example: Example, completion: Completion) -> Score:
        return self.score_all([(example, completion)])[0]

    def score_shuffled(self, example: Example, completion: Completion) -> Score:
        score, _ = self._score_without_mces(example, completion)
        return replace(score, values={name: score.values[name] for name in self.headline})

    def score_all(self, answered: Sequence[tuple[Example, Completion]]) -> list[Score]:
        scored = parallel_map(lambda pair: self._score_without_mces(*pair), answered, chunk=64)
        rankings = [ranking for _, ranking in scored]
        values = [dict(score.values) for score, _ in scored]
        measures = {
            "mces": nearest_candidates if self._mces else None,
            "mces_distance": myopic_distances if self._mces_distance else None,
        }
        for name, measure in measures.items():
            found = measure(rankings, self._seconds[name]) if measure else []
            for row, (first, best, timed_out) in zip(values, found, strict=False):
                row |= {f"top1_{name}": first, f"top10_{name}": best}
                row[f"{name}.timed_out"] = float(timed_out)
        return [replace(score, values=row) for (score, _), row in zip(scored, values, strict=True)]

    def summarize(self, rows: Sequence[Scored]) -> Summary:
        if any("think_rate" in row.score.values for row in rows):
            rows = [
                replace(row, score=replace(row.score, values={**_NO_REASONING, **row.score.values}))
                for row in rows
            ]
        summary = super().summarize(rows)
        bins = [_mass_bin(row.example) for row in rows]
        for name in MASS_BINS:
            if inside := [row for row, its in zip(rows, bins, strict=True) if its == name]:
                summary.add_slice(name, super().summarize(inside))
        summary.notes += self._notes(rows)
        return summary

    def _score_without_mces(
        self, example: Example, completion: Completion
    ) -> tuple[Score, Ranking]:
        notation = self.prompting.notation
        written, tagged = read_answer(completion.outputs, notation)
        smiles = [tidy(to_smiles(each, notation)) for each in written]
        wanted, given = _reference(example), [features(each) for each in smiles]
        formula, first = _formula(wanted), _formula(given[0]) if given else None
        # Only one text in reply to the full prompt was asked to use the tag.
        needs_tag = not self._is_brief and len(completion.outputs) == 1
        values = {
            "answer_rate": float(any(written) and (tagged or not needs_tag)),
            "validity": float(any(given)),
            "formula_match": float(same_atoms(formula, first)),
            "dbe_match": float(bool(formula and first and formula.dbe == first.dbe)),
            **_structure_values(wanted, given),
        }
        if reasoning := reasoning_of(completion):
            values |= _reasoning_values(reasoning, formula, first)
        elif self._reasoning or not self._is_brief:
            values |= _NO_REASONING
        failure = Status.INVALID_MOLECULE if any(written) else Status.NO_ANSWER
        shown = ",".join(each or text for each, text in zip(smiles, written, strict=True))
        score = Score(values, shown if any(written) else None, Status.OK if any(given) else failure)
        return score, (wanted.canonical, tuple(each.canonical if each else None for each in given))

    def _notes(self, rows: Sequence[Scored]) -> list[str]:
        notes = []
        for name, seconds in self._seconds.items():
            if cut := sum(row.score.values.get(f"{name}.timed_out", 0) for row in rows):
                notes.append(
                    f"{name} timed out for {cut:,.0f} of {len(rows):,} spectra, whose distances "
                    f"may be too high. The limit is benchmark.task.{name}_seconds={seconds}."
                )
        if not any("think_rate" in row.score.values for row in rows):
            notes.append("The reasoning metrics are left out: none was asked for, or given.")
        if differing := sum(_contradicts_structure(row.example) for row in rows):
            notes.append(
                f"The formula given for {differing:,} spectra is not that of their structure. "
                "Answers are judged against the structure."
            )
        return notes


def _structure_values(wanted: Features, given: Sequence[Features | None]) -> dict[str, float]:
    """An invalid candidate keeps its rank, and scores nothing."""
    columns: dict[str, list[float]] = {"accuracy": [], "exact": [], "tanimoto": []}
    for each in given:
        # InChIKeys are slow to make, and only molecules of the same heavy atoms can share one.
        alike = each and _heavy_atoms(each) == _heavy_atoms(wanted)
        columns["accuracy"].append(
            bool(each and alike and each.skeleton_key == wanted.skeleton_key)
        )
        columns["exact"].append(
            bool(each and alike and same_molecule(each.molecule, wanted.molecule))
        )
        columns["tanimoto"].append(tanimoto(wanted.morgan_bits, each.morgan_bits) if each else 0)
    return {
        f"top{top}_{name}": float(max(column[:top], default=0))
        for name, column in columns.items()
        for top in (1, CANDIDATES)
    }


def _reasoning_values(
    reasoning: str, formula: Formula | None, first: Formula | None
) -> dict[str, float]:
    dbe = stated_dbe(reasoning)
    values = {
        "think_rate": 1.0,
        "cot_words": float(len(reasoning.split())),
        "cot_dbe_correct": float(formula is not None and dbe == formula.dbe),
        "cot_formula_correct": float(same_atoms(stated_formula(reasoning), formula)),
    }
    if dbe is not None and first is not None:
        values["contradiction_rate"] = float(dbe != first.dbe)
    return values


def _reference(example: Example) -> Features:
    wanted = features(example.reference)
    assert wanted
    return wanted


def _formula(molecule: Features | None) -> Formula | None:
    return parse_formula(molecule.formula) if molecule else None


def _heavy_atoms(molecule: Features) -> int:
    return int(molecule.molecule.GetNumHeavyAtoms())


def _mass_bin(example: Example) -> str:
    mass = rdMolDescriptors.CalcExactMolWt(_reference(example).molecule)
    return list(MASS_BINS)[bisect_right(list(MASS_BINS.values()), mass) - 1]


def _contradicts_structure(example: Example) -> bool:
    given = parse_formula(example.inputs["spectrum"].formula or "")
    return given is not None and not same_atoms(given, _formula(_reference(example)))
