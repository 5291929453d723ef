import hashlib
import random
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from loopback_hub import loopback_hub, serving
from toys import BARE, CAPTIONS, SMALL, write_table

import molglot
from molglot.errors import MolglotError
from molglot.models.runs import Run
from molglot.records import Example
from molglot.sources.chebi20 import GIT_BLOB_IDS, Chebi20
from molglot.sources.mollangdata import MolLangData
from molglot.sources.splits import sample, split_by_molecule

SMILES = list(CAPTIONS)


@pytest.fixture
def chebi_host(tmp_path, monkeypatch):
    """A server of three files that pass for the published ones."""
    host = tmp_path / "host"
    host.mkdir()
    for name, smiles in zip(GIT_BLOB_IDS, ("CCO", "CCN", "CCS"), strict=True):
        content = f'CID\tSMILES\tdescription\n7\t{smiles}\t"Quoted" at first.\n'.encode()
        (host / name).write_bytes(content)
        blob = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        monkeypatch.setitem(GIT_BLOB_IDS, name, blob)
    monkeypatch.delenv("MOLGLOT_OFFLINE")
    monkeypatch.setenv("MOLGLOT_DATA", str(tmp_path / "data"))
    with serving(partial(SimpleHTTPRequestHandler, directory=host)) as url:
        yield url, host


def test_chebi20_downloads_once(chebi_host):
    url, host = chebi_host
    wanted = [Example("7", {"smiles": "CCS", "description": '"Quoted" at first.'})]
    assert Chebi20(url=url).rows().examples == wanted
    (host / "test.txt").unlink()
    assert Chebi20(url=url).rows().examples == wanted


def test_a_download_with_the_wrong_checksum_leaves_nothing(chebi_host, tmp_path):
    url, host = chebi_host
    (host / "train.txt").write_text("<html>Sign in</html>")
    with pytest.raises(MolglotError, match=r"checksum.*data\.path="):
        Chebi20(url=url).rows()
    assert not list((tmp_path / "data" / "chebi20").iterdir())


def test_the_pinned_checksum_is_that_of_the_real_test_split(reference_data):
    content = (reference_data / "chebi20-small" / "test.txt").read_bytes()
    assert (
        hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == GIT_BLOB_IDS["test.txt"]
    )


def test_the_molt5_preset_loads_from_a_hub_in_its_published_layout(stock, captions, tmp_path):
    folder = stock("molt5_like")[1].split("=")[1]
    given = ("model=molt5", *BARE, "data=augmented", f"data.path={captions}", "trainer.max_steps=1")
    with loopback_hub({"laituan245/molt5-base": folder}) as fetched:
        run = molglot.train(*given, f"output_dir={tmp_path}/run")
        with pytest.raises(MolglotError, match=r"(?s)molt5-large.*model\.name_or_path="):
            molglot.train(*given, "model=molt5_large", f"output_dir={tmp_path}/other")
    assert "laituan245/molt5-base/pytorch_model.bin" in fetched
    assert (run / "adapter" / "adapter_model.safetensors").is_file()


@pytest.fixture
def mollangdata(tmp_path):
    """Molecules 0 to 31 are generated, and 28 to 39 validated. Every tenth fails."""
    for config, numbers in (("generated_data", range(32)), ("validated_data", range(28, 40))):
        rows = [
            {
                "cid": number,
                "smiles": SMILES[number],
                "description": f"<description>\nFirst.\n\nNumber {number}.\n</description>",
                "final_pass": number % 10 != 0,
                "difficulty_level": ("easy", "hard")[number % 2],
            }
            for number in numbers
        ]
        (tmp_path / "copy" / config).mkdir(parents=True)
        pq.write_table(
            pa.Table.from_pylist(rows), tmp_path / "copy" / config / "data-00000-of-00001.parquet"
        )
    return tmp_path / "copy"


def test_mollangdata_from_the_hub_holds_out_its_validated_rows(mollangdata):
    with loopback_hub({"ChemFM/MolLangData": mollangdata}):
        source = MolLangData()
        train, validation, test = (
            source.rows(split).examples for split in ("train", "validation", "test")
        )
    assert [int(each.id) for each in train] == [n for n in range(28) if n % 10]
    assert sorted(int(each.id) for each in validation + test) == [
        n for n in range(28, 40) if n % 10
    ]
    assert train[0].inputs["description"] == "First.\n\nNumber 1."


def test_mollangdata_knows_its_splits_by_their_usual_names_alone(mollangdata):
    source = MolLangData(str(mollangdata))
    assert source.rows("val") == source.rows("validation") != source.rows("test")
    with pytest.raises(MolglotError, match="banana"):
        source.rows("banana")


def test_mollangdata_filters(mollangdata):
    rows = MolLangData(str(mollangdata), difficulty=["easy"], final_pass=False).rows("train")
    assert [int(each.id) for each in rows.examples] == list(range(0, 28, 2))


def test_a_long_description_is_never_trained_cut_short_in_either_direction(tmp_path):
    rows = [(smiles, "A ring, " * (200 if "Cl" in smiles else 2)) for smiles in SMILES]
    file = write_table(tmp_path / "long.csv", ("smiles", "description"), rows)
    limits = ("model.max_input_tokens=99", "model.max_target_tokens=99", "trainer.max_steps=1")
    run = molglot.train(
        *SMALL,
        *BARE,
        *limits,
        "data=mollangdata",
        f"data.path={file}",
        f"output_dir={tmp_path}/run",
    )
    skipped = [note.split(":")[0] for note in Run.open(run).notes if note.endswith("are skipped.")]
    assert skipped == ["generation", "description"]


def test_a_split_does_not_depend_on_row_order():
    examples = [Example(smiles, {"smiles": smiles}) for smiles in SMILES]
    one, other = (
        {each.id for each in split_by_molecule(rows, ["test"])["test"]}
        for rows in (examples, random.Random(0).sample(examples, 40))
    )
    assert one == other
    assert len(one) == 4


def test_a_sample_is_seeded_and_even_across_subtasks():
    examples = [
        Example(str(i), {}, tags={"subtask": "rare" if i < 9 else "common"}) for i in range(99)
    ]
    assert sum(each.tags["subtask"] == "rare" for each in sample(examples, 10, 0)) == 5
    assert sample(examples, 10, 0) == sample(examples, 10, 0) != sample(examples, 10, 1)


def test_columns_can_be_named_and_repeated_ids_are_told_apart(tmp_path):
    file = write_table(
        tmp_path / "own.csv", ("id", "Struktur", "Notiz"), [("a", "CCO", "x"), ("a", "CCN", "y")]
    )
    rows = Chebi20(str(file), {"smiles": "Struktur", "description": "Notiz"}).rows()
    assert [each.id for each in rows.examples] == ["a", "a#2"]
    assert "repeat an id" in rows.notes[0]
