"""SD files: a structure, a title and named properties for each molecule."""

import re
from collections.abc import Iterable, Iterator

from rdkit import Chem, rdBase

from molglot.chem.parsing import MAX_ATOMS, InvalidMolecule
from molglot.records import Skipped
from molglot.sources.tables import limits
from molglot.sources.tables.columns import Wanted, header_key
from molglot.sources.tables.keyed import KeyedRecord, collect_keyed
from molglot.sources.tables.quoting import Line
from molglot.sources.tables.rows import Table
from molglot.sources.tables.streams import is_undecodable, numbered_lines, open_marked_text

_PROPERTY_NAME = re.compile(r">[^<]*<(.*)>")
_V3000_ATOM_COUNT = re.compile(r"M  V30 COUNTS +(\d{1,9})")
_COUNTS_LINE = re.compile(r"[ \d]{6}.*V[23]000\s*")


def read_sdf(wanted: Wanted) -> Table:
    with open_marked_text(wanted.path) as text, rdBase.BlockLogs():
        entries = _entries(wanted, numbered_lines(wanted.path, text))
        return collect_keyed(wanted, (_record(wanted, *entry) for entry in entries))


def _entries(wanted: Wanted, lines: Iterable[Line]) -> Iterator[tuple[int, list[str]]]:
    entry: list[str] = []
    first, size = 1, 0
    for number, line in lines:
        if line.rstrip() != "$$$$":
            entry.append(line)
            size += len(line) + 1
            if size > limits.MAX_LINE_CHARACTERS:
                unit = f"characters a molecule, at line {first}"
                limits.require_within(wanted.path, size, limits.MAX_LINE_CHARACTERS, unit)
            continue
        if any(map(str.strip, entry)):
            yield first, entry
        entry, first, size = [], number + 1, 0
    if any(map(str.strip, entry)):
        yield first, entry


def _record(wanted: Wanted, line: int, entry: list[str]) -> KeyedRecord | Skipped:
    end = next((i for i, text in enumerate(entry) if text.startswith("M  END")), None)
    if end is None:
        return Skipped(line, "a structure with no M  END line")
    # Three lines precede the counts, unless an editor added or trimmed blank ones.
    counts = next((i for i, text in enumerate(entry[:end]) if _COUNTS_LINE.fullmatch(text)), 3)
    heading = ["", "", "", *entry[:counts]][-3:]
    try:
        smiles = _smiles("\n".join(["", heading[1], "", *entry[counts : end + 1], ""]))
    except InvalidMolecule as error:
        return Skipped(line, str(error))
    content = _properties(entry[end + 1 :])
    if "id" not in wanted.match(list(content)) and heading[0].strip():
        content[wanted.header_for("id")] = heading[0]
    if "smiles" not in wanted.named:
        header = wanted.header_for("smiles")
        content = {name: v for name, v in content.items() if header_key(name) != header_key(header)}
        content[header] = smiles
    return line, content


def _smiles(block: str) -> str:
    # Only V3000 can state more than 999 atoms.
    if (count := _V3000_ATOM_COUNT.search(block)) and int(count[1]) > MAX_ATOMS:
        raise InvalidMolecule(f"larger than the limit of {MAX_ATOMS:,} atoms")
    molecule = None if is_undecodable(block) else Chem.MolFromMolBlock(block)
    if molecule is None:
        raise InvalidMolecule("not a valid structure")
    return str(Chem.MolToSmiles(molecule))


def _properties(lines: list[str]) -> dict[str, str]:
    properties: dict[str, list[str]] = {}
    value: list[str] | None = None
    for line in lines:
        if value is None and (name := _PROPERTY_NAME.match(line)):
            value = []
            properties.setdefault(name[1], value)
        elif not line.strip():
            value = None
        elif value is not None:
            value.append(line)
    return {name: "\n".join(value) for name, value in properties.items()}
