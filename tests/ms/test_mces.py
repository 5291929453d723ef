import random
from itertools import combinations

import pytest
from rdkit import Chem

from molglot.chem import mces, myopic
from molglot.chem.mces import nearest_candidates
from molglot.chem.mces_search import Graph, most_common_bonds
from molglot.chem.myopic import myopic_distances
from molglot.errors import MolglotError

SMALL = [
    *("CCO", "CCN", "CO", "C1CC1", "CC(C)C", "CCCC", "C1CCC1", "CC1CC1", "OCCO", "C=CC=C", "CC#N"),
    *("CC(=O)OC", "OC(=O)CCN", "C1CCOC1", "C1CC2CC12", "c1ccncc1", "c1ccoc1", "Cc1ccccc1"),
    *("CC(C)(C)CO", "CCOCCOC", "NCC(O)C(C)C", "C1CCCCC1", "CCC.CCC", "C1CC1C1CC1", "O", "C"),
]
TAXOL = (
    "CC1=C2C(C(=O)C3(C(CC4C(C3C(C(C2(C)C)(CC1OC(=O)C(C(c5ccccc5)NC(=O)c6ccccc6)O)O)"
    "OC(=O)c7ccccc7)(CO4)OC(=O)C)O)C)OC(=O)C"
)
ERYTHROMYCIN = (
    "CCC1C(C(C(C(=O)C(CC(C(C(C(C(C(=O)O1)C)OC2CC(C(C(O2)C)O)(C)OC)C)"
    "OC3C(C(CC(O3)C)N(C)C)O)(C)O)C)C)O)(C)O"
)


def brute_force_bonds(first, second):
    """Try every way to pair atoms of one element, or to leave them unpaired."""

    def best(paired):
        if len(paired) == first.GetNumAtoms():
            return 0
        atom = first.GetAtomWithIdx(len(paired))
        earlier = [
            (paired[other], bond.GetBondType())
            for bond in atom.GetBonds()
            if (other := bond.GetOtherAtomIdx(atom.GetIdx())) < len(paired)
        ]
        counts = [best([*paired, None])]
        for onto, element in enumerate(elements):
            if onto not in paired and element == atom.GetAtomicNum():
                gained = sum(bonds.get((onto, end)) == kind for end, kind in earlier)
                counts.append(gained + best([*paired, onto]))
        return max(counts)

    elements = [atom.GetAtomicNum() for atom in second.GetAtoms()]
    bonds = {
        (atom.GetIdx(), bond.GetOtherAtomIdx(atom.GetIdx())): bond.GetBondType()
        for atom in second.GetAtoms()
        for bond in atom.GetBonds()
    }
    return best([])


def distance(reference, candidate):
    (nearest,) = nearest_candidates([(reference, (candidate,))], 10)
    assert not nearest.timed_out
    assert nearest.first == nearest.best
    return nearest.first


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    monkeypatch.setattr("molglot.parallel.MAX_WORKERS", 1)


def test_distances_equal_a_brute_force_search():
    for pair in combinations(SMALL, 2):
        first, second = sorted(map(Chem.MolFromSmiles, pair), key=Chem.Mol.GetNumAtoms)
        common = brute_force_bonds(first, second)
        larger = max(first.GetNumBonds(), second.GetNumBonds(), 1)
        assert distance(*pair) == pytest.approx(1 - common / larger), pair
        assert most_common_bonds(Graph(first), Graph(second)) >= common


