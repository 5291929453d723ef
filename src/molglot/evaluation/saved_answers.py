"""Answers made elsewhere: JSON Lines, OpenAI batch results, and MolT5's three-column files."""

import csv
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from molglot.errors import MolglotError
from molglot.evaluation.batch_ids import example_ids
from molglot.evaluation.predictions import PREDICTIONS, SETTINGS, from_line
from molglot.models.openai_format import read_batch_result
from molglot.records import Completion, Example, Skipped
from molglot.sources.base import Rows, checked_rows, listed, with_valid_molecules
from molglot.sources.tables import open_text

#: By the header of the input: the task, and the field that its ground truth is.
_MOLT5_TASKS = {
    "smiles": ("captioning", "description"),
    "description": ("text_to_molecule", "smiles"),
}
_SUITE_PREFIXES = ("recognition/", "editing/", "generation/")


@dataclass
class SavedAnswers:
    """`rows` are the examples of a file that carries its own, for the task `task`."""

    path: Path
    plain: list[Completion] = field(default_factory=list)
    batched: dict[Path, list[Completion]] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    rows: Rows | None = None
    task: str | None = None
    _used_by: dict[int, str] = field(default_factory=dict)

    def join(
        self, benchmark: str, examples: Sequence[Example]
    ) -> tuple[dict[str, Completion], list[str]]:
        """The answers by example id, and notes on those that are missing or left over."""
        ids = {example.id for example in examples}
        named = self._named(benchmark, examples, ids)
        answers: dict[str, Completion] = {}
        for identifier, completion in named:
            if identifier not in ids:
                continue
            earlier = answers.get(identifier)
            if earlier is None or earlier.error:
                answers[identifier] = replace(completion, id=identifier)
            elif not completion.error and completion.outputs != earlier.outputs:
                raise MolglotError(
                    f"{self.path} has two different answers for the id {identifier}."
                )
        if not answers:
            first = (named[0][1] if named else [*self.plain, *chain(*self.batched.values())][0]).id
            raise MolglotError(
                f"No id in {self.path} belongs to {benchmark}: it has {first!r}, and the data has "
                f"{examples[0].id!r}. Name the data that was answered with benchmark.path= or "
                "benchmark.split=."
            )
        notes = []
        if missing := len(ids) - len(answers):
            notes.append(
                f"{missing:,} of {len(ids):,} examples have no saved answer, and count as wrong."
            )
        if unused := sum(identifier not in ids for identifier, _ in named):
            notes.append(f"{unused:,} saved answers belong to no example here, and were left out.")
        return answers, notes

    def _named(
        self, benchmark: str, examples: Sequence[Example], ids: set[str]
    ) -> list[tuple[str, Completion]]:
        """Each answer under its example's id, but for those that name another benchmark."""
        found: list[tuple[str | None, Completion]] = [(each.id, each) for each in self.plain]
        for file, results in self.batched.items():
            joined = example_ids(file, [each.id for each in results], benchmark, examples)
            found += zip(joined, results, strict=True)
        named = []
        for identifier, completion in found:
            if identifier in ids:
                self._refuse_shared(completion, benchmark)
            elif identifier and identifier.startswith(f"{benchmark}/"):
                identifier = identifier.removeprefix(f"{benchmark}/")
            elif identifier is None or identifier.startswith(_SUITE_PREFIXES):
                continue
            named.append((identifier, completion))
        return named

    def _refuse_shared(self, answer: Completion, benchmark: str) -> None:
        """Every set has a row 0, so an id alone cannot say which of several it answers."""
        if (earlier := self._used_by.setdefault(id(answer), benchmark)) != benchmark:
            raise MolglotError(
                f"The id {answer.id} in {self.path} fits both {earlier} and {benchmark}. Score "
                f"one benchmark at a time, or write ids as {benchmark}/ID."
            )


