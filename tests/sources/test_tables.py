import csv
import gzip
import io
import json
import random
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from rdkit import Chem

from molglot.errors import MolglotError
from molglot.sources.tables import Column, limits, open_text, read_table

MOLECULES = {"id": Column(("id", "cid"), required=False), "smiles": Column(("smiles", "mol"))}
CAPTIONS = MOLECULES | {"text": Column(("description",))}
HEADERS = ["CID", "SMILES", "description"]
ROWS = [["7", "CC#N", 'A nitrile, "MeCN"; café'], ["8", "C/C=C\\C", "An alkene"]]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def parquet(columns):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content)
    return content.getvalue()


def sdf_entry(smiles, title="", **properties):
    molecule = Chem.MolFromSmiles(smiles)
    molecule.SetProp("_Name", title)
    fields = "".join(f">  <{name}>  (1)\n{value}\n\n" for name, value in properties.items())
    return f"{Chem.MolToMolBlock(molecule)}{fields}$$$$\n"


def cells(table):
    return [list(row.values.values()) for row in table.rows]


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, columns=CAPTIONS, named=None):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, columns, named)

    return write_and_read


CSV = delimited([HEADERS, *ROWS])
OBJECTS = [dict(zip(HEADERS, row, strict=True)) for row in ROWS]
COLUMNS = {header: [row[header] for row in OBJECTS] for header in HEADERS}
SAVED_FORMS = {
    "plain.csv": CSV,
    "UPPER.CSV": CSV,
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.csv": CSV.encode("utf-16"),
    "utf16-unmarked.csv": CSV.encode("utf-16-be"),
    "utf32.csv": CSV.encode("utf-32"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CSV.replace("\n", "\r"),
    "semicolons.csv": delimited([HEADERS, *ROWS], delimiter=";"),
    "declared.csv": "sep=:\n" + delimited([HEADERS, *ROWS], delimiter=":"),
    "all-quoted.tsv": delimited([HEADERS, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "unquoted.txt": "\n".join("\t".join(row) for row in [HEADERS, *ROWS]),
    "tabs.csv": delimited([HEADERS, *ROWS], delimiter="\t"),
    "headers.csv": delimited([[" c_id ", "Smiles", "DESCRIPTION "], *ROWS]),
    "title.csv": 'SMILES\nSaved "today", by us; v2\n\n' + CSV,
    "blanks.csv": delimited([[], HEADERS, [], ROWS[0], ["", " ", ""], ROWS[1], []]),
    "index.csv": delimited([["", *HEADERS], *([i, *row] for i, row in enumerate(ROWS))]),
    "duplicate.csv": delimited([[*HEADERS, "SMILES"], *([*row, "O"] for row in ROWS)]),
    "trailing.csv": delimited([HEADERS, *([*row, ""] for row in ROWS)]),
    "lines.jsonl": "\n\n".join(map(json.dumps, OBJECTS)),
    "lines.txt": "\n".join(map(json.dumps, OBJECTS)),
    "indented.jsonl": "\n".join(json.dumps(row, indent=1) for row in OBJECTS),
    "array.json": json.dumps(OBJECTS, indent=2).encode("utf-16"),
    "wrapped.json": json.dumps({"version": 1, "data": OBJECTS}),
    "pandas.json": json.dumps({name: dict(enumerate(v)) for name, v in COLUMNS.items()}),
    "table.parquet": parquet(COLUMNS | {"CID": [7.0, 8.0]}),
    "book.xlsx": workbook([["Notes"]], [["Title"], [], HEADERS, [7, *ROWS[0][1:]], [], ROWS[1]]),
    "titles.sdf": "".join(sdf_entry(s, cid, description=text) for cid, s, text in ROWS),
    "ids.sdf": "".join(sdf_entry(s, "x", CID=cid, description=text) for cid, s, text in ROWS),
}


@pytest.mark.parametrize("gzipped", [False, True])
@pytest.mark.parametrize("name", SAVED_FORMS)
def test_every_saved_form_gives_the_same_rows(read, name, gzipped):
    content = SAVED_FORMS[name]
    if gzipped:
        name += ".gz"
        content = gzip.compress(content.encode() if isinstance(content, str) else content)
    table = read(name, content)
    assert cells(table) == ROWS
    assert [row.number for row in table.rows] == [0, 1]
    assert table.skipped == []


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_what_the_csv_module_writes_is_read_back(read, delimiter, quoting):
    rng = random.Random(0)
    pieces = ["ring", "4", '"', '""', ", ", "; ", "\n", "\n\n", " ", "#", "é", "1,2-diol"]
    for _ in range(60):
        texts = ["".join(rng.choices(pieces, k=rng.randrange(8))) for _ in range(6)]
        rows = [[str(i), "CCO", text] for i, text in enumerate(texts)]
        table = read("a.csv", delimited([HEADERS, *rows], delimiter=delimiter, quoting=quoting))
        assert cells(table) == [[cell.strip() for cell in row] for row in rows]


def test_a_quoted_header_shows_that_a_cell_may_hold_what_looks_like_a_row(read):
    rows = [["0", "CCO", "A table:\na\tb\tc"]]
    content = delimited([HEADERS, *rows], delimiter="\t", quoting=csv.QUOTE_ALL)
    assert cells(read("a.tsv", content)) == rows


def test_quotes_are_text_in_an_unquoted_file(read):
    rng = random.Random(0)
    texts = ['"opens', 'closes 4"', '"both"', '"one" and "two"', "plain", '"', 'a ""pair""']
    for _ in range(200):
        chosen = [*rng.choices(texts, k=5), 'a 4"-O-methyl']
        rows = [[str(i), "CCO", text] for i, text in enumerate(chosen)]
        assert cells(read("a.txt", "\n".join("\t".join(row) for row in [HEADERS, *rows]))) == rows


@pytest.mark.parametrize("last", ["plain", '"quoted, too"', 'ends in 4"'])
def test_an_unbalanced_quote_costs_only_its_own_row(read, last):
    table = read("a.csv", f'id,smiles,description\n1,C,"open\n2,N,fine\n3,O,{last}\n')
    assert [row.values["id"] for row in table.rows] == ["2", "3"]
    assert [skipped.line for skipped in table.skipped] == [2]


def test_bad_rows_are_listed_and_keep_their_numbers(read):
    head = 'id,smiles,description\n0,C,"é\nmore"\n\n1,N\n2,O,a,b\nid,smiles,description\n'
    table = read("a.csv", head.encode() + b"4,S,\xff\n5,P,\xef\xbf\xbd\n")
    assert [(row.line, row.number) for row in table.rows] == [(2, 0), (9, 5)]
    assert [(skipped.line, skipped.reason.split()[:2]) for skipped in table.skipped] == [
        (5, ["2", "cells"]),
        (6, ["4", "cells"]),
        (7, ["repeats", "the"]),
        (8, ["bytes", "that"]),
    ]


def test_json_lines_may_differ_in_keys_and_be_broken(read):
    table = read("a.jsonl", '{"smiles": "C"}\n{"smi\n[1]\n{"SMILES": "N", "id": 3.0}\n', MOLECULES)
    assert cells(table) == [["", "C"], ["3", "N"]]
    assert [skipped.line for skipped in table.skipped] == [2, 3]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pa.array([3.0, 0.1, None, float("nan")], pa.float32()), ["3", "0.1", "", ""]),
        (pa.array([1e-7, 1200.0, -0.0, float("inf")]), ["0.0000001", "1200", "0", "Infinity"]),
        (pa.array([[[1, 2], [3]], []]), ["[[1, 2], [3]]", "[]"]),
        (pa.array([True, False]), ["true", "false"]),
    ],
)
def test_typed_cells_read_as_people_type_them(read, values, expected):
    table = read("a.parquet", parquet({"x": values}), {"x": Column(("x",))})
    assert [row.values["x"] for row in table.rows] == expected


