"""Answers made elsewhere: JSON Lines, OpenAI batch results, and MolT5's three-column files."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from molglot.errors import MolglotError
from molglot.evaluation.predictions import from_line
from molglot.models.openai_format import read_batch_result
from molglot.records import Completion, Example, Skipped
from molglot.sources.base import Rows, checked_rows, listed, with_valid_molecules
from molglot.sources.tables import open_text

_MOLT5_HEADERS = {
    ("smiles", "ground truth", "output"): ("captioning", "smiles", "description"),
    ("description", "ground truth", "output"): ("text_to_molecule", "description", "smiles"),
}
_OFFICIAL_ID = re.compile(r"(?:(.*)_)?([0-9]+)")
_BENCHMARK_WORDS = {"editing": "edit", "generation": "generation", "recognition": "recognition"}


@dataclass
class SavedAnswers:
    """`rows` are the examples of a file that carries its own, for the task `task`."""

    path: Path
    plain: list[Completion] = field(default_factory=list)
    batched: list[tuple[Path, Completion]] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    rows: Rows | None = None
    task: str | None = None

    def join(
        self, benchmark: str, examples: Sequence[Example]
    ) -> tuple[dict[str, Completion], list[str]]:
        """The answers by example id, and notes on those that are missing or left over."""
        ids = {example.id for example in examples}
        numbered = {
            (each.tags.get("subtask", ""), each.tags["row"]): each.id
            for each in examples
            if "row" in each.tags and "parent" not in each.tags
        }
        named = [
            (_example_id(file, each.id, benchmark, ids, numbered), each)
            for file, each in self.batched
        ]
        named += [(each.id.removeprefix(f"{benchmark}/"), each) for each in self.plain]
        answers: dict[str, Completion] = {}
        for identifier, completion in named:
            if identifier is None or identifier not in ids:
                continue
            earlier = answers.get(identifier)
            if earlier is None or earlier.error:
                answers[identifier] = replace(completion, id=identifier)
            elif not completion.error and completion.outputs != earlier.outputs:
                raise MolglotError(
                    f"{self.path} has two different answers for the id {identifier}."
                )
        if not answers:
            raise MolglotError(
                f"No id in {self.path} belongs to {benchmark}: it has {named[0][1].id!r}, and the data "
                f"has {examples[0].id!r}. Name the data that was answered with benchmark.path=."
            )
        notes = []
        if missing := len(ids) - len(answers):
            notes.append(
                f"{missing:,} of {len(ids):,} examples have no saved answer, and count as wrong."
            )
        if unused := sum(identifier not in ids for identifier, _ in named):
            notes.append(f"{unused:,} saved answers belong to no example here, and were left out.")
        return answers, notes


def read_saved_answers(path: Path) -> SavedAnswers:
    """Read a file, or every .jsonl file under a folder of batch results."""
    if not path.exists():
        raise MolglotError(f"predictions: there is no file {path}.")
    saved = SavedAnswers(path)
    for file in sorted(path.rglob("*.jsonl")) if path.is_dir() else [path]:
        with open_text(file) as text:
            # Not splitlines: an answer may hold other separators.
            lines = [
                (n, line.rstrip("\r"))
                for n, line in enumerate(text.read().split("\n"), 1)
                if line.strip()
            ]
        header = tuple(cell.strip().lower() for cell in lines[0][1].split("\t")) if lines else ()
        if header in _MOLT5_HEADERS:
            return _read_molt5(file, lines[1:], *_MOLT5_HEADERS[header])
        for number, line in lines:
            try:
                record = json.loads(line)
                if not isinstance(record, dict):
                    raise ValueError("it is not a JSON object")
                if "custom_id" not in record:
                    saved.plain.append(from_line(record))
                    if "input_digest" in record:
                        saved.inputs[saved.plain[-1].id] = record["input_digest"]
                elif "response" in record or "error" in record:
                    saved.batched.append((file, read_batch_result(record)))
                elif not path.is_dir():
                    raise ValueError("it is a request, not its result")
            except (ValueError, RecursionError) as error:
                raise MolglotError(
                    f"{file} line {number} is no saved answer: {error}. Expected JSON Lines with id "
                    "and output, OpenAI batch results, or MolT5's three columns."
                ) from error
    if not (saved.plain or saved.batched):
        raise MolglotError(f"{path} holds no answers.")
    return saved


def _read_molt5(
    file: Path, lines: list[tuple[int, str]], task: str, given: str, wanted: str
) -> SavedAnswers:
    """Tab-separated with no quoting: a quotation mark is part of the text."""
    lined, answers, skipped = [], [], []
    for row, (number, line) in enumerate(lines):
        cells = line.split("\t", 2)
        if len(cells) < 2:
            skipped.append(Skipped(number, "no ground truth"))
            continue
        lined.append((number, Example(str(row), {given: cells[0], wanted: cells[1]})))
        answers.append(Completion(str(row), tuple(cells[2:])))
    examples, invalid = with_valid_molecules(lined)
    rows = checked_rows(file, Rows(examples, [], listed(file, skipped + invalid)))
    return SavedAnswers(file, answers, rows=rows, task=task)


def _example_id(
    file: Path, custom_id: str, benchmark: str, ids: set[str], numbered: dict[tuple[str, str], str]
) -> str | None:
    """Ours is `BENCHMARK/ID`. The official scripts' ends in the row's number within its subtask."""
    if (own := custom_id.removeprefix(f"{benchmark}/")) != custom_id or custom_id in ids:
        return own
    official = _OFFICIAL_ID.fullmatch(custom_id)
    if not official or "/" in custom_id or not numbered:
        return None
    subtasks = {subtask for subtask, _ in numbered} - {""}
    # The id says which set it belongs to, or else the nearest part of the file's path does.
    for hint in (official[1] or "", *reversed(file.resolve().parts[-4:])):
        if found := [
            subtask for subtask in subtasks if re.search(rf"(?<![a-z]){subtask}(?![a-z])", hint)
        ]:
            return numbered.get((found[0], str(int(official[2]))))
        sets = [name for name, word in _BENCHMARK_WORDS.items() if word in hint.lower()]
        if sets and benchmark not in sets:
            return None
        if sets and not subtasks:
            break
    if subtasks:
        raise MolglotError(
            f"{file}: neither the id {custom_id!r} nor the file's path names one of the data's "
            "subtasks. Put each subtask's results in a folder of its name."
        )
    return numbered.get(("", str(int(official[2]))))
