"""Typed cells as the text that a person would have typed."""

import datetime
import json
import math
from decimal import Decimal
from typing import Any


def cell_text(value: Any) -> str:
    match value:
        case str():
            return value.strip()
        case None:
            return ""
        case float() if math.isnan(value):
            return ""
        case float() | Decimal():
            return format(Decimal(str(value)).normalize() + 0, "f")
        case bool() | list() | dict():
            return json.dumps(_without_decimal_zeros(value), ensure_ascii=False, default=str)
        case bytes():
            return value.decode(errors="surrogateescape").strip()
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
    return str(value)


def cell_bytes(value: Any) -> bytes | None:
    """Raw bytes, or those of a Hugging Face image."""
    content = value.get("bytes") if isinstance(value, dict) else value
    return content if isinstance(content, bytes) and content else None


def _without_decimal_zeros(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_decimal_zeros(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
