import email.utils
import socket
import threading
import time

import pytest
from api.mock_server import DROP, HANG, Reply, mock_server, refusal
from mollangbench.made_up import chat_reply

from molglot import MolglotError
from molglot.models.api import ApiModel
from molglot.models.openai_format import read_reply
from molglot.models.protocols import Decoding
from molglot.records import Request

KEY = "sk-made-up-0123456789abcdef"
FINE = Reply(chat_reply("fine"))


@pytest.fixture(autouse=True)
def quick_backoff(monkeypatch):
    monkeypatch.setattr("molglot.models.api.FIRST_BACKOFF_SECONDS", 0.01)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)


def generator(url, **settings):
    return ApiModel("m", url, **settings).generator(Decoding(), None)


def answers(url, count=1, **settings):
    return generator(url, **settings).generate([Request(str(n), str(n)) for n in range(count)])


@pytest.mark.parametrize(
    "fault",
    [
        refusal(429, "slow down"),
        refusal(500, "oops"),
        Reply("<html>Bad gateway</html>", 502),
        Reply("<html>Please sign in</html>"),
        Reply({"error": {"message": "upstream failed"}}),
        Reply({"choices": []}),
        Reply(chat_reply(None, reasoning_content="Hm.")),
        Reply(chat_reply(" \n")),
        Reply(chat_reply("half an ans", "error")),
        DROP,
    ],
)
def test_a_passing_fault_is_retried_and_a_lasting_one_is_a_failure(fault):
    with mock_server(lambda prompt, n: FINE if (prompt, n) == ("0", 2) else fault) as server:
        first, second = sorted(answers(server.url, 2, retries=2), key=lambda each: each.id)
    assert (first.text, first.error) == ("fine", None)
    assert second.error and not second.outputs
    assert server.sent() == {"0": 2, "1": 3}


def test_a_time_out_is_a_failure():
    with mock_server(lambda *_: HANG) as server:
        (answer,) = answers(server.url, timeout=0.2, retries=1)
    assert answer.error == "no reply within 0.2 s"


@pytest.mark.parametrize(
    "reply", [refusal(400, "too long for the context"), Reply(chat_reply("", "length"))]
)
def test_what_would_only_happen_again_is_not_retried(reply):
    with mock_server(lambda *_: reply) as server:
        (answer,) = answers(server.url)
    assert len(server.calls) == 1
    assert answer.finish_reason == "length" or "too long for the context" in answer.error


def test_the_tokens_of_empty_replies_are_counted():
    with mock_server(lambda _, n: FINE if n == 3 else Reply(chat_reply(""))) as server:
        (answer,) = answers(server.url)
    assert (answer.prompt_tokens, answer.completion_tokens) == (30, 9)


@pytest.mark.parametrize("dated", [False, True])
def test_retry_after_holds_back_every_request(dated):
    def script(*_):
        if len(server.calls) > 1:
            return FINE
        wait = email.utils.formatdate(time.time() + 1.4, usegmt=True) if dated else "0.4"
        return refusal(429, "slow down", Retry_After=wait)

    with mock_server(script) as server:
        assert len(list(answers(server.url, 2, concurrency=1, retries=0))) == 2
    assert [call.prompt for call in server.calls] == ["0", "1"]
    assert server.calls[1].time - server.calls[0].time > 0.39


def test_concurrency_is_reached_and_never_passed():
    together, active, most = threading.Barrier(3, timeout=20), set(), []

    def script(prompt, _):
        active.add(prompt)
        together.wait()
        time.sleep(0.02)
        most.append(len(active))
        together.wait()
        active.remove(prompt)
        return Reply(chat_reply(prompt))

    with mock_server(script) as server:
        answered = {each.id: each.text for each in answers(server.url, 12, concurrency=3)}
    assert answered == {str(n): str(n) for n in range(12)}
    assert max(most) == 3


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (refusal(401, f"Incorrect key: {KEY}"), "OPENAI_API_KEY"),
        (refusal(403, "Forbidden"), "OPENAI_API_KEY"),
        (refusal(404, "No such thing"), "name_or_path"),
        (refusal(400, "No such thing", "model_not_found"), "name_or_path"),
        (refusal(400, "m is not a valid model ID"), "name_or_path"),
        (Reply({"detail": "Server is pinned to 'n'; requested 'm'."}, 400), "name_or_path"),
        (refusal(429, "See your plan", "insufficient_quota"), "no credit"),
        (refusal(400, "Use another field", "unsupported_parameter"), "model.reasoning=true"),
    ],
)
def test_a_wrong_set_up_stops_at_once(reply, remedy):
    with mock_server(lambda *_: reply) as server, pytest.raises(MolglotError, match=remedy) as stop:
        list(answers(server.url, 50, concurrency=2))
    assert len(server.calls) <= 2
    assert KEY not in str(stop.value)


