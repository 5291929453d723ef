"""LoRA on ChEBI-20 captioning: molglot against transformers' Trainer, on the same examples.

Both sides have the same adapter, dropout, precision and batch of 16, and start in a new process.
The clock runs from the start of the first step to the end of the last.
"""

import multiprocessing
import resource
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
from molglot.records import Example
from molglot.sources.splits import sample
from molglot.training.job import Job, Recipe

BATCH = 16
#: Trainer groups by length within this many batches.
GROUPED_BATCHES = 50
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


def trainer(overrides: list[str], grouped: bool) -> float:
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
    if grouped:
        rows.sort(key=lambda row: -len(row["input_ids"]))
    pieces = 4 if causal else 1  # The decoder's whole batch does not fit in 23 GiB.
    marks: list[float] = []

    class Clock(transformers.TrainerCallback):
        def on_step_begin(self, *_: Any, **__: Any) -> None:
            marks.append(now())

        on_step_end = on_step_begin

    with tempfile.TemporaryDirectory() as folder:
        settings = transformers.Seq2SeqTrainingArguments(
            folder,
            per_device_train_batch_size=BATCH // pieces,
            gradient_accumulation_steps=pieces,
            num_train_epochs=1,
            train_sampling_strategy="sequential" if grouped else "random",
            bf16=torch.cuda.is_available(),
            save_strategy="no",
            report_to=[],
            dataloader_pin_memory=torch.cuda.is_available(),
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


def operations(overrides: list[str]) -> float:
    """The floating-point operations of an example's matrix products, with no padding."""
    _, job, pairs = prepared(overrides)
    with FlopCounterMode(display=False) as counter:
        for pair in pairs:
            job.module.passes.to(best_device())([pair]).backward()
    return counter.get_total_flops() / len(pairs)


def product_limit(operations_each: float) -> float:
    """Examples a second, were there only products, each as quick as a large one at its best."""
    dtype = torch.bfloat16 if torch.cuda.is_available() else torch.float32
    side = 8192 if torch.cuda.is_available() else 2048
    matrix = torch.randn(side, side, dtype=dtype, device=best_device())
    seconds = min(timed(lambda: (matrix @ matrix, now())) for _ in range(8))
    return 2 * side**3 / seconds / operations_each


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


def grouped_sample(count: int) -> list[Example]:
    """Evenly spaced batches of a length-grouped epoch. Trainer would not group so few rows."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    rows = sample(chebi20("train"), GROUPED_BATCHES * BATCH, seed=0)
    rows.sort(key=lambda row: len(tokenizer.tokenize(row.inputs["smiles"])))
    batches = count // BATCH
    starts = [int((n + 0.5) * GROUPED_BATCHES / batches) * BATCH for n in range(batches)]
    return [row for start in starts for row in rows[start : start + BATCH]]


def one_epoch_of(rows: list[Example], folder: Path) -> list[str]:
    for split in ("train", "validation", "test"):
        kept = rows if split == "train" else rows[:1]
        write_json_lines(folder / f"{split}.jsonl", (row.inputs for row in kept))
    return ["data=chebi20", f"data.path={folder}", "data.epochs=1", "data.validation_limit=0"]


def main() -> None:
    parser = arguments(__doc__, examples=48)
    parser.add_argument("--dropout", type=float, default=0.0)
    parser.add_argument("--causal", action="store_true", help=f"train {CAUSAL_MODEL}")
    options = parser.parse_args()
    model = [
        f"model={'causal' if options.causal else 'seq2seq'}",
        f"model.name_or_path={CAUSAL_MODEL if options.causal else MODEL}",
        *(f"model.dropout={options.dropout}", f"batch_size={BATCH}"),
    ]
    in_full = not (options.causal or options.dropout)
    peaks: dict[str, float] = {}
    # Workers fork from a server that has done the slow imports, and nothing else.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["molglot.training.job", "transformers.trainer_seq2seq"])

    def alone(name: str, work: Any) -> float:
        with ProcessPoolExecutor(1, context) as pool:
            result, peak = pool.submit(with_peak, work).result()
        peaks[name] = max(peaks.get(name, 0), round(peak, 2))
        return result

    with tempfile.TemporaryDirectory() as folder:
        drawn = model + one_epoch_of(
            sample(chebi20("train"), options.examples, 0), Path(folder, "a")
        )
        works = {"molglot": partial(molglot, drawn), "trainer": partial(trainer, drawn, False)}
        if in_full:
            alike = model + one_epoch_of(grouped_sample(options.examples), Path(folder, "b"))
            works["molglot_on_grouped_rows"] = partial(molglot, alike)
            works["trainer_grouped"] = partial(trainer, alike, True)
            works["product_limit"] = partial(product_limit, alone("", partial(operations, drawn)))
        rates = in_turn({n: partial(alone, n, work) for n, work in works.items()}, options.rounds)
        figures = {"speedup": ratio(rates, "molglot", "trainer")}
        if in_full:
            figures["speedup_over_grouped"] = ratio(
                rates, "molglot_on_grouped_rows", "trainer_grouped"
            )
            figures["share_of_product_rate"] = ratio(rates, "molglot", "product_limit")
    conclude(rates, **figures, peak_gib={name: peaks[name] for name in ("molglot", "trainer")})


if __name__ == "__main__":
    main()
