"""A benchmark that asks a task's questions of a model, or scores answers saved from one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from molglot.cache import digest
from molglot.errors import MolglotError
from molglot.evaluation import predictions
from molglot.evaluation.benchmark import Benchmark, Setup, all_keys, only_encodable, overlap_notes
from molglot.evaluation.results import Result, locked
from molglot.evaluation.saved_answers import SavedAnswers
from molglot.evaluation.scoring import answer_notes, count_statuses, score_examples
from molglot.evaluation.variants import ORIGINAL, STRUCTURE_FIRST, compare, respellings, variant
from molglot.files import write_json_lines
from molglot.records import Completion, Example, Request
from molglot.sources.base import Rows
from molglot.sources.prompt_folder import read_prompts
from molglot.tasks.base import PROMPT_OPTIONS, Prompting, Scored, Task


@dataclass(frozen=True)
class Exam:
    """The examples of each variant, in the same order."""

    task: Task
    variants: dict[str, list[Example]]
    rows: Rows
    data: dict[str, Any]

    @property
    def examples(self) -> list[Example]:
        return [example for examples in self.variants.values() for example in examples]

    @property
    def asked(self) -> dict[str, Any]:
        """The settings that shaped the prompts, under which their answers must be scored."""
        shaping = {k: value for k, value in self.task.settings().items() if k in PROMPT_OPTIONS}
        return {"notation": self.task.prompting.notation, **shaping}

    @property
    def input_digests(self) -> dict[str, str]:
        """What each id asks about, whatever the prompt's wording."""
        return {example.id: digest([_subject(example)])[:12] for example in self.examples}


@dataclass(frozen=True, kw_only=True)
class TaskBenchmark(Benchmark):
    task: Callable[..., Task]
    name: str = ""
    prompts: str | None = None
    structure_first: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        task = self.task(Prompting())
        vars(self).update(name=self.name or task.name)
        if self.rewrites and task.reference_field == "smiles":
            raise MolglotError(f"benchmark.rewrites: {self.name} shows no molecule to rewrite.")

    def run(self, setup: Setup) -> Result:
        exam = self.prepare(setup)
        task, folder = exam.task, setup.output_dir / self.name
        task.prepare_scoring()
        with locked(folder):
            if setup.saved:
                answers, origin, notes = self._saved_answers(setup.saved, exam, folder)
            else:
                answers, origin, notes = self._model_answers(setup, exam, folder)
            scored = {
                name: score_examples(task, examples, answers, self.seed)
                for name, examples in exam.variants.items()
            }
            rows = [row for each in scored.values() for row in each]
            if setup.saved:
                _refuse_other_notation(rows, setup.notation)
            summary = compare(task, scored)
            notes += answer_notes(rows) + setup.notes_on(exam.rows.examples)
            summary.notes[:0] = exam.rows.notes + notes
            provenance = origin | {
                "notation": setup.notation,
                "task": {"name": task.name, "version": task.version, **task.settings()},
                "prompts": self.prompts or task.prompting.style,
                "data": exam.data,
                "seed": self.seed,
                "tokens": _token_totals([row.completion for row in rows]),
                "settings": dict(setup.settings),
            }
            samples = [sample_line(task, row) for row in rows]
            n, skipped = len(scored[ORIGINAL]), exam.rows.skipped
            result = Result(
                self.name,
                n,
                task.headline,
                summary,
                samples,
                provenance,
                skipped,
                count_statuses(rows),
            )
            result.write(folder)
        return result

    def check(self, setup: Setup) -> None:
        super().check(setup)
        if self.prompts:
            task = self.task(Prompting(setup.notation))
            self._with_official_prompts(task, self.source.rows(self.split))

    def prepare(self, setup: Setup) -> Exam:
        prompting = (
            setup.model.prompting(setup.notation) if setup.model else Prompting(setup.notation)
        )
        task = self.task(prompting)
        carried = setup.saved.rows if setup.saved else None
        if setup.saved and carried and (setup.saved.task != task.name or self.rewrites):
            raise MolglotError(
                f"{setup.saved.path} holds answers for benchmark={setup.saved.task}."
            )
        rows, data = self._chosen(carried or self.source.rows(self.split), setup)
        if setup.saved and carried:
            data["path"] = str(setup.saved.path)
        if self.prompts:
            task = self._with_official_prompts(task, rows)
        originals = [task.pose(row) for row in rows.examples]
        variants = {ORIGINAL: originals}
        kinds, published = self._rewrite_kinds()
        if kinds:
            molecules = {example.id: example.inputs["smiles"] for example in originals}
            spellings, notes = respellings(
                molecules, kinds, self.seed, setup.needs_selfies, published
            )
            if not spellings:
                raise MolglotError(notes[0])
            rows = Rows(
                [row for row in rows.examples if row.id in spellings],
                rows.notes + notes,
                rows.skipped,
            )
            variants[ORIGINAL] = originals = [each for each in originals if each.id in spellings]
            for index, kind in enumerate(kinds):
                variants[kind] = [
                    variant(task.respell(each, spellings[each.id][index]), kind, rewrite=kind)
                    for each in originals
                ]
        if self.structure_first:
            variants[STRUCTURE_FIRST] = [
                variant(each, STRUCTURE_FIRST, asked=STRUCTURE_FIRST) for each in originals
            ]
        exam = Exam(task, variants, rows, data)
        if len({example.id for example in exam.examples}) < len(exam.examples):
            raise MolglotError(
                "The data's ids collide with those of its rewrites, ID:REWRITE. Rename them."
            )
        return exam

    def _with_official_prompts(self, task: Task, rows: Rows) -> Task:
        if task.prompting.notation != "smiles":
            raise MolglotError("benchmark.prompts: the official prompts are for notation=smiles.")
        pictured = task.settings().get("image", "none") != "none"
        names = {
            "/".join(filter(None, (task.name, row.tags.get("subtask")))) for row in rows.examples
        }
        folder = Path(str(self.prompts)).expanduser()
        templates = {name: read_prompts(folder, name, pictured) for name in sorted(names)}
        return self.task(replace(task.prompting, style="full", templates=templates))

    def _model_answers(
        self, setup: Setup, exam: Exam, folder: Path
    ) -> tuple[Mapping[str, Completion], dict[str, Any], list[str]]:
        assert setup.model
        notes: list[str] = []
        generator = setup.model.generator(
            setup.decoding, lambda path: self._library(path, setup, exam, notes)
        )
        requests = [exam.task.request(example) for example in exam.examples]
        origin = generator.describe()
        predictions.claim(folder, origin | {"asked": exam.asked})
        answers, engine = predictions.predict(generator, requests, exam.input_digests, folder)
        return answers, origin | {"engine": engine}, notes

    def _saved_answers(
        self, saved: SavedAnswers, exam: Exam, folder: Path
    ) -> tuple[Mapping[str, Completion], dict[str, Any], list[str]]:
        answers, notes = saved.join(self.name, exam.examples)
        made_under = (
            predictions.read_settings(saved.path.parent)
            if saved.path.name == predictions.PREDICTIONS
            else {}
        )
        for name, value in made_under.get("asked", {}).items():
            if exam.asked.get(name, value) != value:
                raise MolglotError(f"{saved.path} was made with {name}={value}. Set it so here.")
        _refuse_other_examples(saved, exam)
        lines = [predictions.to_line(answer) for answer in answers.values()]
        origin = {
            "model": made_under.get("model")
            or {"name": saved.path.name, "answers": digest(map(repr, lines))},
            "decoding": made_under.get("decoding", {}),
        }
        if saved.path.resolve() != (folder / predictions.PREDICTIONS).resolve():
            predictions.claim(
                folder, origin | {"asked": exam.asked, "saved": str(saved.path.resolve())}
            )
            write_json_lines(folder / predictions.PREDICTIONS, lines)
        return answers, origin | {"engine": "saved answers"}, notes

    def _library(
        self, path: str | None, setup: Setup, exam: Exam, notes: list[str]
    ) -> list[tuple[Request, str]]:
        if path is not None:
            source = self.source.at(path)
            rows = source.rows(None if source.is_used_whole() else "train")
        elif self.split is None and self.source.is_used_whole():
            raise MolglotError(
                f"{self.source.path} is used whole, which leaves nothing to search. Give "
                "model.library=FILE, or split the file with benchmark.split=test."
            )
        else:
            rows = self.source.rows("train")
        rows = only_encodable(rows) if setup.needs_selfies else rows
        notes += [f"Library: {note}" for note in rows.notes]
        notes += overlap_notes(exam.rows.examples, all_keys(rows.examples))
        return [
            (exam.task.request(each), exam.task.target(each))
            for each in map(exam.task.pose, rows.examples)
        ]


