"""AMORE: is a molecule's embedding nearest to that of its own rewrite?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from molglot.chem.notation import render
from molglot.chem.parsing import canonical, parse
from molglot.errors import MolglotError, require_choice
from molglot.evaluation import predictions
from molglot.evaluation.benchmark import Benchmark, Setup
from molglot.evaluation.results import Result, locked
from molglot.evaluation.variants import respellings, unchanged_note
from molglot.files import write_json_lines
from molglot.metrics.bootstrap import Estimate, Resampled
from molglot.metrics.retrieval import rank_matches
from molglot.models.protocols import Embedder
from molglot.parallel import parallel_map
from molglot.records import Example, Status
from molglot.sources.base import Rows
from molglot.tasks.base import Summary

VERSION = 1
HEADLINE = ("acc1", "acc5", "mrr")

Vectors = dict[str, NDArray[np.float32]]


@dataclass(frozen=True, kw_only=True)
class Amore(Benchmark):
    layers: str = "all"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("benchmark.layers", self.layers, ("all", "last", "with_decoder"))

    def run(self, setup: Setup) -> Result:
        if setup.model is None:
            raise MolglotError("amore ranks embeddings, so it needs a model and not predictions=.")
        rows, data = self._chosen(self.source.rows(self.split), setup)
        rows = _distinct_molecules(rows)
        kinds, published = self._rewrite_kinds()
        molecules = {row.id: row.inputs["smiles"] for row in rows.examples}
        spellings, lost = respellings(molecules, kinds, self.seed, setup.needs_selfies, published)
        examples = [row for row in rows.examples if row.id in spellings]
        if len(examples) < 2 or not kinds:
            raise MolglotError("amore needs a rewrite, and two or more distinct molecules to rank.")
        embedder = setup.model.embedder(setup.decoding, self.layers)
        origin = {"model": embedder.describe(), "decoding": {"layers": self.layers}}
        folder = setup.output_dir / self.name
        with locked(folder):
            predictions.claim(
                folder, origin | {"notation": setup.notation, "data": data["checksum"]}
            )
            summary = Summary(notes=rows.notes + lost + setup.notes_on(examples))
            originals = [render(row.inputs["smiles"], setup.notation) for row in examples]
            summary.notes += [f"original: {note}" for note in embedder.notes(originals)]
            queries = embedder.embed(originals)
            samples = []
            for index, kind in enumerate(kinds):
                texts = [render(spellings[row.id][index].text, setup.notation) for row in examples]
                part, ranks, nearest = _rank(
                    queries, _embed_changed(embedder, texts, originals, queries)
                )
                unchanged = Resampled(
                    [{"same": a == b} for a, b in zip(originals, texts, strict=True)]
                )
                part.metrics["unchanged"] = unchanged.mean("same")
                part.notes += unchanged_note(kind, part.metrics["unchanged"].value, setup.notation)
                part.notes += [f"{kind}: {note}" for note in embedder.notes(texts)]
                summary.add_slice(kind, part)
                samples += [
                    _sample(
                        kind, examples[i], originals[i], texts, i, ranks[i], nearest[i], examples
                    )
                    for i in range(len(examples))
                ]
            provenance = origin | {
                "engine": "transformers",
                "notation": setup.notation,
                "task": {"name": "amore", "version": VERSION},
                "data": data,
                "seed": self.seed,
                "settings": dict(setup.settings),
            }
            headline = [f"{kind}/{metric}" for metric in HEADLINE for kind in kinds]
            result = Result(
                self.name, len(examples), headline, summary, samples, provenance, rows.skipped
            )
            found = ({"id": each["id"], "output": each["output"]} for each in samples)
            write_json_lines(folder / predictions.PREDICTIONS, found)
            result.write(folder)
        return result


def _distinct_molecules(rows: Rows) -> Rows:
    """Two rows of one molecule would tie, and both count as misses."""
    names = parallel_map(lambda row: canonical(parse(row.inputs["smiles"])), rows.examples)
    first = dict(zip(reversed(names), reversed(rows.examples), strict=True))
    kept = [row for name, row in zip(names, rows.examples, strict=True) if first[name] is row]
    return rows.keeping(kept, "repeat a molecule, and are left out")


def _embed_changed(
    embedder: Embedder, texts: list[str], originals: list[str], known: Vectors
) -> Vectors:
    changed = [index for index, text in enumerate(texts) if text != originals[index]]
    vectors = {layer: each.copy() for layer, each in known.items()}
    if changed:
        for layer, each in embedder.embed([texts[index] for index in changed]).items():
            vectors[layer][changed] = each
    return vectors


def _rank(queries: Vectors, corpus: Vectors) -> tuple[Summary, list[int], list[int]]:
    """Every layer's metrics, and the headline layer's ranks and nearest other molecules."""
    layers = Summary()
    for layer, vectors in queries.items():
        ranks, nearest = rank_matches(vectors, corpus[layer])
        metrics = _estimates(ranks.tolist())
        layers.add_slice(layer, Summary(metrics))
    return Summary(metrics | layers.metrics), ranks.tolist(), nearest.tolist()


def _scores(rank: int) -> dict[str, float]:
    return {"acc1": float(rank == 1), "acc5": float(rank <= 5), "mrr": 1 / rank}


def _estimates(ranks: Sequence[int]) -> dict[str, Estimate]:
    resampled = Resampled([_scores(rank) for rank in ranks])
    any_rank = [_scores(rank) for rank in range(1, len(ranks) + 1)]
    return {
        name: resampled.mean(name).with_chance(sum(each[name] for each in any_rank) / len(ranks))
        for name in HEADLINE
    }


def _sample(
    kind: str,
    row: Example,
    query: str,
    corpus: list[str],
    own: int,
    rank: int,
    other: int,
    rows: list[Example],
) -> dict[str, Any]:
    found = own if rank == 1 else other
    return {
        "id": f"{row.id}:{kind}",
        "prompt": query,
        "output": corpus[found],
        "reference": corpus[own],
        "status": str(Status.OK),
        "scores": _scores(rank) | {"rank": rank},
        "answer": rows[found].id,
        "tags": {"parent": row.id, "rewrite": kind},
        "molecules": {"reference": row.inputs["smiles"], "answer": rows[found].inputs["smiles"]},
    }