@pytest.mark.parametrize("images", [[b"png", None], [{"bytes": b"png", "path": "a.png"}, None]])
def test_binary_columns_give_bytes(read, images):
    table = read("a.parquet", parquet({"image": images}), {"x": Column(("image",), binary=True)})
    assert cells(table) == [[b"png"], [None]]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.smi", "C#N\nCCO\n", [["C#N"], ["CCO"]]),
        ("a.txt", "C#N\nCCO\n", [["C#N"], ["CCO"]]),
        ("a.csv", "C#N\nCCO\n", [["C#N"], ["CCO"]]),
        ("a.xlsx", workbook([["C#N"], ["CCO"]]), [["C#N"], ["CCO"]]),
        ("a.smi", "smiles\nC#N\n", [["C#N"]]),
        ("a.smi", "smiles\nC#N x\n", [["x", "C#N"]]),
        ("a.smi", "# ours\nC#N prussic acid\nCCO\n", [["prussic acid", "C#N"], ["", "CCO"]]),
        ("a.smi", "SMILES Name\nCO a, b\n", [["a, b", "CO"]]),
        ("a.smi", "SMILES\tName\nCO\ta\nCC\n", [["a", "CO"], ["", "CC"]]),
        ("a.smi", "smiles mass id\nCO 32 a\n", [["a", "CO"]]),
        ("a.smi", "SMILES\tName\tmass\nCO\ta\t32\n", [["a", "CO"]]),
        ("a.smi", "id\tsmiles\na\tCO\n", [["a", "CO"]]),
        ("a.smi", "CO |$;$| a\n", [["a", "CO"]]),
        ("a.smi", "CO\n" * 60 + "CC a\n", [["", "CO"]] * 60 + [["a", "CC"]]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_smiles_lists(read, name, content, expected):
    assert cells(read(name, content, MOLECULES)) == expected


def test_sdf_keeps_stereo_and_lists_bad_entries(read):
    alanine = "C[C@H](N)C(=O)O"
    huge = "\n\n\n  0  0  0  0  0  0  0  0  0  0999 V3000\nM  V30 COUNTS 30000 0 0 0 0\nM  END\n"
    good = sdf_entry(alanine, SMILES="stale")
    table = read("a.sdf", f"{good}junk\nM  END\n$$$$\n{huge}$$$$\n{good}", MOLECULES)
    assert cells(table) == [[Chem.CanonSmiles(alanine)]] * 2
    assert [row.number for row in table.rows] == [0, 3]
    assert table.skipped[0].line == good.count("\n") + 1
    assert "1,000 atoms" in table.skipped[1].reason


def test_names_are_tried_in_order_unless_the_user_chooses(read):
    content = "mol,My Column,smiles\nC,N,O\n"
    assert read("a.csv", content, MOLECULES).columns == {"smiles": "smiles"}
    assert cells(read("a.csv", content, MOLECULES, {"smiles": "my_column"})) == [["N"]]
    with pytest.raises(MolglotError, match="looked for 'key'"):
        read("a.csv", content, MOLECULES, {"id": "key"})
    with pytest.raises(MolglotError, match="Did you mean smiles"):
        read("a.csv", content, MOLECULES, {"smile": "mol"})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "structure\tname\nCC\ta,b,c\nCO\tb\n", r"'structure', 'name'.*columns.smiles="),
        ("a.csv", "", "is empty"),
        ("a.csv", "\n \n", "is empty"),
        ("a.csv", bytes(range(256)) * 4, "not text"),
        ("a.csv", "<!DOCTYPE html>", "web page"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-12], "damaged gzip"),
        ("a.parquet", SAVED_FORMS["table.parquet"][:-20], "not a readable Parquet"),
        ("a.xlsx", SAVED_FORMS["book.xlsx"][:-200], "not a readable xlsx"),
        ("a.json", '[{"smiles": "C"},', "cut short"),
        ("a.jsonl", "[" * 100_000, "no readable record"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_unusable_files_are_explained(read, name, content, message):
    with pytest.raises(MolglotError, match=message):
        read(name, content, MOLECULES)


def test_missing_files_and_folders_are_explained(tmp_path):
    with pytest.raises(MolglotError, match="does not exist"):
        read_table(tmp_path / "absent.csv", MOLECULES)
    with pytest.raises(MolglotError, match="is a folder"):
        read_table(tmp_path, MOLECULES)


@pytest.mark.parametrize(
    "name", ["plain.csv", "array.json", "table.parquet", "book.xlsx", "ids.sdf"]
)
def test_damage_never_escapes_as_another_error(read, name):
    rng = random.Random(0)
    content = SAVED_FORMS[name]
    refused = 0
    for _ in range(60):
        damaged = bytearray(content.encode() if isinstance(content, str) else content)
        for _ in range(4):
            damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        try:
            refused += bool(read(name, bytes(damaged)).skipped)
        except MolglotError:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    "name", ["plain.csv", "lines.jsonl", "table.parquet", "book.xlsx", "ids.sdf"]
)
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_CELL_CHARACTERS", "MAX_FILE_BYTES"])
def test_limits_hold_in_every_format(read, monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(MolglotError, match="past the limit of 1 "):
        read(name, SAVED_FORMS[name])


def test_the_size_limit_counts_decompressed_bytes(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    with pytest.raises(MolglotError, match="decompressed"):
        read("a.smi.gz", gzip.compress(b"C\n" * 1000), MOLECULES)


def test_open_text_finds_an_encoding_that_shows_only_at_the_end(tmp_path):
    text = "plain\n" * 400_000 + "café"
    (tmp_path / "a.gz").write_bytes(gzip.compress(text.encode("cp1252")))
    with open_text(tmp_path / "a.gz") as stream:
        assert stream.read() == text


def test_importing_the_reader_loads_no_heavy_library():
    check = "import sys, molglot.sources.tables; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", check], text=True).split()
    assert not {"pyarrow", "openpyxl", "pandas"} & set(loaded)


def test_published_files_agree_with_and_without_quoting(reference_data):
    path = reference_data / "chebi20-small/test.txt"
    plain = cells(read_table(path, CAPTIONS))
    quoted = cells(read_table(reference_data / "augmented/test_kekulize_smiles.csv", CAPTIONS))
    lines = path.read_text(encoding="utf-8").rstrip("\n").split("\n")[1:]
    assert plain == [[cell.strip() for cell in line.split("\t")] for line in lines]
    assert [row[2] for row in quoted] == [row[2] for row in plain]
