"""Rows of cells under a header, as delimited text and spreadsheets hold them."""

from collections.abc import Iterable, Iterator, Sequence

from molglot.chem.parsing import try_parse
from molglot.records import Skipped
from molglot.sources.tables.columns import Wanted
from molglot.sources.tables.rows import Record

HEADER_SEARCH_ROWS = 50


def filled_width(cells: Sequence[str]) -> int:
    """The number of cells, without the empty ones at the end."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def best_header(wanted: Wanted, candidates: Sequence[Sequence[str]]) -> int:
    """The first candidate that names the most fields, or else the first of the widest."""
    ranks = [wanted.rank(cells) for cells in candidates]
    best = max(ranks)
    tied = [index for index, rank in enumerate(ranks) if rank == best]
    # A lone cell above a wider row with as many known names is a title.
    widest = 2 if best[1] else max(map(filled_width, candidates))
    return next((index for index in tied if filled_width(candidates[index]) >= widest), tied[0])


def is_bare_smiles_list(wanted: Wanted, first_cells: Sequence[str]) -> bool:
    """Whether the first cell is a molecule, and so no header, and half of all are."""
    if wanted.required != ["smiles"] or not first_cells or "smiles" in wanted.named:
        return False
    parses = [try_parse(cell) is not None for cell in first_cells]
    return parses[0] and 2 * sum(parses) >= len(parses)


def fit_to_header(
    headers: Sequence[str], records: Iterable[tuple[int, list[str]] | Skipped]
) -> Iterator[Record | Skipped]:
    """Drop blank rows, and set aside those whose cells cannot be matched to the headers."""
    least = filled_width(headers)
    for record in records:
        if isinstance(record, Skipped):
            yield record
            continue
        line, cells = record
        filled = filled_width(cells)
        if not filled:
            continue
        if len(cells) < least or filled > len(headers):
            yield Skipped(line, f"{len(cells)} cells where the header has {len(headers)}")
        elif filled == least and cells[:least] == headers[:least]:
            yield Skipped(line, "repeats the header")
        else:
            yield record
