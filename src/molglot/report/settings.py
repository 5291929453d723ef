"""Which settings tell results apart, and short names made from them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

Settings = Mapping[str, Any]

# Seeds make repeats of one arm, and the rest say where or how fast the work was done.
_NOISE = (
    *("seed", "sample_seed", "decoding.seed", "benchmark", "benchmark.name"),
    *("output_dir", "run", "resume", "requests", "predictions", "logger"),
    *("decoding.batch_size", "decoding.devices", "model.trust_remote_code"),
)
_CHOICE_OF_DATA = tuple(
    f"benchmark.{name}" for name in ("path", "split", "limit", "columns", "source.path")
)
_TRIED_FIRST = ("model", "data", "notation", "adapter")


def telling(settings: Settings, same_data: bool) -> dict[str, Any]:
    """Those that can change a score. Where the examples are the same, their file cannot."""
    ignored = _NOISE + _CHOICE_OF_DATA * same_data
    kept = {
        key: value
        for key, value in settings.items()
        if key not in ignored and not key.startswith(("logger.", "benchmark.source.columns."))
    }
    # Saved answers stand in the place of a model.
    return kept | ({"model": settings["predictions"]} if settings.get("predictions") else {})


def identity(settings: Settings, keys: Iterable[str] | None = None) -> str:
    """Equal for equal settings. An absent one equals a null one."""
    chosen = settings if keys is None else {key: settings.get(key) for key in keys}
    return json.dumps({k: v for k, v in chosen.items() if v is not None}, sort_keys=True)


def differing(arms: Sequence[Settings]) -> list[str]:
    """Presets come before the settings that they bring with them."""
    keys = {key for each in arms for key in each}
    varied = [key for key in keys if len({identity(each, [key]) for each in arms}) > 1]
    rank = {key: index for index, key in enumerate(_TRIED_FIRST)}
    return sorted(varied, key=lambda key: (rank.get(key, len(rank)), key.count("."), key))


def enough_to_tell(arms: Sequence[Settings]) -> list[str]:
    """Each differing setting that parts arms which those before it do not."""

    def parts(keys: Sequence[str]) -> int:
        return len({identity(each, keys) for each in arms})

    keys: list[str] = []
    for key in differing(arms):
        if parts([*keys, key]) > parts(keys):
            keys.append(key)
    return keys


def written(key: str, arm: Settings, arms: Sequence[Settings]) -> str:
    """A value as it would be typed. An absolute path keeps as much of its end as tells it apart."""
    if key not in arm:
        return ""
    value = arm[key]
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace('"', "")
    return path_end(value, [str(each.get(key)) for each in arms])


def path_end(text: str, others: Sequence[str] = ()) -> str:
    path = PurePath(text)
    if not path.is_absolute():
        return text
    rivals = [PurePath(each).parts for each in others if each != text]
    for length in range(1, len(path.parts)):
        if all(each[-length:] != path.parts[-length:] for each in rivals):
            return "/".join(path.parts[-length:])
    return text
