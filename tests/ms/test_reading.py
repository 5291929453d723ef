import gzip

import pytest
from loopback_hub import loopback_hub

from molglot.errors import MolglotError
from molglot.records import Spectrum
from molglot.sources.massspecgym import REPOSITORY, MassSpecGym
from molglot.sources.spectra import read_spectra
from molglot.sources.splits import molecule_keys

ETHANOL = Spectrum((29.04, 47.05), (0.25, 1.0), "C2H6O", 47.05, "[M+H]+")
HEADER = "identifier\tmzs\tintensities\tsmiles\tprecursor_mz\tadduct\n"
TSV = HEADER + "a\t47.05,29.04\t200,50\tCCO\t47.05\t[M+H]+\n"
MGF = "BEGIN IONS\nPEPMASS=47.05\nADDUCT=[M+H]+\nSMILES=CCO\n29.04 50\n47.05 200\nEND IONS\n"
MSP = (
    "Name: ethanol\nPrecursorMZ: 47.05\nPrecursor_type: [M+H]+\nSMILES: CCO\n"
    "Num Peaks: 2\n29.04 50\n47.05 200\n\n"
)
PEAKS = "29.04 50\n47.05 200"
FILES = {
    "plain.tsv": TSV,
    "plain.mgf": MGF,
    "plain.msp": MSP,
    "pandas.csv": ",mz,intensity,SMILES,precursor_mz,adduct\n"
    '0,"[29.04, 47.05]","[50, 200]",CCO,47.05,[M+H]+',
    "numpy.tsv": TSV.replace("47.05,29.04\t200,50", "[47.05 29.04]\t[2.0e+02 5.0e+01]"),
    "decimal commas.tsv": HEADER + "a\t47,05;29,04\t200;50\tCCO\t47,05\t[M+H]+\n",
    "lines.jsonl": '{"mzs": [29.04, 47.05], "intensities": [50, 200], "smiles": "CCO", '
    '"precursor_mz": 47.05, "adduct": "[M+H]+"}\n',
    "mascot.mgf": "COM=run\nCHARGE=1+ and 2+\n\n"
    + MGF.replace("=47.05", "=47.05 1200.5").replace(PEAKS, "29.04 50 1+\n47.05 200 1+"),
    "free text.mgf": MGF.replace("SMILES", "CHARGE=\nRTINSECONDS=n/a\nFORMULA=N/A\nSMILES"),
    "sirius.mgf": MGF.replace("ADDUCT", "ION").replace(PEAKS, "29.04\t5.0E1\n47.05\t2.0E2\n"),
    "windows.mgf": "\ufeff" + MGF.replace("\n", "\r\n"),
    "zero peak.mgf": MGF.replace(PEAKS, "10.0 0\n" + PEAKS),
    "mgf.txt": MGF,
    "nist.msp": MSP.replace(PEAKS, "29.04 50; 47.05 200;"),
    "annotated.msp": MSP.replace(PEAKS, '29.04 50 "C2H5+=p-H2O/1.2ppm 3/4"\n47.05\t200\tp 1'),
    "amdis.msp": MSP.replace(PEAKS, "(29.04 50) (47.05 200)"),
    "msdial.msp": MSP.upper().replace("PRECURSOR_TYPE", "PRECURSORTYPE"),
    "mona.msp": MSP.replace("SMILES: CCO", 'Comments: "SMILES=CCO" "author=A. B."'),
    "decimal commas.msp": MSP.replace(".", ","),
}


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return path

    return write


@pytest.mark.parametrize(
    ("name", "count", "structures"),
    [
        ("formats/massspecgym.mgf", 5, 5),
        ("formats/matchms_pesticides.mgf", 76, 76),
        ("formats/matchms_testdata.mgf", 30, 0),
        ("formats/matchms_massbank_five_spectra.msp", 5, 5),
        ("formats/mzmine_gnps_cleaned.mgf", 5, 4),
        ("formats/mzmine_mzmine.mgf", 3, 3),
        ("formats/mzmine_riken.msp", 3, 3),
        ("massbank.tsv", 3000, 3000),
    ],
)
def test_real_files_give_all_their_spectra(reference_data, name, count, structures):
    read = read_spectra(reference_data / "spectra" / name)
    assert (len({example.id for example in read.examples}), read.skipped) == (count, [])
    assert sum("smiles" in example.inputs for example in read.examples) == structures
    assert {max(example.inputs["spectrum"].intensities) for example in read.examples} == {1}


@pytest.mark.parametrize(("name", "text"), [*FILES.items(), ("a.mgf.gz", MGF)], ids=[*FILES, "gz"])
def test_each_dialect_gives_the_same_spectrum(write, name, text):
    read = read_spectra(write(name, text))
    assert [each.inputs for each in read.examples] == [{"spectrum": ETHANOL, "smiles": "CCO"}]
    assert (read.skipped, read.notes) == ([], [])


