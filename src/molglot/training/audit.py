"""Checking, before training, that every lesson survives the tokenizer and fits the model."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from molglot.cache import MIN_CACHED_ITEMS, cached, digest
from molglot.errors import MolglotError
from molglot.models.local.codec import Codec
from molglot.models.local.vocabulary import survives
from molglot.training.course import Course, Lesson

_CHUNK = 1024
_NON_ASCII = re.compile(r"[^\x00-\x7f]")


class Audit:
    """Texts are made afresh for each pass and never all held, and the results are cached."""

    def __init__(self, course: Course) -> None:
        self._course = course
        distinct = {id(lesson.example): lesson for lesson in course.lessons() if lesson.task}
        self._lessons = list(distinct.values())
        # A checksum of each text is enough to see a change, and far quicker than hashing them all.
        encoded = (text.encode(errors="surrogatepass") for text in self._texts(self._lessons))
        self.digest = digest([str(list(map(zlib.crc32, encoded)))])

    def characters(self) -> list[str]:
        """Those beyond ASCII."""

        def find() -> list[str]:
            texts = (text for text in self._texts(self._lessons) if not text.isascii())
            return sorted({character for text in texts for character in _NON_ASCII.findall(text)})

        found: list[str] = self._kept("characters", find)
        return found

    def drop_unfit(self, codec: Codec) -> None:
        """Take out of the course what would teach something false, and note lengths and counts."""
        tokenizer = digest([codec.tokenizer.backend_tokenizer.to_str(), str(codec.prompts(["C"]))])
        measures = self._kept(f"measures {tokenizer}", lambda: list(self._measure(codec)))
        lengths: dict[str, list[tuple[int, int]]] = defaultdict(list)
        faults: dict[str, Counter[str]] = defaultdict(Counter)
        dropped = set()
        for (task, example, _), (prompt, target, intact) in zip(
            self._lessons, measures, strict=True
        ):
            assert task
            lengths[task.name].append((prompt, target))
            if not intact:
                fault = "do not survive the tokenizer"
            elif target > codec.target_limit:
                fault = f"have a target past model.max_target_tokens={codec.target_limit}"
            elif prompt > codec.input_limit and not task.trains_on_cut_input:
                fault = f"have a prompt past model.max_input_tokens={codec.input_limit}"
            else:
                faults[task.name][f"have their prompt cut at {codec.input_limit} tokens"] += (
                    prompt > codec.input_limit
                )
                continue
            faults[task.name][f"{fault}, and are skipped"] += 1
            self._course.skipped.append(f"{task.name} example {example.id}: rows like it {fault}")
            dropped.add(id(example))
        for name, pairs in lengths.items():
            prompts, targets = (
                f"{int(np.median(each))} (longest {max(each)})" for each in zip(*pairs, strict=True)
            )
            self._course.notes.append(
                f"{name}: {len(pairs):,} rows; median tokens {prompts} in, {targets} out."
            )
            self._course.notes += [
                f"{name}: {n:,} rows {fault}." for fault, n in faults[name].items() if n
            ]
        for name, pool in self._course.pools.items():
            pool[:] = [lesson for lesson in pool if id(lesson.example) not in dropped]
            if not pool:
                reasons = [note for note in self._course.notes if note.endswith("are skipped.")]
                raise MolglotError(f"No {name} rows are left to train on. {' '.join(reasons)}")

    def _measure(self, codec: Codec) -> Iterator[tuple[int, int, bool]]:
        for start in range(0, len(self._lessons), _CHUNK):
            texts = list(self._texts(self._lessons[start : start + _CHUNK]))
            pieces = codec.pieces(texts)
            intact = list(map(survives, texts, codec.decode(pieces)))
            framed = codec.prompts(texts[::2]) if codec.causal else None
            added = len(codec.targets([""])[0])
            for row in range(len(texts) // 2):
                prompt = len(framed[row]) if framed else len(pieces[2 * row]) + added
                yield (
                    prompt,
                    len(pieces[2 * row + 1]) + added,
                    intact[2 * row] and intact[2 * row + 1],
                )

    def _kept(self, name: str, compute: Any) -> Any:
        return (
            compute()
            if len(self._lessons) < MIN_CACHED_ITEMS
            else cached(f"{name} {self.digest}", compute)
        )

    @staticmethod
    def _texts(lessons: Sequence[Lesson]) -> Iterator[str]:
        for task, example, _ in lessons:
            assert task
            yield task.prompt(example)
            yield task.target(example)