def test_replies_in_flight_are_kept_when_the_credit_runs_out():
    def script(prompt, _):
        if prompt == "2":
            refused.set()
            return refusal(402, "Pay up")
        if prompt == "1":
            refused.wait(20)
            time.sleep(0.2)
        return FINE

    refused, kept = threading.Event(), []
    with mock_server(script) as server, pytest.raises(MolglotError, match="no credit"):
        for answer in answers(server.url, 3, concurrency=2):
            kept.append((answer.id, answer.text))
    assert kept == [("0", "fine"), ("1", "fine")]


def test_a_long_run_stops_if_nothing_works_and_a_short_rerun_ends():
    with mock_server(lambda *_: refusal(400, "No images here")) as server:
        with pytest.raises(MolglotError, match=r"first 8 requests all failed.*No images here"):
            list(answers(server.url, 100, concurrency=1))
        assert len(server.calls) == 8
        assert len(list(answers(server.url, 10))) == 10


def test_a_server_that_is_not_there_is_named():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}/v1"
        with pytest.raises(MolglotError, match=f"Cannot connect to {url}"):
            list(answers(url, retries=1))


@pytest.mark.parametrize("padding", [0, 175, 455])
@pytest.mark.parametrize("status", [200, 400])
def test_no_part_of_an_echoed_key_survives(padding, status):
    with mock_server(lambda *_: Reply("x" * padding + KEY * 3, status)) as server:
        (answer,) = answers(server.url, retries=0)
    assert server.calls[0].key == KEY
    assert "sk-" not in answer.error


def test_a_placeholder_key_changes_no_answer(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    with mock_server(lambda *_: Reply(chat_reply("<count>none</count>"))) as server:
        assert [each.text for each in answers(server.url)] == ["<count>none</count>"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OPENAI_API_KEY", f"{KEY}\nmore"),
        ("OPENAI_BASE_URL", f"http://me:{KEY}@127.0.0.1/v1"),
        ("OPENAI_BASE_URL", f"http://127.0.0.1/v1?key={KEY}"),
    ],
)
def test_a_key_that_could_leak_is_refused_unquoted(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(MolglotError, match=name) as stop:
        generator(None)
    assert KEY not in str(stop.value)


@pytest.mark.parametrize(
    "setting",
    [
        {"name_or_path": None},
        {"base_url": "127.0.0.1:8000"},
        {"concurrency": 0},
        {"retries": None},
        {"timeout": "long"},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(MolglotError, match=f"model.{next(iter(setting))}"):
        ApiModel(**{"name_or_path": "m", **setting})


@pytest.mark.parametrize(
    ("model", "decoding", "fields"),
    [
        (ApiModel("gpt-4o"), {}, {"max_tokens": 9, "temperature": 0}),
        (ApiModel("o3-mini"), {}, {"max_completion_tokens": 9}),
        (ApiModel("openai/gpt-5"), {}, {"max_completion_tokens": 9}),
        (ApiModel("gpt-5", reasoning=False), {}, {"max_tokens": 9, "temperature": 0}),
        (
            ApiModel("m", reasoning_effort="low"),
            {},
            {"max_completion_tokens": 9, "reasoning_effort": "low"},
        ),
        (
            ApiModel("m", extra_body={"top_k": 5, "max_tokens": None}),
            {"temperature": 0.7, "seed": 3},
            {"temperature": 0.7, "seed": 3, "top_k": 5},
        ),
    ],
)
def test_the_fields_sent(model, decoding, fields, monkeypatch):
    with mock_server(lambda *_: FINE) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        asking = model.generator(Decoding(max_new_tokens=9, **decoding), None)
        list(asking.generate([Request("0", "Hello", image=b"\xff\xd8")]))
    image = {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64,/9g="}}
    message = {"role": "user", "content": [{"type": "text", "text": "Hello"}, image]}
    assert server.calls[0].body == {"model": model.name_or_path, "messages": [message], **fields}


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_reasoning_is_kept_apart_from_the_answer(field):
    parts = [{"type": "text", "text": "Ye"}, {"type": "text", "text": "s"}]
    answer = read_reply("0", chat_reply(parts, **{field: "No?"}) | {"usage": {"prompt_tokens": ""}})
    assert (answer.outputs, answer.reasoning, answer.prompt_tokens) == (("Yes",), "No?", None)
