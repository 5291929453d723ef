"""Any OpenAI-compatible server. The key comes from OPENAI_API_KEY, and is never stored."""

import email.utils
import json
import math
import os
import queue
import random
import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from molglot.errors import MolglotError, require_count
from molglot.models.openai_format import messages, read_reply
from molglot.models.protocols import Decoding, Generator, Library, Model
from molglot.records import Completion, Request
from molglot.tasks.base import Prompting

OPENAI_URL = "https://api.openai.com/v1"
FIRST_BACKOFF_SECONDS = 0.5
MAX_WAIT_SECONDS = 600
CONNECT_SECONDS = 20
#: This many failures with no success mean that the set-up is wrong, not the requests.
HOPELESS_FAILURES = 8
#: A shorter run goes on regardless: it may be a rerun of the few requests that always fail.
LONG_RUN = 32

_REASONING_NAMES = re.compile(r"(?:^|/)(?:o\d|gpt-[5-9])")
_NO_SUCH_MODEL = re.compile(
    r"model.{0,100}not.(found|exist)|(invalid|unknown|not a valid) model|server is pinned to"
)
#: A shorter key is a placeholder such as EMPTY, which a real answer may hold.
_SECRET_LENGTH = 12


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
        for name, least in (("concurrency", 1), ("retries", 0)):
            if (value := getattr(self, name)) is None:
                raise MolglotError(f"model.{name} cannot be null.")
            require_count(f"model.{name}", value, least)
        if type(self.timeout) not in (int, float) or not 0 < self.timeout < math.inf:
            raise MolglotError(f"model.timeout must be a number of seconds, not {self.timeout!r}.")
        _require_plain_address("model.base_url", self.base_url)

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
        self._url = model.base_url or os.environ.get("OPENAI_BASE_URL") or None
        self._not_before = 0.0
        _require_plain_address("OPENAI_BASE_URL", self._url)
        # The HTTP library would refuse such a key, and quote it in its error.
        if not (self._key.isascii() and self._key.isprintable()):
            raise MolglotError("OPENAI_API_KEY holds a line break or a non-ASCII character.")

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
        timeout = self._model.timeout
        stop = threading.Event()
        with openai.OpenAI(
            api_key=self._key or "none",
            base_url=self._url or OPENAI_URL,
            timeout=openai.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            max_retries=0,
        ) as client:
            try:
                yield from self._ask_all(client, requests, stop)
            finally:
                stop.set()

    def _ask_all(
        self, client: Any, requests: Sequence[Request], stop: threading.Event
    ) -> Iterator[Completion]:
        waiting = iter(requests)
        arrived: queue.SimpleQueue[Completion | Exception] = queue.SimpleQueue()

        def ask(request: Request) -> None:
            try:
                arrived.put(self._ask_patiently(client, request, stop))
            except Exception as error:  # Raised again below, in the caller's thread.
                arrived.put(error)

        in_flight = failures = answers = 0
        fatal: Exception | None = None
        while True:
            # Only once the last answer is saved, so that a kill loses no more than are in flight.
            for request in islice(waiting, 0 if fatal else self._model.concurrency - in_flight):
                # Daemon threads, so that Ctrl-C does not wait for replies.
                threading.Thread(target=ask, args=(request,), daemon=True).start()
                in_flight += 1
            # Once the set-up has worked, the replies in flight are paid for and worth the wait.
            if fatal and not (answers and in_flight):
                raise fatal
            if not in_flight:
                return
            outcome = arrived.get()
            in_flight -= 1
            if isinstance(outcome, Exception):
                fatal = fatal or outcome
                stop.set()
                continue
            yield outcome
            answers += outcome.error is None
            failures += outcome.error is not None
            if not answers and failures == HOPELESS_FAILURES and len(requests) >= LONG_RUN:
                fatal = MolglotError(
                    f"The first {failures} requests all failed: {outcome.error}\nRerun once that "
                    "is mended, or score the answers saved so far with predictions=FILE."
                )

    def _ask_patiently(self, client: Any, request: Request, stop: threading.Event) -> Completion:
        tries = [Completion(request.id, error="the run was stopped")]
        for attempt in range(self._model.retries + 1):
            if attempt:
                stop.wait(
                    min(60, FIRST_BACKOFF_SECONDS * 2 ** (attempt - 1)) * random.uniform(0.75, 1)
                )
            # Another thread may be told to wait longer meanwhile.
            while (left := self._not_before - time.monotonic()) > 0 and not stop.wait(left):
                pass
            if stop.is_set():
                break
            completion, worth_retrying = self._ask(client, request, attempt)
            tries.append(completion)
            if not worth_retrying:
                break
        last = tries[-1]
        # An empty reply is paid for too.
        return replace(
            last,
            error=last.error and self._without_key(last.error),
            prompt_tokens=sum(each.prompt_tokens or 0 for each in tries) or None,
            completion_tokens=sum(each.completion_tokens or 0 for each in tries) or None,
        )

    def _ask(self, client: Any, request: Request, attempt: int) -> tuple[Completion, bool]:
        import openai

        try:
            reply = client.chat.completions.with_raw_response.create(
                model=self._options["model"], messages=messages(request), extra_body=self._options
            )
        except openai.APIStatusError as error:
            # The client's own message leaves out most of what the server said.
            refusal = f"status {error.status_code}: {error.body or 'no reason given'}"
            self._stop_if_hopeless(error.status_code, refusal)
            # The server's wait holds for every thread.
            self._not_before = max(
                self._not_before, time.monotonic() + _retry_after(error.response.headers)
            )
            passing = error.status_code in (408, 409, 429) or error.status_code >= 500
            return Completion(request.id, error=refusal), passing
        except openai.APIConnectionError as error:
            cause = type(error.__cause__).__name__
            if attempt == self._model.retries and cause in ("ConnectError", "ConnectTimeout"):
                raise MolglotError(
                    f"Cannot connect to {client.base_url} ({error.__cause__}). "
                    "Check model.base_url."
                ) from None
            if isinstance(error, openai.APITimeoutError):
                return Completion(
                    request.id, error=f"no reply within {self._model.timeout} s"
                ), True
            return Completion(request.id, error=f"the connection failed: {error.__cause__}"), True
        text = reply.text
        if len(self._key) >= _SECRET_LENGTH:
            text = text.replace(self._key, "[key]")
        try:
            completion = read_reply(request.id, json.loads(text))
        except ValueError:
            completion = read_reply(request.id, text)
        return completion, completion.error is not None

    def _stop_if_hopeless(self, status: int, refusal: str) -> None:
        said = refusal.lower()
        if status in (401, 403):
            remedy = "Check OPENAI_API_KEY."
        elif status == 404 or (status < 500 and _NO_SUCH_MODEL.search(said)):
            remedy = (
                "Check model.name_or_path, and that model.base_url ends as the server's docs say."
            )
        elif status == 402 or "insufficient_quota" in said:
            remedy = "The account has no credit left; a rerun carries on from here."
        elif status == 400 and re.search(r"unsupported[ _](parameter|value)", said):
            remedy = (
                "For a reasoning model set model.reasoning=true, and leave the temperature unset."
            )
        else:
            return
        raise MolglotError(
            f"The server refused, with {self._without_key(refusal)}\n{remedy}"
        ) from None

    def _without_key(self, error: str) -> str:
        """Some servers echo the key. The text is cut afterwards, or half a key would survive."""
        return (error.replace(self._key, "[key]") if self._key else error)[:500]


def _require_plain_address(setting: str, url: str | None) -> None:
    """The address is saved with the results, so it must have no room for a secret."""
    if url is not None and not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", str(url)):
        raise MolglotError(
            f"{setting} must be a plain address such as http://localhost:8000/v1. "
            "The key goes in OPENAI_API_KEY."
        )


def _retry_after(headers: Mapping[str, str]) -> float:
    """Seconds, from a header that gives a number or a date."""
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return min(MAX_WAIT_SECONDS, float(value))
    date = email.utils.parsedate_tz(value)
    return min(MAX_WAIT_SECONDS, email.utils.mktime_tz(date) - time.time()) if date else 0
