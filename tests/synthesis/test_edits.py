import os
import random
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import rdDistGeom, rdMolTransforms

from molglot.chem.parsing import InvalidMolecule, canonical, parse
from molglot.chem.rewrites import rewrite
from molglot.synthesis.edits import make_edit
from molglot.synthesis.edits.rules import RULES
from molglot.synthesis.edits.search import possible_edits

# name: molecule, kind, words of the instruction, product
EDITS = {
    "para substitution": (
        "Clc1ccccc1",
        "add_group",
        "a methyl group at the free benzene position para to a chlorine",
        "Cc1ccc(Cl)cc1",
    ),
    "numbered from the substituent": (
        "Cc1ccsc1",
        "add_group",
        "bromine atom at position 5 of the 3-substituted thiophene",
        "Cc1csc(Br)c1",
    ),
    "N-alkyl pyrazole numbering": (
        "Cn1cccn1",
        "add_group",
        "fluorine atom at position 5 of the 1-substituted pyrazole",
        "Cn1nccc1F",
    ),
    "amide alkylation": ("CC(=O)NC", "add_group", "an ethyl group at the amide NH", "CCN(C)C(C)=O"),
    "nitro removal": ("O=[N+]([O-])c1ccncc1", "remove_group", "Remove the nitro group", "c1ccncc1"),
    "aromatic N-demethylation": (
        "Cn1ccc2ccccc21",
        "remove_group",
        "Remove the methyl group",
        "c1ccc2[nH]ccc2c1",
    ),
    "one of two equivalent sites": (
        "Clc1ccc(Cl)cc1",
        "remove_group",
        "Remove one chlorine atom",
        "Clc1ccccc1",
    ),
    "told apart by ring": (
        "Clc1ccc(Cc2ccc(Cl)s2)cc1",
        "replace_group",
        "chlorine atom bonded directly to the thiophene ring with a cyano",
        "Clc1ccc(Cc2ccc(C#N)s2)cc1",
    ),
    "phenyl to cyclopropyl": (
        "OCc1ccccc1",
        "replace_group",
        "the phenyl group with a cyclopropyl",
        "OCC1CC1",
    ),
    "retention at a centre": (
        "CC[C@H](C)O",
        "replace_group",
        "hydroxy group with a chlorine atom. Keep the spatial",
        "CC[C@H](C)Cl",
    ),
    "R/S label changes, shape stays": (
        "OC[C@H](C)CF",
        "replace_group",
        "hydroxy group with a bromine",
        "BrC[C@H](C)CF",
    ),
    "E/Z label changes, shape stays": (
        "C/C=C(/CO)CF",
        "replace_group",
        "hydroxy group with a bromine",
        "C/C=C(/CBr)CF",
    ),
    "thiophene to furan": (
        "Cc1cccs1",
        "change_atom",
        "sulfur at position 1 of the 2-substituted thiophene ring to oxygen",
        "Cc1ccco1",
    ),
    "amide to ester": ("CC(=O)NCC", "change_atom", "making an ester", "CCOC(C)=O"),
    "alkene reduction": ("C/C=C/C(=O)O", "change_bond", "C=C double bond to a single", "CCCC(=O)O"),
    "desaturation": ("CC(=O)CCc1ccccc1", "change_bond", "trans (E)", "CC(=O)/C=C/c1ccccc1"),
    "symmetrical ketone": ("CC(C)=O", "change_bond", "ketone to an alcohol", "CC(C)O"),
    "ammonium": ("C[C@H]([NH3+])C(=O)[O-]", "change_charge", "Deprotonate", "C[C@H](N)C(=O)[O-]"),
    "homologation": (
        "NC(=O)c1ccccc1",
        "insert_methylene",
        "from a carbonyl carbon",
        "NC(=O)Cc1ccccc1",
    ),
    "diethylamine to pyrrolidine": ("CCN(CC)C=O", "close_ring", "N,N-diethyl", "O=CN1CCCC1"),
    "anilide to indoline": ("CC(=O)Nc1ccccc1", "close_ring", "anilide", "CC(=O)N1CCc2ccccc21"),
    "benzamide to isoindolinone": (
        "CNC(=O)c1ccccc1",
        "close_ring",
        "benzamide",
        "CN1Cc2ccccc2C1=O",
    ),
    "morpholine": ("CN1CCOCC1", "open_ring", "positions 1 and 2", "CCN(C)CCO"),
    "alanine": ("C[C@H](N)C(=O)O", "invert_centre", "the stereocentre", "C[C@@H](N)C(=O)O"),
    "threonine by label": (
        "C[C@@H](O)[C@H](N)C(=O)O",
        "invert_centre",
        "the (R) stereocentre",
        "C[C@H](O)[C@H](N)C(=O)O",
    ),
    "cis/trans across a ring": (
        "C[C@H]1CC[C@@H](C)CC1",
        "invert_centre",
        "one carbon stereocentre",
        "C[C@H]1CC[C@H](C)CC1",
    ),
    "oxime": ("C/C=N/O", "flip_double_bond", "stereogenic C=N", "C/C=N\\O"),
    "one bond of two": ("C/C=C/C=N/O", "flip_double_bond", "stereogenic C=C", "C/C=C\\C=N\\O"),
}