@pytest.mark.parametrize(
    ("reference", "candidate", "expected"),
    [
        pytest.param("CCO", "CCN", 0.5, id="half in common"),
        pytest.param("C" * 33, "C" * 33, 0, id="a long chain against itself"),
        pytest.param("C" * 33, "C" * 32, 1 / 32, id="long chains"),
        pytest.param("CCCCCCCCCO", "NNNNNNNNCO", 8 / 9, id="far apart"),
        pytest.param("C1CC1", "CC(C)C", 1 / 3, id="a triangle is not a star"),
        pytest.param("c1ccccc1", "C1=CC=CC=C1", 0, id="Kekule form"),
        pytest.param("c1ccccc1", "C1CCCCC1", 1, id="bond types"),
        pytest.param("C[C@H](N)O", "[2H][C@@](C)(N)O", 0, id="stereo and hydrogens"),
        pytest.param("C", "C", 0, id="no bonds, same atom"),
        pytest.param("C", "O", 1, id="no bonds, other atom"),
    ],
)
def test_named_distances(reference, candidate, expected):
    assert distance(reference, candidate) == pytest.approx(expected)


def test_skipping_candidates_by_their_bounds_changes_no_result(monkeypatch):
    generator = random.Random(0)
    rankings = [
        (generator.choice(SMALL[12:18]), tuple(generator.sample(SMALL, 6))) for _ in range(20)
    ]
    each = [[distance(reference, one) for one in listed] for reference, listed in rankings]
    monkeypatch.setattr("molglot.parallel.MAX_WORKERS", 2)
    assert nearest_candidates(rankings, 10) == [(row[0], min(row), False) for row in each]


def test_a_pair_is_searched_once_and_a_hopeless_one_never(monkeypatch):
    searched = []
    search = mces.common_bonds
    monkeypatch.setattr(mces, "common_bonds", lambda *a: searched.append(a[1].atoms) or search(*a))
    nearest_candidates([("CCCCO", ("CCCCN", "CO")), ("OCCCC", ("NCCCC",))], 10)
    assert searched == [5]


def test_invalid_candidates_keep_their_rank():
    rankings = [("CCO", (None, "CCN")), ("CCO", (None,)), ("CCO", ())]
    assert nearest_candidates(rankings, 10) == [(1, 0.5, False), (1, 1, False), (1, 1, False)]


def test_a_time_out_is_flagged_and_never_flatters():
    (cut,) = nearest_candidates([(TAXOL, (ERYTHROMYCIN,))], 1e-6)
    bound = most_common_bonds(*(Graph(Chem.MolFromSmiles(each)) for each in (TAXOL, ERYTHROMYCIN)))
    assert cut.timed_out
    assert cut.first > 1 - bound / Chem.MolFromSmiles(TAXOL).GetNumBonds()


def test_myopic_distances_are_those_of_the_published_package():
    package = pytest.importorskip("myopic_mces")
    pairs = [("CCO", "CCN"), ("Cc1ccccc1O", "c1ccncc1"), ("OC(=O)CCN", "CC(=O)OC"), (TAXOL, "CCO")]
    solver = {"msg": False, "path": pytest.importorskip("pulp").PULP_CBC_CMD.pulp_cbc_path}
    options = {"threshold": 15, "always_stronger_bound": True, "solver_options": solver}
    expected = [package.MCES(*pair, **options)[1] for pair in pairs]
    found = myopic_distances([(reference, (each,)) for reference, each in pairs], 60)
    assert found == [(each, each, False) for each in expected]
    assert (expected[0], expected[-1] > 15) == (2, True)


def test_myopic_edge_cases():
    pytest.importorskip("myopic_mces")
    rankings = [("C", ("O",)), ("CCO", (None, "CCCC", "OCC")), ("CCO", ()), ("CCO", ("C",))]
    expected = [(0, 0, False), (100, 0, False), (100, 100, False), (2, 2, False)]
    assert myopic_distances(rankings, 60) == expected


def test_a_myopic_time_out_is_flagged():
    pytest.importorskip("myopic_mces")
    pair = "CC1CCC2C(C)CCC3CCCC1C23", ("CC1CCC2CC3CC(C)CCC3CC12",)
    assert myopic_distances([pair], 0.01)[0].timed_out


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(myopic, "find_spec", lambda name: None)
    with pytest.raises(MolglotError, match=r"molglot\[mces\]"):
        myopic_distances([("CCO", ("CCN",))], 60)
