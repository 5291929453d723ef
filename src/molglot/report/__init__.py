"""Tables, plots and the HTML page."""

from collections.abc import Sequence
from pathlib import Path

from molglot.report.formats import write_study
from molglot.report.study import Study


def write_report(folders: Sequence[str | Path], page: str | Path) -> None:
    """Report on all results under the folders, in the form that the file's ending names."""
    write_study(Study.read(folders), Path(page))
