import os
import random
import re
import statistics
import subprocess
import sys

import pytest
from rdkit import Chem

from molglot.chem.parsing import InvalidMolecule, parse, same_molecule
from molglot.synthesis import descriptions
from molglot.synthesis.descriptions import describe, read_description
from molglot.synthesis.descriptions.groups import GROUPS, LINKERS, SPECIES
from molglot.synthesis.descriptions.ring_table import NAMED_RINGS

SEEDS = range(8)
MORPHINE = "CN1CC[C@]23c4c5ccc(O)c4O[C@H]2[C@@H](O)C=C[C@H]3[C@H]1C5"
PYRENE = "c1cc2ccc3cccc4ccc(c1)c2c34"
HARD_CASES = {
    "bridged": MORPHINE,
    "peri-fused": PYRENE,
    "spiro": "C1CCC2(CC1)OCCO2",
    "cage": "C12C3C4C1C5C2C3C45",
    "inositol": "O[C@H]1[C@H](O)[C@@H](O)[C@H](O)[C@@H](O)[C@@H]1O",
    "cis and trans on a ring": "O[C@H]1CC[C@@H](C)CC1",
    "double bond in a ring": "C1CCC/C=C/CC1",
    "imine with a stereo hydrogen": "[H]/N=C(/C)O",
    "doubled backslashes": "C(=C\\\\O)\\\\O",
    "isotopes": "[13CH3]C([2H])([2H])[18OH]",
    "radical": "CC1(C)CCCC(C)(C)N1[O]",
    "pyrylium": "c1cc[o+]cc1",
    "salt": "CC(O)C(=O)[O-].CC(O)C(=O)[O-].[Ca+2].O",
    "long oligomer": "N" + "C(C)C(=O)N" * 60,
}


def texts(smiles):
    return [describe(smiles, seed) for seed in SEEDS]


@pytest.mark.parametrize("smiles", HARD_CASES.values(), ids=HARD_CASES)
def test_the_text_alone_rebuilds_the_molecule(smiles):
    for text in texts(smiles):
        assert same_molecule(parse(read_description(text)), parse(smiles))


def test_every_named_piece_can_be_described_and_read():
    for seed, piece in enumerate(GROUPS + LINKERS + SPECIES):
        smiles = piece.smiles.replace("*", "C9CCC9")
        assert read_description(describe(smiles, seed)) == Chem.CanonSmiles(smiles)


def test_every_ring_in_the_table_is_recognised():
    for name, ring in NAMED_RINGS.items():
        skeleton = Chem.RWMol()
        index = {at: skeleton.AddAtom(Chem.Atom(symbol)) for at, symbol in ring.elements.items()}
        for one, other in ring.bonds:
            skeleton.AddBond(index[one], index[other], Chem.BondType.SINGLE)
        assert "labelled" not in describe(Chem.MolToSmiles(skeleton)), name


# The reader shares the writer's tables, so only literal structures can show that a name is wrong.
@pytest.mark.parametrize(
    ("ring", "position", "methylated"),
    [
        ("isoxazole", 5, "Cc1ccno1"),
        ("thiazole", 4, "Cc1cscn1"),
        ("1,2,4-oxadiazole", 3, "Cc1ncon1"),
        ("1H-imidazole", 4, "Cc1c[nH]cn1"),
        ("2H-tetrazole", 2, "Cn1ncnn1"),
        ("pyrimidine", 5, "Cc1cncnc1"),
        ("morpholine", 2, "CC1CNCCO1"),
        ("1,2,3,6-tetrahydropyridine", 4, "CC1=CCNCC1"),
        ("1H-indole", 3, "Cc1c[nH]c2ccccc12"),
        ("indoline", 5, "Cc1ccc2NCCc2c1"),
        ("quinoline", 8, "Cc1cccc2cccnc12"),
        ("isoquinoline", 1, "Cc1nccc2ccccc12"),
        ("9H-purine", 6, "Cc1ncnc2[nH]cnc12"),
        ("imidazo[1,2-a]pyridine", 3, "Cc1cnc2ccccn12"),
        ("pyrazolo[1,5-a]pyrimidine", 7, "Cc1ccnc2ccnn12"),
        ("thieno[2,3-d]pyrimidine", 6, "Cc1cc2cncnc2s1"),
        ("9H-pyrido[3,4-b]indole", 1, "Cc1nccc2c1[nH]c1ccccc12"),
        ("acridine", 9, "Cc1c2ccccc2nc2ccccc12"),
        ("8-azabicyclo[3.2.1]octane", 8, "CN1C2CCCC1CC2"),
        ("steroid", 13, "CC12CCCC1C1CCC3CCCCC3C1CC2"),
    ],
)
def test_rings_have_their_standard_numbering(ring, position, methylated):
    text = f"Start from a {ring} ring. It bears a methyl group at position {position}."
    assert read_description(text) == Chem.CanonSmiles(methylated)


