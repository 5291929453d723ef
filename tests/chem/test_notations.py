import random

import pytest

from molglot.chem.notation import encodable, render, to_smiles
from molglot.chem.parsing import InvalidMolecule, canonical, parse, same_molecule, try_parse


@pytest.mark.parametrize(
    "text", ["", "I cannot answer", "CCO is the answer", "CCO\nCCN", "CCOé", "C1CC"]
)
def test_text_that_rdkit_half_reads_is_no_molecule(text):
    assert try_parse(text) is None


def test_doubled_backslashes_read_as_single_in_both_notations():
    single = parse("C(=C\\O)\\O")
    assert canonical(parse("C(=C\\\\O)\\\\O")) == canonical(single)
    assert same_molecule(parse(to_smiles(render("C(=C\\\\O)\\\\O", "selfies"), "selfies")), single)


@pytest.mark.parametrize(
    "smiles",
    ["C1" + "C" * 9_990 + "C1", "C" * 30_000, "C(" * 1_000 + "C" + ")" * 1_000],
    ids=["ring", "chain", "branches"],
)
def test_molecules_that_would_crash_rdkit_are_refused_by_a_stated_limit(smiles):
    with pytest.raises(InvalidMolecule, match="limit of"):
        parse(smiles)
    assert not encodable([smiles])


@pytest.mark.parametrize(
    ("answer", "smiles"),
    [("hello", ""), ("CCO", ""), ("[C] [C] [O]", "CCO"), ("[C][Xx]", ""), ("[C]" * 50_000, "")],
    ids=lambda each: each[:12],
)
def test_reading_selfies(answer, smiles):
    assert to_smiles(answer, "selfies") == smiles


@pytest.mark.parametrize("smiles", ["O=N(=O)C1=CC=CN1", "c1ccccc1[N+](=O)[O-]", "[2H]C([2H])O"])
def test_selfies_of_a_normalised_molecule_is_the_same_molecule(smiles):
    assert same_molecule(parse(to_smiles(render(smiles, "selfies"), "selfies")), parse(smiles))


def test_a_molecule_that_selfies_would_change_is_unencodable():
    assert encodable(["*CC", "CCO"]) == {"CCO"}
    for smiles in encodable(["[O-]Cl=O.[Na+]"]):
        assert same_molecule(parse(to_smiles(render(smiles, "selfies"), "selfies")), parse(smiles))


def test_stereoisomers_differ():
    assert not same_molecule(parse("C[C@H](N)O"), parse("C[C@@H](N)O"))
    assert not same_molecule(parse("C[C@H]1CC[C@H](C)CC1"), parse("C[C@H]1CC[C@@H](C)CC1"))


def test_random_text_never_raises():
    generator = random.Random(0)
    pieces = [*"CCCNOcn()[]=#12%/\\@+-. *é\n", "[Ring1]", "[Branch1]", "[C]", "[=C]"]
    valid = 0
    for _ in range(3_000):
        text = "".join(generator.choices(pieces, k=generator.randrange(8)))
        for notation in ("smiles", "selfies"):
            if molecule := try_parse(to_smiles(text, notation)):
                valid += 1
                assert molecule.GetNumAtoms() > 0
    assert valid > 50