def read_saved_answers(path: Path) -> SavedAnswers:
    """Read a file, or every .jsonl file under a folder of batch results."""
    if not path.exists():
        raise MolglotError(f"predictions: there is no file {path}.")
    saved = SavedAnswers(path)
    for file in sorted(path.rglob("*.jsonl")) if path.is_dir() else [path]:
        if path.is_dir() and file.name == PREDICTIONS and file.with_name(SETTINGS).is_file():
            raise MolglotError(
                f"{path} holds a benchmark's results. Name the answers: predictions={file}."
            )
        with open_text(file) as stream:
            text = stream.read()
        # Not splitlines: an answer may hold other separators.
        lines = [
            (n, line.rstrip("\r")) for n, line in enumerate(text.split("\n"), 1) if line.strip()
        ]
        if molt5 := _read_molt5(file, lines):
            return molt5
        for place, record in _records(file, text, lines):
            try:
                if not (path.is_dir() and _is_question(record)):
                    _add(saved, file, record)
            except ValueError as error:
                raise _no_answer(file, place, error) from error
    if not (saved.plain or saved.batched):
        raise MolglotError(f"{path} holds no answers.")
    return saved


def _records(
    file: Path, text: str, lines: list[tuple[int, str]]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each JSON object with its place, from JSON Lines or from one array."""
    is_array = text.lstrip().startswith("[")
    for number, line in [(1, text)] if is_array else lines:
        place = f"line {number}"
        try:
            # A data frame writes 3 as 3.0, and a missing value as NaN.
            parsed = json.loads(line, parse_float=_plain_number, parse_constant=lambda _: None)
        except (ValueError, RecursionError) as error:
            raise _no_answer(file, place, f"it is not JSON ({error})") from error
        for item, record in enumerate(parsed if is_array else [parsed], 1):
            place = f"item {item}" if is_array else place
            if not isinstance(record, dict):
                raise _no_answer(file, place, "it is not a JSON object")
            yield place, record


def _plain_number(text: str) -> int | float:
    number = float(text)
    return int(number) if number.is_integer() else number


def _no_answer(file: Path, place: str, cause: object) -> MolglotError:
    return MolglotError(
        f"{file} {place} is no saved answer: {cause}. Expected JSON Lines with id and output, "
        "OpenAI batch results, or MolT5's three tab-separated columns under their header."
    )


def _add(saved: SavedAnswers, file: Path, record: dict[str, Any]) -> None:
    if "custom_id" not in record:
        saved.plain.append(from_line(record))
        if record.get("input_digest"):
            saved.inputs[saved.plain[-1].id] = record["input_digest"]
    elif "response" in record or "error" in record:
        saved.batched.setdefault(file, []).append(read_batch_result(record))
    else:
        raise ValueError("it is a request, not its result")


def _is_question(record: dict[str, Any]) -> bool:
    """The official scripts leave their prompts and requests beside the results."""
    asks = "prompt" in record or "body" in record
    return asks and record.keys().isdisjoint(("output", "response", "error"))


def _read_molt5(file: Path, lines: list[tuple[int, str]]) -> SavedAnswers | None:
    """None without MolT5's header. A quotation mark is text, unless the header is quoted too."""
    first = lines[0][1] if lines else ""
    header = [cell.strip().strip('"').lower() for cell in first.split("\t")]
    inputs = [name for name in _MOLT5_TASKS if name in header]
    if len(inputs) != 1 or not {"ground truth", "output"} <= set(header):
        return None
    given = inputs[0]
    task, wanted = _MOLT5_TASKS[given]
    lined, answers, skipped = [], [], []
    for row, (number, line) in enumerate(lines[1:]):
        if first.startswith('"'):
            cells = dict(zip(header, next(csv.reader([line], delimiter="\t")), strict=False))
        else:
            cells = dict(zip(header, line.split("\t", len(header) - 1), strict=False))
        if given not in cells or "ground truth" not in cells:
            skipped.append(Skipped(number, "no ground truth"))
            continue
        fields = {given: cells[given], wanted: cells["ground truth"]}
        lined.append((number, Example(str(row), fields)))
        answers.append(Completion(str(row), (cells["output"],) if "output" in cells else ()))
    examples, invalid = with_valid_molecules(lined)
    rows = checked_rows(file, Rows(examples, [], listed(file, skipped + invalid)))
    return SavedAnswers(file, answers, rows=rows, task=task)
