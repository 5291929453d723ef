"""The main table, for the terminal, Markdown, LaTeX and spreadsheets."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence

from tabulate import tabulate

from molglot.report import escaping
from molglot.report.groups import Group
from molglot.report.intervals import Value
from molglot.report.scales import figure, interval
from molglot.report.study import Section, Study

_HEADER = ("metric", "group", "seeds", "n", "mean", "95% interval", "chance", "not comparable")
_PAIRED_HEADER = ("metric", "shared", "difference", "95% interval", "verdict")
_CSV_HEADER = (
    *("benchmark", "metric", "group", "seeds", "n"),
    *("mean", "low", "high", "chance", "not_comparable"),
)
_MOST_SETTINGS_NAMED = 12


def as_text(study: Study) -> str:
    """With the paired differences, and what was left out."""
    blocks = []
    for section in study.sections:
        lines = [escaping.plain(section.benchmark)]
        if keys := list(section.differing):
            more = len(keys) - _MOST_SETTINGS_NAMED
            named = ", ".join(keys[:_MOST_SETTINGS_NAMED]) + f" and {more} more" * (more > 0)
            lines.append(escaping.plain(f"Settings that differ: {named}"))
        header, *rows = _grid(section, escaping.plain)
        lines += ["", tabulate(rows, header, disable_numparse=True), *_notes(section.notes)]
        blocks.append(lines)
        for pair in section.comparisons:
            title = escaping.plain(f"{pair.group.label} minus {pair.baseline.label}")
            rows = [
                [
                    *(escaping.plain(each.metric), str(each.shared)),
                    *(figure(each.value.mean, "+"), interval(each.value, "+"), each.verdict),
                ]
                for each in pair.differences
            ]
            table = [tabulate(rows, _PAIRED_HEADER, disable_numparse=True)] if rows else []
            blocks.append([title, *table, *_notes(pair.notes)])
    blocks.append(_notes(study.notes))
    return "\n\n".join("\n".join(lines) for lines in blocks if lines)


def as_markdown(study: Study) -> str:
    blocks = []
    for section in study.sections:
        header, *rows = _grid(section, escaping.markdown)
        table = tabulate(rows, header, "github", disable_numparse=True)
        blocks.append(f"### {escaping.markdown(section.benchmark)}\n\n{table}\n")
    return "\n".join(blocks)


def as_latex(study: Study) -> str:
    """One tabular a benchmark, which needs no package."""
    blocks = []
    for section in study.sections:
        grid = _grid(section, escaping.latex)
        width = len(grid[0])
        title = rf"\multicolumn{{{width}}}{{l}}{{\textbf{{{escaping.latex(section.benchmark)}}}}}"
        header, *rows = (" & ".join(row) + r" \\" for row in grid)
        lines = [rf"\begin{{tabular}}{{{'llrrrrrl'[:width]}}}", title + r" \\", r"\hline"]
        lines += [header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""]
        blocks.append("\n".join(lines))
    return "\n".join(blocks)


def as_csv(study: Study) -> str:
    """Numbers are not rounded."""
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(_CSV_HEADER)
    for section in study.sections:
        for metric, group, value in _entries(section):
            names = map(escaping.spreadsheet, (section.benchmark, metric, group.label))
            numbers = (value.seeds, group.size, value.mean, value.low, value.high, value.chance)
            writer.writerow([*names, *numbers, escaping.spreadsheet(section.flag(group))])
    return file.getvalue()


def _entries(section: Section) -> Iterator[tuple[str, Group, Value]]:
    for metric in section.metrics:
        for group in section.groups:
            if metric in group.metrics:
                yield metric, group, group.metrics[metric]


def _grid(section: Section, escape: Callable[[str], str]) -> list[list[str]]:
    """The header, then the rows. The last column is there only if a group is flagged."""
    rows: list[Sequence[str]] = [_HEADER]
    rows += [
        (
            *(metric, group.label, str(value.seeds), group.size),
            *(figure(value.mean), interval(value), figure(value.chance), section.flag(group)),
        )
        for metric, group, value in _entries(section)
    ]
    width = len(_HEADER) - (not any(map(section.flag, section.groups)))
    return [[escape(cell) for cell in row[:width]] for row in rows]


def _notes(notes: Sequence[str]) -> list[str]:
    return [f"Note: {escaping.plain(note)}" for note in notes]