@pytest.mark.parametrize(
    ("smiles", "pattern"),
    [
        ("Cn1c(=O)c2c(ncn2C)n(C)c1=O", r"purine.* methyl groups at \D+1, N?3 and N?7"),  # Caffeine
        ("C[C@H](N)C(=O)O", r"\bS\b"),  # L-alanine
        ("N[C@@H](CS)C(=O)O", r"\bR\b"),  # L-cysteine
        ("C=CC[S@](=O)C[C@@H](C(=O)O)N", r"sulfur[^.]* the S configuration"),
        ("CCCCCCCC/C=C\\CCCCCCCC(=O)O", r"17-carbon chain.*C8=C9 \(Z\)"),  # Oleic acid
        ("C[NH+]1CCCCC1", r"piperidine.*protonated \(\+1\)"),
        ("[13CH3]CO", "carbon-13"),
        ("CC(=O)[O-].[Na+]", "an acetate anion.*a sodium cation"),
        ("C1CCC2(CC1)OCCO2", "spiro-joined"),
        (MORPHINE, "bridged pentacyclic"),
    ],
)
def test_descriptions_say_what_is_there(smiles, pattern):
    for text in texts(smiles):
        assert re.search(pattern, text)


@pytest.mark.parametrize(
    ("smiles", "pattern"),
    [
        ("O=C(Nc1ccc(F)cc1)N1CCCC1", "amide"),
        ("O=C(OCc1ccc(F)cc1)N1CCCC1", "ester"),
        ("O=C(OC(=O)C1CC1F)C1CC1F", "ester"),
        ("CC(C)=CCOP(=O)([O-])OP(=O)([O-])O", "phosphodiester"),
        (MORPHINE, "spiro"),
        (PYRENE, "bridge"),
        ("CCCc1ccc(Nc2ncccn2)c(N(C)c2ncccn2)c1", r"\ba (N|n-)"),
    ],
    ids=["urea", "carbamate", "anhydride", "diphosphate", "bridgehead", "peri-fusion", "article"],
)
def test_descriptions_avoid_words_that_would_be_wrong(smiles, pattern):
    assert [text for text in texts(smiles) if re.search(pattern, text)] == []


def test_the_seed_varies_the_wording_and_the_starting_point():
    varied = texts("c1ccncc1CN1CCOCC1")
    assert len(set(varied)) == len(SEEDS)
    assert {"pyridine" in text.split(". ")[0] for text in varied} == {True, False}


def test_a_seed_gives_the_same_text_in_every_process():
    script = f"from {descriptions.__name__} import describe; print(describe({MORPHINE!r}, 3))"
    for hash_seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        text = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
        assert text.strip() == describe(MORPHINE, 3)


@pytest.mark.parametrize(
    ("smiles", "reason"),
    [
        ("CCO is the answer", "not a valid SMILES"),
        ("*CC", "has a wildcard or mapped atom"),
        ("N->[Cu+2]", "has a dative or quadruple bond"),
        ("Cl[Pt@SP1](Cl)(N)N", "R/S and E/Z labels do not fix its stereochemistry"),
    ],
)
def test_a_refusal_has_a_fixed_reason(smiles, reason):
    with pytest.raises(InvalidMolecule, match=f"^{reason}$"):
        describe(smiles)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("Start from a pyridine ring.", "another molecule"), ("A ring.", "cannot be read back")],
)
def test_a_wrong_description_is_never_returned(monkeypatch, text, reason):
    monkeypatch.setattr(descriptions, "write_description", lambda molecule, rng: text)
    with pytest.raises(InvalidMolecule, match=reason):
        describe("c1ccccc1")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "CCO",
        "Start from a pyridine ring. It bears a methyl group at C1.",
        "Start from a benzene ring. It bears two methyl groups at C1.",
        "Start from a fused bicyclic ring system.",
        "Start from a 5000-carbon chain.",
    ],
)
def test_the_reader_refuses_what_it_cannot_draw(text):
    with pytest.raises(InvalidMolecule):
        read_description(text)


def described_sample(molecules, size):
    described = []
    for smiles in random.Random(0).sample(molecules, size):
        try:
            described.append(describe(smiles))
        except InvalidMolecule:
            continue
    return described


def test_zinc_round_trips_in_few_words(reference_data):
    described = described_sample((reference_data / "zinc/zinc.smi").read_text().split(), 300)
    assert len(described) >= 0.99 * 300
    assert statistics.median(len(text.split()) for text in described) < 150


def test_chebi_round_trips(reference_data):
    rows = (reference_data / "chebi20-small/test.txt").read_text(encoding="utf-8").splitlines()[1:]
    assert len(described_sample([row.split("\t")[1] for row in rows], 200)) >= 0.9 * 200
