"""MSP files, with each line read by matchms.

Its own loader ends a spectrum when the count of peaks equals `Num Peaks`, so one wrong count
would silently join two spectra. Here they are told apart first.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from molglot.sources.spectra.entries import NUMBER, Entry, chosen_metadata, with_decimal_points
from molglot.sources.tables.columns import header_key

_KEY = re.compile(r"([A-Za-z][^:]*):")
_NOT_PEAKS = ("#", "//")
# The pairs of numbers that start a line. What follows them is an annotation, quoted or not.
_PEAKS = re.compile(rf"(?:\(? *{NUMBER}(?:\s+|\s*[,:]\s*){NUMBER}(?:[\s;)]+|,\s+|$|(?=\")))+")
_QUOTED_FIELD = re.compile(r'"([^"=]+)=([^"]*)"')


def msp_entries(lines: Iterable[tuple[int, str]], named: Mapping[str, str]) -> Iterator[Entry]:
    # matchms takes seconds to import.
    from matchms.importing.load_from_msp import get_peak_values, parse_metadata

    for number, (line, fields, peak_lines) in enumerate(_blocks(lines)):
        params: dict[str, Any] = {}
        for text in fields:
            if text.lower().startswith("comment"):
                # MoNA keeps its SMILES here, and matchms would cut those at a double bond.
                params = dict(_QUOTED_FIELD.findall(text)) | params
            else:
                parse_metadata(text, params)
        matches = [_PEAKS.match(with_decimal_points(text)) for text in peak_lines]
        peaks = [get_peak_values(match[0]) for match in matches if match]
        mzs, intensities = ([value for each in peaks for value in each[side]] for side in (0, 1))
        declared = next((params[key] for key in params if header_key(key) == "numpeaks"), "")
        incomplete = None in matches or (declared.isdecimal() and declared != str(len(mzs)))
        yield Entry(line, number, mzs, intensities, chosen_metadata(params, named), incomplete)


def _blocks(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each spectrum's first line, its `Key: value` lines and its lines of peaks."""
    fields: list[str] = []
    peaks: list[str] = []
    start = 0
    counted = False
    for line, raw in lines:
        text = raw.strip()
        if key := _KEY.match(text):
            name = header_key(key[1])
            if peaks or (counted and name == "name"):
                yield start, fields, peaks
                fields, peaks, counted = [], [], False
            start = start if fields else line
            fields.append(text)
            counted = counted or name == "numpeaks"
        elif not text and counted and not peaks and fields[-1].endswith((":0", " 0")):
            yield start, fields, peaks
            fields, counted = [], False
        elif (
            fields and text and not text.startswith(_NOT_PEAKS) and (counted or _PEAKS.match(text))
        ):
            peaks.append(text)
    if fields:
        yield start, fields, peaks