# name: a molecule that is refused, words of the instruction, a similar molecule that is not
REFUSALS = {
    "two different chlorines": ("Clc1ccc(Cl)c(C)c1", "Remove one chlorine", "Clc1cccc(Cl)c1C"),
    "an ester has a methoxy group": (
        "COC(=O)c1ccc(OC)cc1",
        "Remove the methoxy group,",
        "CC(=O)c1ccc(OC)cc1",
    ),
    "an acid has a hydroxy group": (
        "OC(=O)c1ccc(O)cc1",
        "Remove the hydroxy group,",
        "NC(=O)c1ccc(O)cc1",
    ),
    "chlorophenyl is called phenyl": (
        "Clc1ccc(Cc2ccccc2)cc1",
        "the phenyl group with",
        "Clc1ccc(Cc2ccccc2)s1",
    ),
    "a urea passes for an amide": ("CNC(=O)CCNC(=O)N(C)C", "the amide NH", "CNC(=O)CCN(C)C"),
    "a coumarin has a double bond": (
        "C=Cc1ccc2ccc(=O)oc2c1",
        "C=C double bond",
        "C=Cc1ccc2ccccc2c1",
    ),
    "quinoline holds a pyridine ring": (
        "c1ccc2nc(Cc3ccncc3)ccc2c1",
        "pyridine ring",
        "c1ccc2cc(Cc3ccncc3)ccc2c1",
    ),
    "numbering from either end": ("Cc1ccc(Cl)s1", "position 3", "Cc1ccc(C)s1"),
    "two different ortho positions": ("Clc1cccc(C)c1", "ortho to a chlorine", "Clc1ccc(C)cc1"),
    "a new stereocentre": ("CCC(C)=O", "ketone", "CCC(=O)CC"),
    "a new stereo double bond": ("CC(C)=CCl", "one methyl group with an ethyl", "CC(C)=C"),
    "a lost stereocentre": ("CC[C@H](C)O", "Remove the hydroxy", "CCC(CC)O"),
    "a centre lost at a distance": ("C[C@H](O)CCl", "Remove the chlorine", "CC[C@H](O)CCl"),
    "the ends of a meso compound": (
        "C[C@H](Cl)[C@@H](C)Cl",
        "one chlorine atom with a bromine",
        "C[C@@H](Cl)[C@@H](C)Cl",
    ),
    "an unspecified rival centre": ("C[C@H](F)CC(C)Cl", "Invert", "C[C@H](F)CCCl"),
    "a bridgehead": ("O=C1C[C@H]2CC[C@@H]1C2", "Invert", "O=C1C[C@H](C)CC1"),
    "too many sites to check": ("C1" + "C" * 200 + "C1", "Open a ring", "C1CCCCCCCCCCC1"),
    "a labelled atom": ("[13CH3]c1ccccc1", "Remove the methyl", "Cc1ccccc1"),
    "a deuterated group": ("[2H]C([2H])([2H])c1ccccc1", "Remove the methyl", "Cc1ccccc1"),
}

STEREO_RICH = (
    "C[C@H](Cl)/C=C(/Br)CO",
    "O[C@@H]1CCN(C)[C@H]1C(=O)[O-]",
    "CC(C)[C@]([NH3+])(C#N)CCO/N=C/C",
    "O[C@H]1CC[C@@H](OC)CC1",
    "C[S@](=O)C[C@H](O)c1ccsc1",
)


def edits_saying(smiles, words):
    return [edit for edit in possible_edits(smiles) if words in edit.instruction]


@pytest.mark.parametrize(("smiles", "kind", "words", "product"), EDITS.values(), ids=EDITS)
def test_edit_gives_the_expected_product(smiles, kind, words, product):
    found = [(edit.kind, edit.edited_smiles) for edit in edits_saying(smiles, words)]
    assert found == [(kind, canonical(parse(product)))]


def test_every_kind_has_a_named_case():
    assert {kind for _, kind, _, _ in EDITS.values()} == set(RULES)


@pytest.mark.parametrize(("refused", "words", "accepted"), REFUSALS.values(), ids=REFUSALS)
def test_doubtful_edit_is_refused(refused, words, accepted):
    assert edits_saying(refused, words) == []
    assert edits_saying(accepted, words) != []


