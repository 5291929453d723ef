"""Making objects from a resolved config, whose `_target_` keys name their classes."""

import inspect
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from importlib import import_module
from typing import Any

from molglot.errors import MolglotError
from molglot.evaluation.benchmark import Benchmark
from molglot.tasks.base import PROMPT_OPTIONS, Task

_BUILT_BY_CONFIG = ("evaluation", "models", "sources", "tasks", "tracking", "training")


def build(node: Any) -> Any:
    """Hydra's `instantiate` would resolve `${...}` in stored configs, and call anything."""
    if isinstance(node, list):
        return [build(each) for each in node]
    if not isinstance(node, dict):
        return node
    arguments = {
        key: build(value) for key, value in node.items() if key not in ("_target_", "_partial_")
    }
    if "_target_" not in node:
        return arguments
    target = _locate(node["_target_"])
    try:
        inspect.signature(target).bind_partial(**arguments)
    except TypeError as error:
        raise MolglotError(f"{node['_target_']} {error}.") from error
    return partial(target, **arguments) if node.get("_partial_") else target(**arguments)


def build_benchmarks(config: Mapping[str, Any]) -> Any:
    """A list of benchmarks, or what stands for a training run's own."""
    built = build(config["make"])
    return [built] if isinstance(built, Benchmark) else built


def prompt_options(node: Any) -> dict[str, Any]:
    return {key: each[key] for each in _mappings(node) for key in PROMPT_OPTIONS if key in each}


def apply_prompt_options(
    node: Any, options: Mapping[str, Any], overridden: Collection[str]
) -> None:
    """Set them wherever the config has them, but for those that the user set for the benchmark."""
    chosen = {key.split(".")[-1] for key in overridden if key.startswith("benchmark.")}
    for each in _mappings(node):
        each.update(
            {key: value for key, value in options.items() if key in each and key not in chosen}
        )


def _mappings(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict):
        yield node
    for child in (
        node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    ):
        yield from _mappings(child)


def _locate(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    try:
        target = getattr(import_module(module), attribute)
    except (ImportError, AttributeError, ValueError) as error:
        raise MolglotError(f"Cannot import {name}: {error}.") from error
    home = getattr(target, "__module__", "").split(".")
    ours = (
        home[0] == "molglot"
        and home[1:2]
        and home[1] in _BUILT_BY_CONFIG
        and inspect.isclass(target)
    )
    if not (ours or (inspect.isclass(target) and issubclass(target, Task))):
        raise MolglotError(f"_target_ must name one of molglot's classes or a Task, not {name}.")
    return target
