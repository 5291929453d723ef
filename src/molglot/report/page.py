"""The HTML page: one file, which asks nothing of the network."""

import base64
import hashlib
from collections import defaultdict
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from molglot.report import scales
from molglot.report.charts import charts_of
from molglot.report.colours import colours_of
from molglot.report.escaping import printable
from molglot.report.failures import choose_failures
from molglot.report.published import published_on
from molglot.report.settings import path_end
from molglot.report.study import Section, Study


def as_html(study: Study) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "base64": _base64,
        "figure": scales.figure,
        "interval": scales.interval,
        "heading": scales.heading,
        "bounds": scales.bounds,
        "path_end": path_end,
    }
    script = _asset("page.js")
    overview, charts = _pictures(study)
    failures, failure_count, failure_notes = choose_failures(study)
    page = environment.from_string(_asset("page.html")).render(
        study=study,
        colours=colours_of(study),
        overview=overview,
        charts=charts,
        published_on=published_on,
        notes_of=_notes_of,
        failures=failures,
        failure_count=failure_count,
        failure_notes=failure_notes,
        style=_asset("page.css"),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )
    return printable(page)


def _pictures(study: Study) -> tuple[bytes | None, dict[str, dict[str, bytes]]]:
    """The study's figure if there are groups to compare, and each benchmark's charts by title."""
    charts = [(section, chart) for section in study.sections for chart in charts_of(section)]
    compared = [section for section in study.sections if len(section.groups) > 1]
    drawn: dict[str, dict[str, bytes]] = defaultdict(dict)
    if not (charts or compared):
        return None, drawn
    from molglot.report.plots import draw_chart, draw_study

    colours = colours_of(study)
    for section, chart in charts:
        drawn[section.benchmark][chart.title] = draw_chart(chart, section, colours)
    return draw_study(compared, colours, "svg") if compared else None, drawn


def _notes_of(section: Section) -> list[str]:
    """The runs' own notes, each once, with whose it is unless it is everyone's."""
    runs = [run for group in section.groups for run in group.runs]
    owners = defaultdict(list)
    for run in runs:
        for note in dict.fromkeys(run.notes):
            owners[note].append(run.name)
    return [
        note if len(names) == len(runs) else f"{', '.join(names)}: {note}"
        for note, names in owners.items()
    ]


def _asset(name: str) -> str:
    return (files("molglot.report") / "assets" / name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
