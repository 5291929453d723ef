import os
import random
import re
import subprocess
import sys

import pytest
from rdkit import Chem

import molglot
from molglot.chem.parsing import inchi, parse
from molglot.chem.rewrites import REWRITES, heavy_atoms, rewrite

NAPHTHOATE = "CC1=C2C=C(C=C(C2=CC=C1)C(=O)O)[O-]"


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("canonical", "Cc1cccc2c(C(=O)O)cc([O-])cc12"),
        ("hydrogen", "[CH3][c]1[cH][cH][cH][c]2[c]([C](=[O])[OH])[cH][c]([O-])[cH][c]12"),
        ("kekule", "CC1=C2C=C([O-])C=C(C(=O)O)C2=CC=C1"),
    ],
)
def test_the_papers_example(kind, expected):
    assert molglot.rewrite(NAPHTHOATE, kind) == expected


def test_cycles_changes_ring_labels_and_nothing_else():
    smiles = "[13CH3]C1CC1[NH3+]"
    assert re.fullmatch(r"\[13CH3\]C([2-9])CC\1\[NH3\+\]", molglot.rewrite(smiles, "cycles"))
    assert molglot.rewrite("CCO", "cycles") == "CCO"


def test_ring_labels_above_nine_and_reused_ones_survive():
    generator = random.Random(0)
    for seed in range(200):
        labels = generator.sample(range(1, 100), generator.randint(1, 14))
        marks = [str(label) if label < 10 else f"%{label}" for label in labels]
        opened = "".join(f"C{mark}{generator.choice('CNO')}" for mark in marks)
        closed = "".join(f"C{mark}" for mark in generator.sample(marks, len(marks)))
        smiles = f"{opened}C{closed}C{marks[0]}CC{marks[0]}"
        rewritten = rewrite(smiles, "cycles", seed).text
        assert rewritten != smiles
        assert Chem.CanonSmiles(rewritten) == Chem.CanonSmiles(smiles)


def test_real_molecules_keep_their_inchi_and_each_atom_is_followed(chebi_test):
    for smiles in random.Random(0).sample(chebi_test, 200):
        molecule = parse(smiles)
        for kind in REWRITES:
            spelling = rewrite(smiles, kind, 1)
            other = parse(spelling.text)
            assert inchi(other) == inchi(molecule), (smiles, kind)
            old, new = heavy_atoms(molecule), heavy_atoms(other)
            moved = [new[index] for index in spelling.new_index]
            before, after = map(Chem.GetAdjacencyMatrix, (molecule, other))
            assert (before[old][:, old] == after[moved][:, moved]).all()


def test_the_seed_alone_decides():
    program = f"import molglot; print([molglot.rewrite({NAPHTHOATE!r}, k) for k in {REWRITES}])"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.strip() == str([molglot.rewrite(NAPHTHOATE, kind) for kind in REWRITES])
    assert len({molglot.rewrite(NAPHTHOATE, "random", seed=seed) for seed in range(5)}) > 2


def test_an_invalid_smiles_is_named():
    with pytest.raises(molglot.MolglotError, match="C1CC"):
        molglot.rewrite("C1CC", "canonical")
