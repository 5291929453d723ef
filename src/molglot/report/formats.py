"""Writing a study in the form that a file's name asks for."""

from collections.abc import Callable
from pathlib import Path

from molglot.errors import MolglotError, require_choice
from molglot.files import atomic
from molglot.report.colours import colours_of
from molglot.report.page import as_html
from molglot.report.study import Study
from molglot.report.tables import as_csv, as_latex, as_markdown

_TEXTS: dict[str, Callable[[Study], str]] = {
    ".html": as_html,
    ".md": as_markdown,
    ".tex": as_latex,
    ".csv": as_csv,
}
_PICTURES = (".png", ".svg")


def check_output(path: Path) -> None:
    if path.is_dir():
        raise MolglotError(f"{path} is a folder. Name a file, such as {path / 'report.html'}.")
    require_choice(f"The ending of {path}", path.suffix.lower(), (*_TEXTS, *_PICTURES))


def write_study(study: Study, path: Path) -> None:
    check_output(path)
    ending = path.suffix.lower()
    if ending in _PICTURES:
        from molglot.report.plots import draw_study

        content = draw_study(study.sections, colours_of(study), ending[1:])
    else:
        content = _TEXTS[ending](study).encode()
    with atomic(path) as scratch:
        scratch.write_bytes(content)
