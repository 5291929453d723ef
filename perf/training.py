"""LoRA on ChEBI-20 captioning: molglot against transformers' Trainer, on the same examples.

Both sides have the same adapter, dropout, precision and batch of 16, and start in a new process.
The clock runs from the start of the first step to the end of the last.
"""

import multiprocessing
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, get_peft_model
from timing import MODEL, arguments, chebi20, conclude, in_turn, ratio, timed
from torch.optim.optimizer import register_optimizer_step_post_hook
from torch.utils.flop_counter import FlopCounterMode

from molglot.cli.building import build
from molglot.cli.configs import compose
from molglot.files import write_json_lines
from molglot.models.local.loading import best_device, load_network
from molglot.sources.splits import sample
from molglot.training.job import Job, Recipe

BATCH = 16
CAUSAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def prepared(overrides: list[str]) -> tuple[Recipe, Job, list[Any]]:
    recipe = build(compose("train", overrides).config["make"])
    job = Job(recipe)
    return recipe, job, [pair for n in range(job.schedule.steps) for pair in job.steps[n].pairs]


def molglot(overrides: list[str]) -> float:
    _, job, pairs = prepared(overrides)
    marks: list[float] = []
    job.module.on_train_start = lambda: marks.append(now())
    hook = register_optimizer_step_post_hook(lambda *_: marks.append(now()))
    with hook, tempfile.TemporaryDirectory() as folder:
        job.fit(Path(folder), None)
    return len(pairs) / (marks[-1] - marks[0])


def trainer(overrides: list[str], sampling: str) -> float:
    recipe, job, pairs = prepared(overrides)
    tokenizer, causal = job.codec.tokenizer, job.codec.causal
    del job
    task_type = "CAUSAL_LM" if causal else "SEQ_2_SEQ_LM"
    lora = LoraConfig(task_type=task_type, r=16, lora_alpha=32, target_modules="all-linear")
    network = get_peft_model(load_network(recipe.model, tokenizer), lora)
    rows = [
        {"input_ids": prompt + target, "labels": [-100] * len(prompt) + target}
        if causal
        else {"input_ids": prompt, "labels": target}
        for _, prompt, target in pairs
    ]
    marks: list[float] = []

    class Clock(transformers.TrainerCallback):
        def on_step_begin(self, *_: Any, **__: Any) -> None:
            marks.append(now())

        on_step_end = on_step_begin

    with tempfile.TemporaryDirectory() as folder:
        settings = transformers.Seq2SeqTrainingArguments(
            folder,
            per_device_train_batch_size=BATCH,
            num_train_epochs=1,
            train_sampling_strategy=sampling,
            bf16=torch.cuda.is_available(),
            save_strategy="no",
            report_to=[],
            disable_tqdm=True,
        )
        fitting = (transformers.Trainer if causal else transformers.Seq2SeqTrainer)(
            network,
            settings,
            transformers.DataCollatorForSeq2Seq(tokenizer),
            rows,
            callbacks=[Clock],
        )
        fitting.remove_callback(transformers.PrinterCallback)
        fitting.train()
    return len(rows) / (marks[-1] - marks[0])


def needed_operations(overrides: list[str]) -> float:
    """The floating-point operations of an example's matrix products, with no padding."""
    _, job, pairs = prepared(overrides)
    with FlopCounterMode(display=False) as counter:
        for pair in pairs:
            job.module.passes.to(best_device())([pair]).backward()
    return counter.get_total_flops() / len(pairs)


def product_rate() -> float:
    """Operations a second on one large product, in the precision that training uses."""
    dtype = torch.bfloat16 if torch.cuda.is_available() else torch.float32
    side = 8192 if torch.cuda.is_available() else 2048
    matrix = torch.randn(side, side, dtype=dtype, device=best_device())
    return 2 * side**3 / min(timed(lambda: (matrix @ matrix, now())) for _ in range(8))


def now() -> float:
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter()


def with_peak(work: Any) -> tuple[float, float]:
    result = work()
    host = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return result, (
        torch.cuda.max_memory_allocated() if torch.cuda.is_available() else host
    ) / 2**30


def main() -> None:
    parser = arguments(__doc__, examples=64)
    parser.add_argument("--dropout", type=float, default=0.0)
    parser.add_argument("--causal", action="store_true", help=f"train {CAUSAL_MODEL}")
    parser.add_argument("--brief", action="store_true", help="only the first peer")
    options = parser.parse_args()
    peaks: dict[str, float] = {}

    def alone(name: str, work: Any) -> float:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            result, peak = pool.submit(with_peak, work).result()
        peaks[name] = max(peaks.get(name, 0), round(peak, 2))
        return result

    with tempfile.TemporaryDirectory() as folder:
        for split, count in (("train", options.examples), ("validation", 1), ("test", 1)):
            rows = sample(chebi20(split), count, seed=0)
            write_json_lines(Path(folder, f"{split}.jsonl"), (row.inputs for row in rows))
        overrides = [
            f"model={'causal' if options.causal else 'seq2seq'}",
            f"model.name_or_path={CAUSAL_MODEL if options.causal else MODEL}",
            *("data=chebi20", f"data.path={folder}", "data.epochs=1", "data.validation_limit=0"),
            *(f"model.dropout={options.dropout}", f"batch_size={BATCH}"),
        ]
        works = {
            "molglot": partial(molglot, overrides),
            "trainer": partial(trainer, overrides, "random"),
        }
        if not options.brief:
            works["trainer_grouped"] = partial(trainer, overrides, "group_by_length")
        rates = in_turn(
            {name: partial(alone, name, work) for name, work in works.items()}, options.rounds
        )
        figures = {"speedup": ratio(rates, "molglot", "trainer")}
        if not options.brief:
            achieved = statistics.median(rates["molglot"]) * needed_operations(overrides)
            figures["speedup_over_grouped"] = ratio(rates, "molglot", "trainer_grouped")
            figures["share_of_product_rate"] = round(achieved / product_rate(), 2)
    conclude(rates, **figures, peak_gib=peaks)


if __name__ == "__main__":
    main()
