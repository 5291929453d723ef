"""Any OpenAI-compatible server. The key comes from OPENAI_API_KEY, and is never stored."""

import email.utils
import json
import os
import queue
import random
import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from molglot.errors import MolglotError, require_count
from molglot.models.openai_format import messages, read_reply
from molglot.models.protocols import Decoding, Generator, Library, Model
from molglot.records import Completion, Request
from molglot.tasks.base import Prompting

MAX_WAIT_SECONDS = 600
#: This many failures with no success mean that the set-up is wrong, not the requests.
HOPELESS_FAILURES = 8

_REASONING_NAMES = re.compile(r"(?:^|/)(?:o\d|gpt-[5-9])")


@dataclass(frozen=True)
class ApiModel(Model):
    name_or_path: str | None = None
    base_url: str | None = None
    prompt_style: str = "full"
    templates: Mapping[str, str] = field(default_factory=dict)
    reasoning: bool | None = None
    reasoning_effort: str | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    concurrency: int = 8
    timeout: float = 600
    retries: int = 5

    def __post_init__(self) -> None:
        if not self.name_or_path:
            raise MolglotError(
                "model=api needs the server's name for the model: model.name_or_path=NAME."
            )
        require_count("model.concurrency", self.concurrency)
        require_count("model.retries", self.retries, least=0)
        address = urlsplit(self.base_url or "")
        if self.base_url and (
            address.scheme not in ("http", "https") or "@" in address.netloc or address.query
        ):
            raise MolglotError(
                "model.base_url must be a plain address such as http://localhost:8000/v1. "
                "The key goes in OPENAI_API_KEY."
            )

    def prompting(self, notation: str) -> Prompting:
        return Prompting(notation, self.prompt_style, self.templates)

    def generator(self, decoding: Decoding, library: Library) -> Generator:
        return ApiGenerator(self, self.options(decoding))

    def options(self, decoding: Decoding) -> dict[str, Any]:
        """The request's fields beside its messages. No token limit is sent unless one is set."""
        if decoding.constrain or (decoding.beams or 1) > 1:
            raise MolglotError("decoding.constrain and decoding.beams need a local model.")
        reasons = self.reasoning
        if reasons is None:
            reasons = bool(self.reasoning_effort or _REASONING_NAMES.search(str(self.name_or_path)))
        options = {
            "model": str(self.name_or_path),
            "max_completion_tokens" if reasons else "max_tokens": decoding.max_new_tokens,
            "temperature": decoding.temperature if reasons else decoding.temperature or 0,
            "top_p": decoding.top_p,
            "seed": decoding.seed if decoding.temperature else None,
            "reasoning_effort": self.reasoning_effort,
            **self.extra_body,
        }
        return {name: value for name, value in options.items() if value is not None}