@pytest.mark.parametrize(
    ("smiles", "reason"),
    [
        ("[Na+].[Cl-]", "no edit has exactly one result"),
        ("C", "no edit has exactly one result"),
        ("not a molecule", "not a valid SMILES"),
    ],
)
def test_no_edit_has_a_fixed_reason(smiles, reason):
    with pytest.raises(InvalidMolecule, match=f"^{reason}$"):
        make_edit(smiles)


def with_stereo_atoms_mapped(smiles):
    """Atom map numbers pass through an edit, and so tell which atom is which."""
    molecule = parse(smiles)
    for atom in molecule.GetAtoms():
        if atom.GetChiralTag() or any(bond.GetStereo() for bond in atom.GetBonds()):
            for mapped in (atom, *atom.GetNeighbors()):
                mapped.SetAtomMapNum(mapped.GetIdx() + 1)
    return canonical(molecule)


def shape(smiles):
    """The handedness of each mapped centre and the side of each mapped double bond, in 3D."""
    molecule = Chem.AddHs(parse(smiles))
    assert rdDistGeom.EmbedMolecule(molecule, randomSeed=1, useExpTorsionAnglePrefs=False) == 0
    conformer = molecule.GetConformer()
    points = conformer.GetPositions()

    def around(atom, but=None):
        mapped = [a for a in atom.GetNeighbors() if a.GetAtomMapNum() and a.GetIdx() != but]
        return [a.GetIdx() for a in sorted(mapped, key=Chem.Atom.GetAtomMapNum)]

    found = {}
    for atom in molecule.GetAtoms():
        if atom.GetChiralTag() and len(around(atom)) >= 3:
            arms = points[around(atom)[:3]] - points[atom.GetIdx()]
            found[atom.GetAtomMapNum(),] = np.linalg.det(arms) > 0
    for bond in molecule.GetBonds():
        one, other = bond.GetBeginAtom(), bond.GetEndAtom()
        if bond.GetStereo() and one.GetAtomMapNum() and other.GetAtomMapNum():
            i, j = one.GetIdx(), other.GetIdx()
            path = around(one, j)[0], i, j, around(other, i)[0]
            key = tuple(sorted((one.GetAtomMapNum(), other.GetAtomMapNum())))
            found[key] = abs(rdMolTransforms.GetDihedralDeg(conformer, *path)) < 90
    return found


@pytest.mark.parametrize("smiles", STEREO_RICH)
def test_other_stereo_keeps_its_shape_in_three_dimensions(smiles):
    mapped = with_stereo_atoms_mapped(smiles)
    before = shape(mapped)
    edits = list(possible_edits(mapped))
    assert len(before) == 2
    assert len({edit.kind for edit in edits}) >= 4
    for edit in edits:
        after = shape(edit.edited_smiles)
        changed = [element for element in before if after.get(element) != before[element]]
        aimed_at_stereo = edit.kind in ("invert_centre", "flip_double_bond")
        reduces_it = "double bond to a single bond" in edit.instruction
        assert len(changed) == (aimed_at_stereo or reduces_it), edit


def test_result_depends_on_the_seed_and_not_on_string_hashing():
    smiles = "COc1ccc(C(=O)N[C@@H](C)c2cccs2)cc1Cl"
    edits = [make_edit(smiles, seed) for seed in range(100)]
    script = (
        "from molglot.synthesis.edits import make_edit;"
        f"print([make_edit({smiles!r}, seed) for seed in range(100)])"
    )
    for hash_seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        printed = subprocess.check_output(
            [sys.executable, "-c", script], env=environment, text=True
        )
        assert printed.strip() == str(edits)
    assert {edit.kind for edit in edits} == {edit.kind for edit in possible_edits(smiles)}


@pytest.fixture(scope="module")
def zinc(reference_data):
    molecules = (reference_data / "zinc" / "zinc.smi").read_text().split()
    return random.Random(0).sample(molecules, 500)


def test_zinc_is_covered_by_a_balance_of_kinds(zinc):
    kinds = Counter()
    for smiles in zinc:
        edit = next(possible_edits(smiles), None)
        if edit:
            kinds[edit.kind] += 1
            assert canonical(parse(edit.edited_smiles)) != canonical(parse(smiles))
    assert kinds.total() >= 0.95 * len(zinc)
    assert sum(count >= 0.05 * len(zinc) for count in kinds.values()) >= 8
    assert max(kinds.values()) <= 0.2 * len(zinc)


def test_words_have_one_result_however_the_molecule_is_spelled(zinc):
    for smiles in zinc[:10]:
        edits = set(possible_edits(smiles))
        assert len({edit.instruction for edit in edits}) == len(edits)
        assert set(possible_edits(rewrite(smiles, "random").text)) == edits
