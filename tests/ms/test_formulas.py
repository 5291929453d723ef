import pytest

from molglot.chem.formula import parse_formula, same_atoms
from molglot.chem.fragments import adduct_ion, explain_peaks, ion_mz, precursor_ion
from molglot.records import Spectrum

ADENINE = Spectrum(
    (94.04, 100.0, 119.0352, 136.0618), (0.1, 0.2, 0.3, 1.0), "C5H5N5", 136.0618, "[M+H]+"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C₆H₆", "C6H6"),
        ("C6 H5 Cl", "C6H5Cl"),
        ("CH3COOH", "C2H4O2"),
        ("[C5H14NO]+", "C5H14NO+"),
        ("[C10H24N2]2+", "C10H24N2+2"),
        ("C6D6", "C6H6"),
        ("NH3", "H3N"),
        *((text, "None") for text in ("", "unknown", "C6Xx2", "c6h6", "C0")),
    ],
)
def test_formulas_are_read_into_hill_order(text, expected):
    assert str(parse_formula(text)) == expected


@pytest.mark.parametrize(
    ("formula", "dbe"),
    [("C6H5Cl", 4), ("C6H6", 4), ("C5H5N5", 6), ("C3H9P", 0), ("C4H12Si", 0), ("CF3I", 0)],
)
def test_double_bond_equivalents(formula, dbe):
    assert parse_formula(formula).dbe == dbe


def test_formulas_match_by_counts_not_by_text():
    assert not same_atoms(parse_formula("C2H6O"), parse_formula("C12H6O"))
    assert not same_atoms(None, None)
    assert same_atoms(parse_formula("C5H14NO+"), parse_formula("C5H14ON"))


@pytest.mark.parametrize(
    ("adduct", "mz"),
    [
        ("[M+H]+", 195.0877),
        ("M-H", 193.0731),
        ("[M+Na]+", 217.0696),
        ("[M-H2O+H]+", 177.0771),
        ("[2M+H]+", 389.1680),
        ("[M+FA-H]-", 239.0786),
    ],
)
def test_the_ions_of_caffeine(adduct, mz):
    assert ion_mz(adduct_ion(parse_formula("C8H10N4O2"), adduct)) == pytest.approx(mz, abs=1e-4)


@pytest.mark.parametrize("adduct", ["[M+2H]2+", "positive", "[M-Cl]+"])
def test_an_adduct_that_cannot_be_used_gives_no_ion(adduct):
    assert adduct_ion(parse_formula("C8H10N4O2"), adduct) is None


def test_a_missing_adduct_is_inferred_from_the_precursor():
    assert str(precursor_ion(Spectrum((), (), "C5H5N5", 134.0472))) == "C5H4N5-"
    assert precursor_ion(Spectrum((), (), "C5H5N5", 500.0)) is None


def test_peaks_are_explained_within_the_tolerance():
    explained = [(str(each.ion), str(each.loss)) for each in explain_peaks(ADENINE, 10, 8)]
    assert explained == [("C5H6N5+", ""), ("C5H3N4+", "H3N"), ("C4H4N3+", "CH2N2")]
    assert len(explain_peaks(ADENINE, 10, 2)) == 2
    assert explain_peaks(ADENINE, 0.001, 8) == []
