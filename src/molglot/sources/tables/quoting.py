"""Splitting delimited lines into cells, whether or not their writer used quoting.

The `csv` module must be told which, and lets one unbalanced quote swallow the rows below it.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from molglot.chem.parsing import try_parse
from molglot.records import Skipped
from molglot.sources.tables import limits

Line = tuple[int, str]


@dataclass(slots=True)
class Split:
    """A row. `literal` is its text where quotes were removed that may have been part of it."""

    line: int
    cells: list[str]
    literal: str | None = None


class Splitter:
    """Rows of `width` cells. `quoting` is what the first telling row showed of the writer."""

    def __init__(
        self, lines: Iterator[Line], delimiter: str, width: int, quoting: bool | None = None
    ) -> None:
        self.quoting = quoting
        self._lines = lines
        self._delimiter = delimiter
        self._width = width
        self._returned: deque[Line] = deque()

    def __iter__(self) -> Iterator[Split | Skipped]:
        while line := self._next_line():
            number, text = line
            if '"' in text:
                yield self._split_with_quotes(number, text)
            else:
                yield Split(number, text.split(self._delimiter))

    def _next_line(self) -> Line | None:
        return self._returned.popleft() if self._returned else next(self._lines, None)

    def _split_with_quotes(self, number: int, text: str) -> Split | Skipped:
        literal = text.split(self._delimiter)
        if not any(cell.lstrip(" ").startswith('"') for cell in literal):
            self._note(quoting=False)
            return Split(number, literal)
        taken: list[Line] = []
        cells = self._unquote(text, taken)
        if cells is not None and not (taken and self._swallows_rows(literal, cells, taken)):
            if len(cells) != len(literal) == self._width and self._delimiter == "\t" and not taken:
                return Split(number, literal)
            if taken or len(cells) != len(literal) or any('"' in cell for cell in cells):
                self._note(quoting=True)
                return Split(number, cells)
            return Split(number, cells, text)
        self._returned.extendleft(reversed(taken))
        if self._delimiter != "\t" or self.quoting:
            return Skipped(number, "a quoted cell that is not closed properly")
        self._note(quoting=False)
        return Split(number, literal)

    def _note(self, quoting: bool) -> None:
        if self.quoting is None:
            self.quoting = quoting

    def _unquote(self, text: str, taken: list[Line]) -> list[str] | None:
        """The cells by the rules of CSV, or None. Further lines read are added to `taken`."""
        cells: list[str] = []
        start = 0
        while True:
            end = self._cell_end(text, start)
            cell = text[start:end]
            if cell.lstrip(" ").startswith('"'):
                start = text.index('"', start) + 1
                parts, size = [], 0
                while (close := _closing_quote(text, start)) < 0:
                    parts.append(text[start:])
                    size += len(text) - start + 1
                    if size > limits.MAX_CELL_CHARACTERS or len(cells) >= self._width:
                        return None
                    if (line := self._next_line()) is None:
                        return None
                    taken.append(line)
                    text, start = line[1], 0
                end = self._cell_end(text, close)
                if text[close + 1 : end].strip():
                    return None
                cell = "\n".join([*parts, text[start:close]]).replace('""', '"')
            cells.append(cell)
            if end == len(text):
                return cells
            start = end + 1

    def _cell_end(self, text: str, start: int) -> int:
        end = text.find(self._delimiter, start)
        return len(text) if end < 0 else end

    def _swallows_rows(self, first: list[str], cells: list[str], taken: list[Line]) -> bool:
        """Whether a cell of several lines is really whole rows between two stray quotes."""
        if len(cells) < self._width or any(cell.strip() for cell in cells[self._width :]):
            return True
        last = taken[-1][1].split(self._delimiter)
        if not len(first) == len(last) == self._width > 1:
            return False
        if self._delimiter == "\t":
            return not self.quoting
        # Prose has commas too, but its pieces do not look like the ids and molecules above them.
        return all(
            not other.startswith(" ") if cell.count('"') % 2 else _shape(cell) == _shape(other)
            for cell, other in zip(first, last, strict=True)
        )


def _shape(cell: str) -> tuple[bool, ...]:
    return cell.startswith('"'), cell.isdigit(), " " in cell, try_parse(cell) is not None


def _closing_quote(text: str, start: int) -> int:
    while (found := text.find('"', start)) >= 0 and text.startswith('""', found):
        start = found + 2
    return found
