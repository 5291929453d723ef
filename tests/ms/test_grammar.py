import random
import re

import pytest
from rdkit import Chem

from molglot.chem.formula import formula_of, parse_formula
from molglot.chem.grammar.prefix import empty_prefix
from molglot.chem.notation import render
from molglot.chem.parsing import parse
from molglot.sources.spectra import read_spectra

MOLECULES = {
    "one atom": "C",
    "caffeine": "Cn1c(=O)c2c(ncn2C)n(C)c1=O",
    "pyrrole": "c1cc[nH]c1",
    "azulene": "c1ccc2cccc2cc1",
    "cubane": "C12C3C4C1C5C2C3C45",
    "nitro": "O=[N+]([O-])c1ccccc1Cl",
    "sulfonamide": "NS(=O)(=O)c1ccc(Br)cc1",
    "phosphate": "COP(=O)(O)OC",
    "phosphine oxide with a hydrogen": "O=P(C)C",
    "pentafluorosulfanyl": "CS(F)(F)(F)(F)F",
    "cation": "C[N+](C)(C)CCO",
    "stereo": "C/C=C\\[C@@H](N)C#N",
    "written hydrogens": "[H]/N=C(/C)[C@@]([H])(O)[SiH3]",
    "imine hydrogen last": "C/C(O)=N/[H]",
    "steroid": "CC(=O)[C@]1(CC[C@@H]2[C@@]1(C[C@@H]([C@]3([C@H]2CCC4=CC(=O)CC[C@@]43C)F)O)C)O",
    "two-digit label": "C%11CC%11",
    "double bond at a ring's end": "C1CCCC=1",
}


def followed(formula, text, notation="smiles"):
    prefix = empty_prefix(formula, notation)
    for character in text:
        prefix = prefix and prefix.then(character)
    return prefix


def allowed(smiles, notation="smiles"):
    prefix = followed(formula_of(parse(smiles)), render(smiles, notation), notation)
    return bool(prefix and prefix.complete)


def rdkit_spellings(smiles):
    molecule = parse(smiles)
    return [
        Chem.MolToSmiles(molecule),
        Chem.MolToSmiles(molecule, kekuleSmiles=True),
        Chem.MolToSmiles(molecule, allHsExplicit=True),
        *Chem.MolToRandomSmilesVect(molecule, 1, randomSeed=1),
    ]


def closes_a_ring_outside_its_branch(smiles):
    """Or leaves an aromatic atom's ring to be opened in a branch, which comes to the same."""
    branches = [set()]
    for symbol in re.findall(r"[()]|%\d\d|\d", re.sub(r"\[.*?\]", "C", smiles)):
        if symbol == "(":
            branches.append(set())
        elif symbol == ")":
            if branches.pop():
                return True
        else:
            opened = next((labels for labels in branches if symbol in labels), branches[-1])
            opened ^= {symbol}
    return False


def has_five_bonded_nitrogen(smiles):
    as_written = Chem.MolFromSmiles(smiles, sanitize=False)
    return any(
        sum(bond.GetBondTypeAsDouble() for bond in atom.GetBonds()) == 5
        for atom in as_written.GetAtoms()
        if atom.GetSymbol() == "N"
    )


@pytest.fixture(scope="module")
def massbank(reference_data):
    examples = read_spectra(reference_data / "spectra/massbank.tsv").examples
    return sorted({example.inputs["smiles"] for example in examples})


@pytest.mark.parametrize("notation", ["smiles", "selfies"])
@pytest.mark.parametrize("smiles", MOLECULES.values(), ids=MOLECULES)
def test_a_molecule_is_allowed_under_its_formula(smiles, notation):
    assert allowed(smiles, notation)


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        pytest.param("C2H6O", "CCC", id="a carbon too many"),
        pytest.param("C2H6O", "CN", id="another element"),
        pytest.param("C2H6O", "C=", id="no unsaturation to spend"),
        pytest.param("C2H4O", "CCO", id="unsaturation left over"),
        pytest.param("C3H6", "CC1", id="a ring that cannot close"),
        pytest.param("C3H7F", "CFC", id="a full atom"),
        pytest.param("C6H14", "CC(C)(C)(C)C", id="five bonds"),
        pytest.param("C2H6O", "C)", id="no branch to close"),
        pytest.param("C2H6O", "/C", id="a bond from nothing"),
        pytest.param("C2H6O", "OCC([H]", id="padding with hydrogens"),
        pytest.param("C2H6O", "C.", id="a second molecule"),
        pytest.param("C4H5N", "c1ccnc1", id="pyrrole without its hydrogen"),
    ],
)
def test_text_that_cannot_reach_the_formula_is_refused(formula, text):
    assert followed(parse_formula(formula), "")
    assert followed(parse_formula(formula), text) is None


@pytest.mark.parametrize("text", ["", "CC", "CC(O", "C1CO"])
def test_an_unfinished_molecule_is_not_complete(text):
    formula = parse_formula("C2H4O" if "1" in text else "C2H6O")
    assert not followed(formula, text).complete


@pytest.mark.parametrize("formula", ["C10H10Fe", "C2H10", "H2"])
def test_a_formula_with_no_writable_molecule_has_no_start(formula):
    assert empty_prefix(parse_formula(formula), "smiles") is None


def test_massbank_strings_are_allowed_but_for_two_habits_that_rdkit_lacks(massbank):
    refused = [smiles for smiles in massbank if not allowed(smiles)]
    assert refused == [
        smiles
        for smiles in massbank
        if closes_a_ring_outside_its_branch(smiles) or has_five_bonded_nitrogen(smiles)
    ]
    assert all(allowed(Chem.CanonSmiles(smiles)) for smiles in refused)


def test_massbank_molecules_are_allowed_in_every_rewrite_and_as_selfies(massbank):
    for smiles in random.Random(0).sample(massbank, 40):
        assert allowed(smiles, "selfies"), smiles
        assert [each for each in rdkit_spellings(smiles) if not allowed(each)] == []
