"""The same examples asked another way, and the paired comparison with the originals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from molglot.chem.notation import encodable
from molglot.chem.parsing import InvalidMolecule, parse, same_molecule, tidy
from molglot.chem.rewrites import Spelling, rewrite
from molglot.metrics.bootstrap import Resampled
from molglot.parallel import parallel_map
from molglot.records import Example
from molglot.tasks.base import Scored, Summary, Task

ORIGINAL = "original"
STRUCTURE_FIRST = "structure_first"


def respellings(
    molecules: Mapping[str, str],
    kinds: Sequence[str],
    seed: int,
    needs_selfies: bool,
    published: Mapping[str, Mapping[str, str]] | None = None,
) -> tuple[dict[str, list[Spelling]], list[str]]:
    """Each id's spelling under each kind, and a note on the ids left out.

    A molecule that fails under one rewrite is left out of all, so that every comparison is paired.
    """

    def spell(identifier: str) -> list[Spelling] | None:
        smiles = molecules[identifier]
        try:
            if published is None:
                return [rewrite(smiles, kind, seed) for kind in kinds]
            texts = [tidy(published[kind].get(identifier, "")) for kind in kinds]
            faithful = all(same_molecule(parse(smiles), parse(text)) for text in texts)
        except InvalidMolecule:
            return None
        return [Spelling(text, ()) for text in texts] if faithful else None

    ids = list(molecules)
    found = {
        i: each for i, each in zip(ids, parallel_map(spell, ids), strict=True) if each is not None
    }
    if needs_selfies:
        good = encodable(spelling.text for each in found.values() for spelling in each)
        found = {i: each for i, each in found.items() if all(one.text in good for one in each)}
    lost = [identifier for identifier in ids if identifier not in found]
    note = (
        f"{len(lost):,} examples are left out everywhere: a rewrite of each is missing, is another "
        f"molecule or has no SELFIES (ids {', '.join(lost[:10])})."
    )
    return found, [note] if lost else []


def variant(example: Example, name: str, **tags: str) -> Example:
    return replace(
        example, id=f"{example.id}:{name}", tags={**example.tags, "parent": example.id, **tags}
    )


def compare(task: Task, scored: Mapping[str, list[Scored]]) -> Summary:
    """The originals' summary, with each variant's as a slice beside its paired differences."""
    originals = scored[ORIGINAL]
    base = task.summarize(originals)
    summary = Summary(dict(base.metrics), list(base.notes))
    if scored.keys() - {ORIGINAL, STRUCTURE_FIRST}:
        summary.add_slice(ORIGINAL, base)
    for name, rows in scored.items():
        if name == ORIGINAL:
            continue
        part = task.summarize(rows)
        for metric in [
            m for m in base.metrics if m in part.metrics and m.split("/")[-1] in task.headline
        ]:
            if name == STRUCTURE_FIRST:
                part.metrics[f"{metric}_gain"] = part.metrics[metric] - base.metrics[metric]
            else:
                part.metrics[f"{metric}_drop"] = base.metrics[metric] - part.metrics[metric]
        if name != STRUCTURE_FIRST:
            agreement = Resampled(
                [_agreement(task, *pair) for pair in zip(originals, rows, strict=True)]
            )
            part.metrics |= {metric: agreement.mean(metric) for metric in agreement.sums}
            part.notes += unchanged_note(
                name, part.metrics["unchanged"].value, task.prompting.notation
            )
        summary.add_slice(name, part)
    return summary


def unchanged_note(kind: str, share: float, notation: str) -> list[str]:
    if share < 1:
        return []
    return [
        f"In {notation.upper()}, the {kind} rewrite changed no input, so its scores test nothing."
    ]


def _agreement(task: Task, original: Scored, rewritten: Scored) -> dict[str, float]:
    before, after = (task.render(row.example.inputs["smiles"]) for row in (original, rewritten))
    answer = original.score.answer
    return {
        "unchanged": before == after,
        "same_answer": bool(answer) and answer == rewritten.score.answer,
    }
