"""CIP labels: reading them from a molecule, and arranging a molecule to have them."""

from dataclasses import dataclass, field
from itertools import chain, combinations, islice

from rdkit import Chem
from rdkit.Chem import rdCIPLabeler

from molglot.chem.parsing import InvalidMolecule

# RDKit's suggested limit, about a second's work; symmetric cages can otherwise run for hours.
_MAX_COMPARISONS = 1_250_000
_CORRECTION_ROUNDS = 4
_MAX_TRIALS = 512


@dataclass
class CipLabels:
    """R, S, r or s by atom, and E, Z, e or z by the two atoms of a double bond."""

    atoms: dict[int, str] = field(default_factory=dict)
    bonds: dict[frozenset[int], str] = field(default_factory=dict)


def cip_labels(molecule: Chem.Mol) -> CipLabels:
    labelled = Chem.Mol(molecule)
    atoms = [atom for atom in labelled.GetAtoms() if atom.GetChiralTag()]
    bonds = [bond for bond in labelled.GetBonds() if bond.GetStereo()]
    for atom in atoms:
        atom.ClearProp("_CIPCode")  # Parsing leaves RDKit's approximate labels here.
    try:
        rdCIPLabeler.AssignCIPLabels(labelled, maxRecursiveIterations=_MAX_COMPARISONS)
    except RuntimeError as error:
        raise InvalidMolecule("too intricate for CIP labelling") from error
    return CipLabels(
        {atom.GetIdx(): atom.GetProp("_CIPCode") for atom in atoms if atom.HasProp("_CIPCode")},
        {
            frozenset((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())): bond.GetProp("_CIPCode")
            for bond in bonds
            if bond.HasProp("_CIPCode")
        },
    )


def impose_labels(molecule: Chem.Mol, wanted: CipLabels) -> None:
    """Set configurations so that the molecule has these labels."""
    for index in wanted.atoms:
        molecule.GetAtomWithIdx(index).SetChiralTag(Chem.ChiralType.CHI_TETRAHEDRAL_CW)
    for pair in wanted.bonds:
        _make_cis(molecule.GetBondBetweenAtoms(*pair))
    # One label can depend on another, so a round of corrections may upset labels that were right.
    for _ in range(_CORRECTION_ROUNDS):
        found = cip_labels(molecule)
        if found == wanted:
            return
        for pair, label in wanted.bonds.items():
            if found.bonds.get(pair) != label:
                _flip(molecule.GetBondBetweenAtoms(*pair))
        wrong = [index for index, label in wanted.atoms.items() if found.atoms.get(index) != label]
        for index in wrong:
            molecule.GetAtomWithIdx(index).InvertChirality()
    _search(molecule, wanted, wrong)


def _search(molecule: Chem.Mol, wanted: CipLabels, wrong: list[int]) -> None:
    """Try inverting sets of centres that define each other, as those of an inositol do."""
    rings = [ring for ring in molecule.GetRingInfo().AtomRings() if set(ring) & set(wrong)]
    near = set(wrong).union(*rings)
    suspects = [index for index, label in wanted.atoms.items() if index in near or label.islower()]
    subsets = chain.from_iterable(combinations(suspects, n) for n in range(len(suspects) + 1))
    for subset in islice(subsets, _MAX_TRIALS):
        for index in subset:
            molecule.GetAtomWithIdx(index).InvertChirality()
        if cip_labels(molecule) == wanted:
            return
        for index in subset:
            molecule.GetAtomWithIdx(index).InvertChirality()
    raise InvalidMolecule("no stereoisomer has the stated labels")


def _make_cis(bond: Chem.Bond) -> None:
    ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
    sides = [
        [other.GetIdx() for other in atom.GetNeighbors() if other.GetIdx() not in ends]
        for atom in (bond.GetBeginAtom(), bond.GetEndAtom())
    ]
    if not all(sides):
        raise InvalidMolecule("no stereoisomer has the stated labels")
    bond.SetStereoAtoms(sides[0][0], sides[1][0])
    bond.SetStereo(Chem.BondStereo.STEREOCIS)


def _flip(bond: Chem.Bond) -> None:
    cis, trans = Chem.BondStereo.STEREOCIS, Chem.BondStereo.STEREOTRANS
    bond.SetStereo(trans if bond.GetStereo() == cis else cis)