@pytest.mark.parametrize("suffix", ["mgf", "msp"])
def test_files_that_matchms_writes(tmp_path, suffix):
    import matchms
    import numpy as np
    from matchms import exporting

    metadata = {"smiles": "CCO", "precursor_mz": 47.05, "adduct": "[M+H]+"}
    spectrum = matchms.Spectrum(np.array([29.04, 47.05]), np.array([50.0, 200.0]), metadata)
    path = tmp_path / f"saved.{suffix}"
    getattr(exporting, f"save_as_{suffix}")([spectrum, spectrum], str(path))
    assert [each.inputs["spectrum"] for each in read_spectra(path).examples] == [ETHANOL] * 2


def test_a_smiles_in_a_comment_keeps_its_double_bonds(write):
    path = write("a.msp", MSP.replace("SMILES: CCO", 'Comments: "computed SMILES=CC(=O)C=C"'))
    assert read_spectra(path).examples[0].inputs["smiles"] == "CC(=O)C=C"


@pytest.mark.parametrize("declared", ["1", "3"])
def test_a_wrong_peak_count_joins_no_spectra(write, declared):
    read = read_spectra(write("a.msp", MSP.replace("Peaks: 2", f"Peaks: {declared}") + MSP))
    assert [each.inputs["spectrum"] for each in read.examples] == [ETHANOL] * 2
    assert "1 spectra, the first at line 1," in read.notes[0]


@pytest.mark.parametrize(
    ("name", "text", "line", "reason"),
    [
        ("a.tsv", TSV + "b\t1,2\t1\tCCO\t\t\n", 3, "2 m/z values and 1 intensities"),
        ("a.tsv", TSV + "b\tone\t1\tCCO\t\t\n", 3, "not lists of numbers"),
        ("a.tsv", TSV + "b\t1,2\t1,nan\tCCO\t\t\n", 3, "missing or negative"),
        ("a.tsv", TSV + "b\t\t\tCCO\t\t\n", 3, "no peaks"),
        ("a.mgf", MGF + MGF.replace("END IONS", ""), 8, "no END IONS"),
        ("a.mgf", MGF.replace(PEAKS, "") + MGF, 1, "no peaks"),
        ("a.msp", "Name: blank\nNum Peaks: 0\n\n" + MSP, 1, "no peaks"),
    ],
)
def test_a_bad_spectrum_costs_only_itself(write, name, text, line, reason):
    read = read_spectra(write(name, text))
    assert [each.inputs["spectrum"] for each in read.examples] == [ETHANOL]
    assert [(each.line, reason in each.reason) for each in read.skipped] == [(line, True)]


def test_long_peak_lists_keep_the_strongest(write):
    read = read_spectra(write("a.mgf", MGF.replace(PEAKS, f"10 5\n{PEAKS}\n60 7")), max_peaks=2)
    assert read.examples[0].inputs["spectrum"] == ETHANOL
    assert read.notes == ["1 spectra were cut to their 2 strongest peaks."]


@pytest.mark.parametrize(("name", "text"), [("a.tsv", TSV), ("a.mgf", MGF.lower())])
def test_a_field_can_be_named(write, name, text):
    read = read_spectra(write(name, text.replace("adduct", "species")), {"adduct": "species"})
    assert read.examples[0].inputs["spectrum"].adduct.upper() == "[M+H]+"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("a.mgf", "", "holds no spectra"), ("a.tsv", "smiles\tname\nCCO\ta\n", "no column for mzs")],
)
def test_a_file_without_spectra_is_refused(write, name, text, message):
    with pytest.raises(MolglotError, match=message):
        read_spectra(write(name, text))


def test_a_spectrum_with_no_structure_is_read_but_not_scored(write):
    path = write("a.mgf", MGF + MGF.replace("SMILES=CCO\n", ""))
    assert len(read_spectra(path).examples) == 2
    rows = MassSpecGym(str(path)).rows()
    assert (len(rows.examples), rows.skipped) == (1, ["a.mgf line 8: no structure"])


def test_a_file_with_no_folds_is_split_by_molecule_or_used_whole(write):
    spellings = [each for n in range(2, 22) for each in ("C" * n + "O", "O" + "C" * n)]
    source = MassSpecGym(str(write("a.mgf", "".join(MGF.replace("CCO", s) for s in spellings))))
    splits = [source.rows(name).examples for name in ("train", "validation", "test")]
    assert [len(each) for each in splits] == [32, 4, 4]
    assert sum(len(set(molecule_keys(each))) for each in splits) == 20
    assert len(source.rows().examples) == 40


def test_the_download_is_read_by_fold(write, tmp_path):
    folds = [("CCO", "train"), ("CCN", "val"), ("CCC", "test"), ("C(C)C", "test"), ("CO", "test")]
    rows = [f"id{n}\t1,2\t1,1\t{smiles}\t{fold}\n" for n, (smiles, fold) in enumerate(folds)]
    write("data/MassSpecGym1.5.tsv", "identifier\tmzs\tintensities\tsmiles\tfold\n" + "".join(rows))
    write("data/other.tsv", "never fetched")

    def ids(split=None, **options):
        return [example.id for example in MassSpecGym(**options).rows(split).examples]

    with loopback_hub({REPOSITORY: tmp_path}) as fetched:
        assert (ids("train"), ids("validation"), ids()) == (["id0"], ["id1"], ["id2", "id3", "id4"])
        assert ids(one_per_molecule=True) == ["id2", "id4"]
        assert fetched == [f"{REPOSITORY}/data/MassSpecGym1.5.tsv"]
