"""Time the scoring of MassBank spectra, each with ten other molecules of like size as candidates.

MOLGLOT_REFERENCE_DATA=FOLDER python perf/mces.py [--spectra N]
"""

import argparse
import json
import os
import random
import time
from pathlib import Path

from molglot.chem.mces import flattened
from molglot.chem.parsing import parse
from molglot.parallel import parallel_map
from molglot.records import Completion, Example
from molglot.sources.spectra import read_spectra
from molglot.tasks.base import Prompting, Scored
from molglot.tasks.ms_answers import CANDIDATES
from molglot.tasks.ms_to_smiles import MsToSmiles

#: Candidates are drawn from this many molecules, those nearest in their count of heavy atoms.
NEIGHBOURS = 50


def like_sized_answers(examples: list[Example], everything: list[Example]) -> list[Completion]:
    generator = random.Random(0)
    molecules = list({flattened(each.reference): each.reference for each in everything}.values())
    sizes = {smiles: parse(smiles).GetNumHeavyAtoms() for smiles in molecules}
    answers = []
    for example in examples:
        size, own = parse(example.reference).GetNumHeavyAtoms(), flattened(example.reference)
        others = [smiles for smiles in molecules if flattened(smiles) != own]
        others.sort(key=lambda smiles: (abs(sizes[smiles] - size), generator.random()))
        chosen = generator.sample(others[:NEIGHBOURS], CANDIDATES)
        answers.append(Completion(example.id, tuple(chosen)))
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spectra", type=int, default=3000)
    count = parser.parse_args().spectra
    folder = os.environ.get("MOLGLOT_REFERENCE_DATA")
    if not folder:
        parser.error("MOLGLOT_REFERENCE_DATA must name the folder that holds spectra/massbank.tsv")
    task = MsToSmiles(Prompting())
    rows = read_spectra(Path(folder, "spectra", "massbank.tsv")).examples
    everything = [task.pose(row) for row in rows]
    examples = random.Random(0).sample(everything, min(count, len(everything)))
    answers = like_sized_answers(examples, everything)

    start, used = time.perf_counter(), sum(os.times()[:4])
    scores = task.score_all(list(zip(examples, answers, strict=True)))
    swapped = list(zip(examples, answers[1:] + answers[:1], strict=True))
    shuffled = parallel_map(lambda pair: task.score_shuffled(*pair), swapped)
    summary = task.summarize(list(map(Scored, examples, answers, scores, shuffled)))
    timed_out = sum(score.values["mces.timed_out"] for score in scores)
    result = {
        "spectra": len(examples),
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(sum(os.times()[:4]) - used, 1),
        "timed_out_share": round(timed_out / len(examples), 4),
        **{name: round(summary.metrics[name].value, 4) for name in ("top1_mces", "top10_mces")},
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
