"""Captioning ChEBI-20 test molecules: molglot against transformers, singly and in sorted batches.

Loading the model is not timed. Converting it for CTranslate2 is, on molglot's side. One at a time
is slow, so it takes a sample, evenly spaced by the length of molglot's answers. Beams take every
second molecule.
"""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from timing import MODEL, arguments, chebi20, conclude, in_turn, ratio, reference, timed

from molglot import train
from molglot.cache import data_folder
from molglot.evaluation.predictions import generate_distinct
from molglot.files import atomic
from molglot.models.local.generator import LocalGenerator
from molglot.models.local.loading import best_device, load
from molglot.models.local.spec import LocalModel
from molglot.models.protocols import Decoding
from molglot.models.runs import Run
from molglot.records import Request
from molglot.sources.splits import sample
from molglot.tasks.captioning import Captioning

BATCH = 16


def brief_run() -> Path:
    """Trained once and kept. The stock model writes no captions, and often only a few tokens."""
    folder = data_folder() / "perf" / "captioner"
    if not folder.is_dir():
        data = reference("chebi20-small")
        with atomic(folder) as scratch:
            train(
                *("model=flan_t5_small", "model.dropout=0", "data=chebi20", "trainer.max_steps=30"),
                *("data.validation_limit=0", "benchmark=none", "logger=csv"),
                *([f"data.path='{data}'"] if data else []),
                f"output_dir='{scratch}'",
            )
    return folder


def main() -> None:
    parser = arguments(__doc__, examples=96)
    parser.add_argument("--run", help=f"a captioning run, in place of a brief one of {MODEL}")
    parser.add_argument("--stock", action="store_true", help=f"{MODEL} as it comes")
    parser.add_argument("--tokens", type=int, default=128, help="the most new tokens")
    parser.add_argument("--singly", type=int, default=12, help="one at a time takes every Nth")
    options = parser.parse_args()
    model = (
        LocalModel("seq2seq", MODEL)
        if options.stock
        else Run.open(options.run or brief_run()).trained_model()
    )
    task = Captioning(model.prompting("smiles"))
    rows = sample(chebi20("test"), options.examples, seed=0)
    requests = sorted((task.request(task.pose(row)) for row in rows), key=lambda r: len(r.prompt))
    network, tokenizer = load(model)
    network.to(best_device())
    outputs: dict[str, dict[str, str]] = {}

    def molglot(name: str, asked: list[Request], **settings: Any) -> float:
        generator = LocalGenerator(model, Decoding(max_new_tokens=options.tokens, **settings))
        generator._loaded  # noqa: B018
        answers = generate_distinct(generator.generate, asked)
        outputs[name] = {}
        return len(asked) / timed(lambda: outputs[name].update((a.id, a.text) for a in answers))

    def plain(name: str, asked: list[Request], size: int, beams: int) -> float:
        def work() -> None:
            for start in range(0, len(asked), size):
                batch = asked[start : start + size]
                inputs = tokenizer(
                    [each.prompt for each in batch],
                    padding=True,
                    truncation=True,
                    max_length=model.max_input_tokens,
                    return_tensors="pt",
                ).to(network.device)
                with torch.no_grad():
                    ids = network.generate(**inputs, num_beams=beams, max_new_tokens=options.tokens)
                texts = tokenizer.batch_decode(ids, skip_special_tokens=True)
                outputs[name] |= {a.id: b.strip() for a, b in zip(batch, texts, strict=True)}

        outputs[name] = {}
        return len(asked) / timed(work)

    def singly(name: str, like: str, beams: int) -> float:
        asked = [each for each in requests if each.id in outputs[like]]
        ordered = sorted(asked, key=lambda r: len(tokenizer.tokenize(outputs[like][r.id])))
        return plain(name, ordered[options.singly // 2 :: options.singly], 1, beams)

    contenders = {
        "greedy": partial(molglot, asked=requests, beams=1),
        "greedy_singly": partial(singly, like="greedy", beams=1),
        "greedy_batches": partial(plain, asked=requests, size=BATCH, beams=1),
        "beams": partial(molglot, asked=requests[::2], beams=5, engine="ctranslate2"),
        "beams_singly": partial(singly, like="beams", beams=5),
    }
    rates = in_turn(
        {name: partial(work, name) for name, work in contenders.items()}, options.rounds
    )

    def agreement(ours: str, peer: str) -> str:
        same = sum(outputs[ours][key] == text for key, text in outputs[peer].items())
        return f"{same} of {len(outputs[peer])}"

    lengths = [len(ids) for ids in tokenizer(list(outputs["greedy"].values()))["input_ids"]]
    conclude(
        rates,
        speedup=ratio(rates, "greedy", "greedy_singly"),
        speedup_over_batches=ratio(rates, "greedy", "greedy_batches"),
        speedup_with_beams=ratio(rates, "beams", "beams_singly"),
        same_greedy=agreement("greedy", "greedy_batches"),
        same_beams=agreement("beams", "beams_singly"),
        mean_output_tokens=round(sum(lengths) / len(lengths)),
    )


if __name__ == "__main__":
    main()