def sample_line(task: Task, row: Scored) -> dict[str, Any]:
    example = row.example
    line = {
        "id": example.id,
        "prompt": task.prompt(example),
        "output": predictions.to_line(row.completion)["output"],
        "reference": example.reference
        if isinstance(example.reference, str)
        else task.target(example),
        "status": str(row.score.status),
        "scores": {
            name: float(value) for name, value in row.score.values.items() if "." not in name
        },
        "answer": row.score.answer,
        "tags": dict(example.tags),
    }
    molecules = {"input": example.inputs.get("smiles")}
    if task.answers_with_molecule:
        molecules |= {"reference": example.reference, "answer": row.score.answer}
    return line | {"molecules": {role: smiles for role, smiles in molecules.items() if smiles}}


def _subject(example: Example) -> str:
    spectrum = example.inputs.get("spectrum")
    about = spectrum and spectrum.mzs[spectrum.intensities.index(max(spectrum.intensities))]
    return repr(
        (
            example.inputs.get("smiles") or example.inputs.get("description") or about,
            example.tags.get("subtask"),
        )
    )


def _token_totals(completions: Sequence[Completion]) -> dict[str, int]:
    return {
        "prompt": sum(each.prompt_tokens or 0 for each in completions),
        "completion": sum(each.completion_tokens or 0 for each in completions),
    }


def _refuse_other_notation(rows: Sequence[Scored], notation: str) -> None:
    """Most SELFIES also parse as SMILES, of another molecule, so the mistake would be silent."""
    answers = [row.score.answer for row in rows if row.score.answer]
    bracketed = sum(
        answer.startswith("[") and answer.endswith("]") and "(" not in answer for answer in answers
    )
    selfies_like = any(
        "[Branch" in answer or "[Ring" in answer or "[=" in answer for answer in answers
    )
    if notation == "smiles" and selfies_like and bracketed > len(answers) / 2:
        raise MolglotError("The saved answers look like SELFIES. Score them with notation=selfies.")


def _refuse_other_examples(saved: SavedAnswers, exam: Exam) -> None:
    """Row numbers and rewrites under another seed share ids, so our own files name their data."""
    inputs = exam.input_digests if saved.inputs else {}
    for identifier, answered in saved.inputs.items():
        if inputs.get(identifier, answered) != answered:
            raise MolglotError(
                f"{saved.path} answers another example under the id {identifier}. Use the "
                "benchmark.path, benchmark.split and seed that it was made with."
            )
