"""The file of answers that a benchmark appends to, and that a rerun carries on from."""

import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from molglot.cache import digest
from molglot.errors import MolglotError
from molglot.files import read_versioned_json, write_json, write_json_lines
from molglot.models.protocols import Generator
from molglot.records import Completion, Request

log = logging.getLogger(__name__)

FORMAT = 1
PREDICTIONS = "predictions.jsonl"
SETTINGS = "settings.json"

_FIELD_TYPES = {
    "finish_reason": str,
    "reasoning": str,
    "choice_probabilities": dict,
    "prompt_tokens": int,
    "completion_tokens": int,
    "input_cut_at": int,
    "input_damaged": bool,
    "error": str,
}


def to_line(completion: Completion) -> dict[str, Any]:
    fields = asdict(completion)
    outputs = fields.pop("outputs")
    known = {
        name: value for name, value in fields.items() if value is not None and value is not False
    }
    return {
        "id": completion.id,
        "output": outputs[0] if len(outputs) == 1 else list(outputs),
        **known,
    }


def from_line(line: Mapping[str, Any]) -> Completion:
    """Raises ValueError, with the reason, for a line that is no saved answer."""
    if type(line.get("id")) not in (str, int):
        raise ValueError("it has no id")
    if "output" not in line and not line.get("error"):
        raise ValueError("it has no output")
    output = line.get("output")
    outputs = [] if output is None else output if isinstance(output, list) else [output]
    if not all(isinstance(each, str) for each in outputs):
        raise ValueError("its output is neither text nor a list of texts")
    fields = {name: line[name] for name in _FIELD_TYPES if line.get(name) is not None}
    for name, value in fields.items():
        if not isinstance(value, _FIELD_TYPES[name]):
            raise ValueError(f"its {name} is not of type {_FIELD_TYPES[name].__name__}")
    if not all(
        type(p) in (int, float) and 0 <= p <= 1
        for p in fields.get("choice_probabilities", {}).values()
    ):
        raise ValueError("its choice_probabilities are not all between 0 and 1")
    return Completion(str(line["id"]).strip(), tuple(outputs), **fields)


def claim(folder: Path, settings: Mapping[str, Any]) -> None:
    """Record whose answers the folder holds, refusing it if they are another's."""
    wanted = json.loads(json.dumps({"format": FORMAT, **settings}))
    if (folder / PREDICTIONS).is_file() and (folder / PREDICTIONS).stat().st_size:
        held = read_settings(folder)
        if changed := _differences(held, wanted):
            raise MolglotError(
                f"{folder} holds answers made under other settings ({'; '.join(changed[:4])}). "
                "Choose another output_dir."
            )
    write_json(folder / SETTINGS, wanted)


def read_settings(folder: Path) -> dict[str, Any]:
    return read_versioned_json(folder / SETTINGS, FORMAT) if (folder / SETTINGS).is_file() else {}


def predict(
    generator: Generator, requests: Sequence[Request], inputs: Mapping[str, str], folder: Path
) -> tuple[dict[str, Completion], str]:
    """Answer what the folder's file lacks or failed on, saving each answer as it arrives.

    Returns the answers by id, and the engines that made them.
    """
    path = folder / PREDICTIONS
    fingerprints = {request.id: fingerprint(request) for request in requests}
    lines = [line for line in _whole_lines(path) if not line.get("error")]
    for line in lines:
        if fingerprints.get(line["id"], line.get("request")) != line.get("request"):
            raise MolglotError(
                f"{path} answers another prompt under the id {line['id']}: the data, the prompts "
                "or "
                "the seed have changed. Choose another output_dir."
            )
    if lines and not any(line["id"] in fingerprints for line in lines):
        raise MolglotError(f"{folder} holds results on other examples. Choose another output_dir.")
    write_json_lines(path, lines)
    answers = {line["id"]: from_line(line) for line in lines}
    known = {line["request"]: answers[line["id"]] for line in lines}
    missing = [request for request in requests if request.id not in answers]
    if done := len(requests) - len(missing):
        log.info("%s of %s answers are already saved in %s", done, len(requests), path)
    with (
        path.open("a", encoding="utf-8") as file,
        tqdm(
            desc=folder.name, total=len(requests), initial=done, unit="answer", disable=None
        ) as bar,
    ):
        for completion in generate_distinct(generator.generate, missing, known):
            asked = {
                "request": fingerprints[completion.id],
                "input_digest": inputs[completion.id],
                "engine": generator.engine(),
            }
            file.write(json.dumps(to_line(completion) | asked) + "\n")
            file.flush()
            answers[completion.id] = completion
            bar.update()
    engines = {line.get("engine") for line in lines} | {generator.engine()}
    return answers, " and ".join(sorted(filter(None, engines)))


def generate_distinct(
    generate: Callable[[Sequence[Request]], Iterator[Completion]],
    requests: Iterable[Request],
    known: Mapping[str, Completion] | None = None,
) -> Iterator[Completion]:
    """Ask each distinct request once. Its copies cost no tokens, and carry no counts."""
    alike: dict[str, list[Request]] = defaultdict(list)
    for request in requests:
        alike[fingerprint(request)].append(request)

    def copies(completion: Completion, others: list[Request]) -> list[Completion]:
        return [
            replace(completion, id=each.id, prompt_tokens=None, completion_tokens=None)
            for each in others
        ]

    for key, completion in (known or {}).items():
        yield from copies(completion, alike.pop(key, []))
    groups = {group[0].id: group for group in alike.values()}
    if groups:
        for completion in generate([group[0] for group in groups.values()]):
            yield completion
            yield from copies(completion, groups[completion.id][1:])


def fingerprint(request: Request) -> str:
    image = hashlib.sha256(request.image).hexdigest() if request.image else ""
    parts = [
        request.prompt,
        image,
        *request.choices,
        str(request.candidates),
        request.formula or "",
    ]
    # A prompt shows only the strongest peaks, and a library search uses them all.
    if request.query and (spectrum := request.query.spectrum):
        parts.append(repr((spectrum.mzs, spectrum.intensities)))
    return digest(parts)[:16]


def _whole_lines(path: Path) -> list[dict[str, Any]]:
    """A kill or a full disk can tear the last line, which is then dropped."""
    lines = path.read_bytes().split(b"\n")[:-1] if path.is_file() else []
    try:
        return [json.loads(line) for line in lines if line.strip()]
    except ValueError as error:
        raise MolglotError(
            f"{path} is damaged ({error}). Delete the bad line, or the file."
        ) from error


def _differences(held: Any, wanted: Any, name: str = "") -> list[str]:
    if not (isinstance(held, dict) and isinstance(wanted, dict)):
        return [] if held == wanted else [f"{name} was {str(held)[:40]}, and is {str(wanted)[:40]}"]
    return [
        each
        for key in {**held, **wanted}
        for each in _differences(held.get(key), wanted.get(key), f"{name}.{key}".lstrip("."))
    ]
