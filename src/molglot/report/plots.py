"""Drawing with matplotlib, which is slow to import: import this only when there is a plot."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from molglot.report.charts import Chart
from molglot.report.escaping import plain
from molglot.report.groups import Group
from molglot.report.scales import bounds, heading
from molglot.report.study import Section

_WIDTH = 11.0
_GREY = "#5b6470"
_CHANCE: dict[str, Any] = {"color": _GREY, "marker": "x", "markersize": 5, "linestyle": "none"}
_STYLE = {
    "font.size": 9,
    "text.parse_math": False,  # A dollar sign in a setting stays one.
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#aab1ba",
    "grid.color": "#e8ebef",
    "legend.frameon": False,
    "figure.constrained_layout.w_pad": 0.08,
    "svg.hashsalt": "molglot",  # The same results give the same bytes.
}


def draw_study(sections: Sequence[Section], colours: Mapping[str, str], kind: str) -> bytes:
    """A panel for each benchmark's main metrics, as "png" or "svg"."""
    columns = max(_columns(len(section.metrics)) for section in sections)
    heights = [_height(section, columns) for section in sections]
    with _styled():
        width = min(_WIDTH, 3.5 + 2.5 * columns)
        figure = Figure((width, sum(heights) + 0.35), layout="constrained")
        parts = figure.subfigures(len(sections), 1, squeeze=False, height_ratios=heights)
        for part, section in zip(parts.flat, sections, strict=True):
            _draw_section(part, section, columns, colours)
        keys = {
            "mean and 95% interval": Line2D([], [], color=_GREY, marker="o"),
            "one seed": Line2D([], [], color=_GREY, marker="|", linestyle="none"),
            "chance": Line2D([], [], **_CHANCE),
        }
        if any(section.flag(group) for section in sections for group in section.groups):
            keys["† not comparable"] = Line2D([], [], linestyle="none")
        figure.legend(list(keys.values()), list(keys), loc="outside lower center", ncols=4)
        return _saved(figure, kind)


def draw_chart(chart: Chart, section: Section, colours: Mapping[str, str]) -> bytes:
    """As SVG."""
    with _styled():
        height = 2.9 + 0.2 * math.ceil((len(section.groups) + 1) / 3)
        figure = Figure((_WIDTH, height), layout="constrained")
        panels = figure.subplots(1, len(chart.panels), sharey=True, squeeze=False)
        for axes, (title, points) in zip(panels.flat, chart.panels.items(), strict=True):
            for index, group in enumerate(section.groups):
                shift = (index - (len(section.groups) - 1) / 2) * 0.4 / len(section.groups)
                _draw_series(axes, group, points, shift, colours[group.label], chart.ordered)
            step = math.ceil(len(points) / 7)
            axes.set_xticks(range(len(points))[::step], list(points)[::step])
            axes.set(title=plain(heading(title)), xlabel=chart.axis, xlim=(-0.5, len(points) - 0.5))
            axes.grid(axis="y")
        keys = [Line2D([], [], color=colours[g.label], marker="o") for g in section.groups]
        names = [_name(section, group) for group in section.groups]
        keys.append(Line2D([], [], **_CHANCE))
        figure.legend(keys, [*names, "chance"], loc="outside lower center", ncols=3)
        return _saved(figure, "svg")


def _draw_section(
    part: SubFigure, section: Section, columns: int, colours: Mapping[str, str]
) -> None:
    groups = section.groups
    part.suptitle(plain(section.benchmark), x=0.01, ha="left", weight="bold", size=11)
    grid = part.add_gridspec(math.ceil(len(section.metrics) / columns), columns)
    for index, metric in enumerate(section.metrics):
        axes = part.add_subplot(grid[divmod(index, columns)])
        for row, group in enumerate(groups):
            if value := group.metrics.get(metric):
                colour = colours[group.label]
                if value.low is not None and value.high is not None:
                    axes.plot([value.low, value.high], [row, row], color=colour, linewidth=1.8)
                axes.plot(value.mean, row, "o", color=colour)
                if value.seeds > 1:
                    seeds = [
                        run.metrics[metric].mean for run in group.runs if metric in run.metrics
                    ]
                    axes.plot(seeds, [row + 0.25] * len(seeds), "|", color=colour, markersize=5)
                if value.chance is not None:
                    axes.plot(value.chance, row, **_CHANCE)
        names = [_name(section, group) for group in groups] if index % columns == 0 else []
        axes.set_yticks(range(len(names)), names)
        axes.set(title=plain(heading(metric)), ylim=(len(groups) - 0.4, -0.6))
        axes.tick_params(axis="y", length=0)
        axes.locator_params(axis="x", nbins=4)
        axes.margins(x=0.08)
        # Around a lone 0 or 1, the axis would run to values that a rate cannot take.
        (left, right), (least, most) = axes.get_xlim(), bounds(metric)
        pad = 0.08 * (right - left)
        axes.set_xlim(max(left, least - pad), min(right, most + pad))
        axes.grid(axis="x")


def _draw_series(
    axes: Axes, group: Group, points: Mapping[str, str], shift: float, colour: str, joined: bool
) -> None:
    known = {
        place + shift: group.metrics[metric]
        for place, metric in enumerate(points.values())
        if metric in group.metrics
    }

    def column(name: str) -> Sequence[float]:
        figures = (getattr(value, name) for value in known.values())
        return [math.nan if each is None else each for each in figures]

    places = list(known)
    axes.vlines(places, column("low"), column("high"), color=colour, alpha=0.55)
    axes.plot(places, column("mean"), "o-" if joined else "o", color=colour, markersize=4.5)
    axes.plot(places, column("chance"), **_CHANCE)


def _columns(panels: int) -> int:
    """The fewest that need no more rows than five would."""
    return math.ceil(panels / math.ceil(panels / 5))


def _height(section: Section, columns: int) -> float:
    lines = max(_name(section, group).count("\n") + 1 for group in section.groups)
    panel = 0.65 + len(section.groups) * (0.15 + 0.15 * lines)
    return 0.3 + panel * math.ceil(len(section.metrics) / columns)


def _name(section: Section, group: Group) -> str:
    mark = "† " if section.flag(group) else ""
    return textwrap.fill(mark + plain(group.label), 40, max_lines=4, placeholder="…")


@contextmanager
def _styled() -> Iterator[None]:
    """Apart from the user's own matplotlibrc, which could send labels through TeX."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _saved(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=150, metadata={"Date": None})
    return file.getvalue()