class ApiGenerator:
    def __init__(self, model: ApiModel, options: dict[str, Any]) -> None:
        self._model = model
        self._options = options
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._url = model.base_url or os.environ.get("OPENAI_BASE_URL")
        self._not_before = 0.0

    def describe(self) -> dict[str, Any]:
        options = dict(self._options)
        return {"model": {"name": options.pop("model"), "base_url": self._url}, "decoding": options}

    def engine(self) -> str:
        return "api"

    def generate(self, requests: Sequence[Request]) -> Iterator[Completion]:
        import openai

        if not (self._key or self._url):
            raise MolglotError(
                "Set OPENAI_API_KEY for OpenAI, or model.base_url=URL for another server."
            )
        client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=self._url,
            timeout=self._model.timeout,
            max_retries=0,
        )
        waiting = iter(requests)
        arrived: queue.SimpleQueue[Completion | Exception] = queue.SimpleQueue()
        stop = threading.Event()

        def ask(request: Request) -> None:
            try:
                arrived.put(self._ask_patiently(client, request, stop))
            except Exception as error:  # Raised again below, in the caller's thread.
                arrived.put(error)

        def send_next() -> None:
            # Daemon threads, so that Ctrl-C does not wait for replies.
            if request := next(waiting, None):
                threading.Thread(target=ask, args=(request,), daemon=True).start()

        failures, answered = 0, False
        try:
            for _ in range(self._model.concurrency):
                send_next()
            for _ in requests:
                completion = arrived.get()
                if isinstance(completion, Exception):
                    raise completion
                # The next request waits until this answer is saved: a kill loses only those in flight.
                yield completion
                answered |= completion.error is None
                failures += completion.error is not None
                if not answered and failures == HOPELESS_FAILURES:
                    raise MolglotError(
                        f"The first {failures} requests all failed: {completion.error}"
                    )
                send_next()
        finally:
            stop.set()

    def _ask_patiently(self, client: Any, request: Request, stop: threading.Event) -> Completion:
        for attempt in range(self._model.retries + 1):
            if stop.wait(max(0, self._not_before - time.monotonic())):
                return Completion(request.id, error="stopped")
            completion, worth_retrying = self._ask(client, request, attempt)
            if not worth_retrying or attempt == self._model.retries:
                break
            stop.wait(min(60, 0.5 * 2**attempt) * random.uniform(0.75, 1))
        return replace(completion, error=completion.error and self._without_key(completion.error))

    def _ask(self, client: Any, request: Request, attempt: int) -> tuple[Completion, bool]:
        import openai

        try:
            reply = client.chat.completions.with_raw_response.create(
                model=self._options["model"], messages=messages(request), extra_body=self._options
            )
        except openai.APIStatusError as error:
            self._stop_if_hopeless(error)
            # The server's wait holds for every thread.
            self._not_before = max(
                self._not_before, time.monotonic() + _retry_after(error.response.headers)
            )
            passing = error.status_code in (408, 409, 429) or error.status_code >= 500
            return Completion(request.id, error=error.message[:500]), passing
        except openai.APITimeoutError:
            return Completion(request.id, error=f"no reply within {self._model.timeout} s"), True
        except openai.APIConnectionError as error:
            if attempt == self._model.retries and "ConnectError" in type(error.__cause__).__name__:
                raise MolglotError(
                    f"Cannot connect to {client.base_url}. Check model.base_url."
                ) from None
            return Completion(request.id, error=f"the connection failed: {error.__cause__}"), True
        try:
            completion = read_reply(request.id, json.loads(reply.text))
        except ValueError:
            completion = read_reply(request.id, reply.text)
        return completion, completion.error is not None

    def _stop_if_hopeless(self, error: Any) -> None:
        said = error.message.lower()
        if error.status_code in (401, 403):
            remedy = "Check OPENAI_API_KEY."
        elif error.status_code == 404 or re.search(
            r"model_not_found|(invalid|unknown) model", said
        ):
            remedy = (
                "Check model.name_or_path, and that model.base_url ends as the server's docs say."
            )
        elif "insufficient_quota" in said:
            remedy = "The account has no credit left; a rerun carries on from here."
        elif error.status_code == 400 and re.search(r"unsupported[ _](parameter|value)", said):
            remedy = (
                "For a reasoning model set model.reasoning=true, and leave the temperature unset."
            )
        else:
            return
        raise MolglotError(
            f"The server refused: {self._without_key(error.message)[:500]}\n{remedy}"
        ) from None

    def _without_key(self, text: str) -> str:
        """Some servers echo the key in their errors."""
        return text.replace(self._key, "[key]") if self._key else text


def _retry_after(headers: Mapping[str, str]) -> float:
    """Seconds, from a header that gives a number or a date."""
    value = headers.get("retry-after", "0")
    try:
        seconds = float(value)
    except ValueError:
        date = email.utils.parsedate_tz(value)
        seconds = email.utils.mktime_tz(date) - time.time() if date else 0
    return min(MAX_WAIT_SECONDS, seconds)
