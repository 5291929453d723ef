"""MGF files. pyteomics reads one spectrum at a time, so that a bad one costs only itself."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping

from molglot.records import Skipped
from molglot.sources.spectra.entries import NUMBER, Entry, chosen_metadata, with_decimal_points

_BEGIN, _END = "BEGIN IONS", "END IONS"
# pyteomics refuses a spectrum if one of these is blank or free text, unless it is renamed.
_CONVERTED_KEY = re.compile(r"^(?=(?:charge|pepmass|rtinseconds)=)", re.IGNORECASE)
# A peak without its annotation, a setting, a comment or a blank.
_READABLE = re.compile(rf"{NUMBER}\s+{NUMBER}(?=\s|$)|[^0-9].*=.*|[#;!/]|$")


def mgf_entries(
    lines: Iterable[tuple[int, str]], named: Mapping[str, str]
) -> Iterator[Entry | Skipped]:
    from pyteomics.mgf import MGF

    for number, (line, block) in enumerate(_blocks(lines)):
        if block[-1] != _END:
            yield Skipped(line, f"a spectrum with no {_END}")
            continue
        body = [with_decimal_points(text) for text in block[1:-1]]
        readable = [match[0] for text in body if (match := _READABLE.match(text))]
        text = io.StringIO("\n".join([_BEGIN, *readable, _END]))
        spectrum = next(MGF(text, use_header=False, convert_arrays=0, read_charges=False))
        peaks = spectrum["m/z array"], spectrum["intensity array"]
        metadata = chosen_metadata(spectrum["params"], named)
        yield Entry(line, number, *peaks, metadata, incomplete=len(readable) < len(body))


def _blocks(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
    """Each spectrum's first line and its text, with the settings that head the file."""
    shared: list[str] = []
    block: list[str] = []
    start = 0
    for line, raw in lines:
        text = _CONVERTED_KEY.sub("_", raw.strip())
        mark = text.upper()
        # Joining files that lack a last line break puts both marks on one line.
        if block and mark in (_END, _BEGIN, _END + _BEGIN):
            yield start, block if mark == _BEGIN else [*block, _END]
            block = []
        if mark in (_BEGIN, _END + _BEGIN):
            start, block = line, [_BEGIN, *shared]
        elif block:
            block.append(text)
        elif not start and "=" in text:
            shared.append(text)
    if block:
        yield start, block
