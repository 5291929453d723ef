"""Which slices of a benchmark are plotted against what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from molglot.chem.rewrites import REWRITES
from molglot.evaluation.variants import ORIGINAL
from molglot.report.evaluations import natural_order
from molglot.report.study import Section


@dataclass(frozen=True)
class Chart:
    """Each panel maps the names along its axis to metrics. `ordered` ones are joined by lines."""

    title: str
    axis: str
    panels: Mapping[str, Mapping[str, str]]
    ordered: bool


def charts_of(section: Section) -> list[Chart]:
    lead, known = section.lead, section.every_metric
    spellings = {name: f"{name}/{lead}" for name in (ORIGINAL, *REWRITES)}
    layers = {
        f"{kind}/{lead}": _matching(rf"{kind}/layer_(\d+)/{re.escape(lead)}", known)
        | _matching(rf"{kind}/decoder_layer_(\d+)/{re.escape(lead)}", known, "d")
        for kind in REWRITES
    }
    masses = {
        name: _matching(rf"mass_([^/]+)/{re.escape(name)}", known) for name in section.headline[:2]
    }
    robustness = {lead: {name: metric for name, metric in spellings.items() if metric in known}}
    charts = (
        ("Robustness to rewrites", "spelling of the input", robustness, False),
        ("AMORE by layer", "layer", layers, True),
        ("By mass", "exact mass (Da)", masses, True),
    )
    return [
        Chart(title, axis, filled, ordered)
        for title, axis, panels, ordered in charts
        if (filled := {name: points for name, points in panels.items() if len(points) > 1})
    ]


def _matching(pattern: str, metrics: Sequence[str], prefix: str = "") -> dict[str, str]:
    ordered = sorted(metrics, key=natural_order)
    return {prefix + found[1]: name for name in ordered if (found := re.fullmatch(pattern, name))}
