"""Chat-completion bodies, as the API and its batch files have them."""

import base64
from collections.abc import Mapping
from typing import Any

from molglot.records import Completion, Request


def messages(request: Request) -> list[dict[str, Any]]:
    if request.image is None:
        return [{"role": "user", "content": request.prompt}]
    kind = "jpeg" if request.image.startswith(b"\xff\xd8") else "png"
    url = f"data:image/{kind};base64,{base64.b64encode(request.image).decode()}"
    parts = [
        {"type": "text", "text": request.prompt},
        {"type": "image_url", "image_url": {"url": url}},
    ]
    return [{"role": "user", "content": parts}]


def read_reply(identifier: str, body: Any) -> Completion:
    """An empty reply is a failure, worth asking again, unless a limit or a refusal explains it."""
    try:
        choice = body["choices"][0]
        message, usage = choice["message"], body.get("usage") or {}
        content = message.get("content") or message.get("refusal") or ""
        if isinstance(content, list):
            content = "".join(part.get("text") or "" for part in content)
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        finish = choice.get("finish_reason")
        if finish in ("error", "abort"):
            fault = f"the server broke off the reply ({finish})"
        elif content.strip() or finish in ("length", "content_filter"):
            fault = None
        else:
            fault = "the reply was empty"
        return Completion(
            identifier,
            () if fault else (content,),
            _if_typed(finish, str),
            _if_typed(reasoning, str),
            prompt_tokens=_if_typed(usage.get("prompt_tokens"), int),
            completion_tokens=_if_typed(usage.get("completion_tokens"), int),
            error=fault,
        )
    except (LookupError, TypeError, AttributeError):
        return Completion(identifier, error=f"the reply is no chat completion: {str(body)[:200]}")


def read_batch_result(line: Mapping[str, Any]) -> Completion:
    identifier, response = str(line["custom_id"]), line.get("response")
    if line.get("error") or not isinstance(response, dict):
        return Completion(identifier, error=str(line.get("error") or "no response"))
    if response.get("status_code", 200) not in (200, "200"):
        return Completion(
            identifier, error=f"status {response['status_code']}: {response.get('body')}"
        )
    return read_reply(identifier, response.get("body"))


def _if_typed(value: Any, kind: type) -> Any:
    """A field of another type would be saved, and then refused by a rerun."""
    return value if type(value) is kind else None
