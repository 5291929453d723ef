"""Composing a command's config with Hydra, into plain values."""

import difflib
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from molglot.cli.console import as_command, show_log
from molglot.errors import MolglotError

_PACKAGE = Path(__file__).parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"

# Made absolute, so that a run can be resumed and scored from any folder.
_PATH_KEYS = (
    "path",
    "descriptions",
    "vocabulary",
    "name_or_path",
    "library",
    "rewritten",
    "prompts",
)


@dataclass(frozen=True)
class Invocation:
    """A job's resolved config, its presets by group, the keys that the user set, and its sweep."""

    config: dict[str, Any]
    choices: dict[str, str]
    overridden: tuple[str, ...] = ()
    sweep: str | None = None


def run_command(name: str, arguments: Sequence[str], job: Callable[[Invocation], Any]) -> None:
    """Run one job, or with -m a sweep of them."""
    if list(arguments) in (["--help"], ["-h"]):
        print(_help(name), end="")
        return

    @hydra.main(str(CONF), name, version_base="1.3")
    def task(config: DictConfig) -> None:
        show_log()  # On a cluster this is a new process.
        runtime = HydraConfig.get()
        # In a sweep Hydra must see a job's error, to name that job and go on to the next.
        with nullcontext() if runtime.mode == RunMode.MULTIRUN else as_command():
            with _explained(name):
                invocation = _invocation(config, runtime)
            job(invocation)

    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then leaves errors to us.
    sys.argv[1:] = _opened(arguments)
    with _explained(name):
        task()


def compose(name: str, overrides: Sequence[str]) -> Invocation:
    with _explained(name), hydra.initialize_config_dir(str(CONF), version_base="1.3"):
        config = hydra.compose(name, _opened(overrides), return_hydra_config=True)
        return _invocation(config, config.hydra)


def flatten(node: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The user's settings by dotted name, without the wiring that builds objects from them."""
    flat: dict[str, Any] = {}
    for key, value in node.items():
        if key == "make" or str(key).startswith("_"):
            continue
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def _help(name: str) -> str:
    """Hydra takes most of a second to list the presets, and lists their private parts too."""
    groups = sorted(each for each in CONF.iterdir() if each.is_dir() and each.name != "hydra")
    presets = "".join(
        f"{group.name}: {', '.join(sorted(each.stem for each in group.glob('[!_]*.yaml')))}\n"
        for group in groups
        if name == "train" or group.name in ("benchmark", "logger", "model")
    )
    template: str = OmegaConf.load(CONF / f"{name}.yaml").hydra.help.template
    return template.replace("$APP_CONFIG_GROUPS", presets)


def _invocation(config: DictConfig, runtime: Any) -> Invocation:
    config = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    plain: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    _make_paths_absolute(plain)
    sweep = None
    if runtime.mode == RunMode.MULTIRUN:
        plain["output_dir"] = runtime.runtime.output_dir
        sweep = Path(plain["output_dir"]).parent.name
    plain["output_dir"] = str(plain["output_dir"])
    choices = {
        group: choice
        for group, choice in runtime.runtime.choices.items()
        if "/" not in group and choice
    }
    if choices.get("model") == "tiny" and plain["model"]["name_or_path"]:
        raise MolglotError("model=tiny starts from scratch. Load a model with model=seq2seq.")
    overridden = tuple(each.lstrip("+~").split("=")[0] for each in runtime.overrides.task)
    return Invocation(plain, choices, overridden, sweep)


def _make_paths_absolute(node: Any) -> None:
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, (dict, list)):
            _make_paths_absolute(value)
        elif key in _PATH_KEYS and isinstance(value, (str, int)) and "base_url" not in node:
            # A Hub id, an API's model or a missing path stays as it was typed.
            with suppress(OSError, RuntimeError):
                node[key] = str(Path(str(value)).expanduser().resolve(strict=True))


def _opened(arguments: Sequence[str]) -> list[str]:
    """Any of Lightning's arguments, and any column, can be set without Hydra's plus sign."""
    return [
        re.sub(r"^(?=(trainer|(data|benchmark)\.columns)\.\w+=)", "++", each) for each in arguments
    ]


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except OverrideParseException as error:
        key, equals, value = error.override.partition("=")
        quoted = shlex.quote(f'{key.lstrip("+")}="{value}"')
        remedy = f"Quote its value: {quoted}" if equals else "An override has the form key=value."
        raise MolglotError(f"Cannot read the override {error.override}. {remedy}") from error
    except MissingConfigException as error:
        group, _, choice = str(error.missing_cfg_file).rpartition("/")
        options = [each for each in error.options or () if not each.startswith("_")]
        hint = (
            " For a Hub id or a folder, add model.name_or_path= to a preset."
            if group == "model"
            else ""
        )
        raise MolglotError(
            f"There is no {group}={choice}.{_suggestion(choice, options)} Choose from: "
            f"{', '.join(options)}.{hint}"
            if options
            else f"There is no preset {error.missing_cfg_file}. molglot {name} --help lists them."
        ) from error
    except (HydraException, OmegaConfBaseException) as error:
        said = str(error).strip()
        if unknown := re.match(r"Could not override '([^']+)'", said):
            keys = {
                key
                for path in CONF.rglob("*.yaml")
                for key in re.findall(r"^ *(\w+):", path.read_text(), re.M)
            }
            parent, dot, leaf = unknown[1].rpartition(".")
            close = _suggestion(leaf, sorted(keys - {leaf}), parent + dot)
            said = f"There is no setting {unknown[1]}.{close} Add --cfg job to list the settings."
        raise MolglotError(said.split("\n")[0]) from error


def _suggestion(typed: str, known: Sequence[str], prefix: str = "") -> str:
    close = difflib.get_close_matches(typed, known, n=1, cutoff=0.75)
    return f" Did you mean {prefix}{close[0]}?" if close else ""
