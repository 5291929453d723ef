"""The structural facts that recognition asks about. Indices count non-hydrogen atoms from 0."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

from rdkit import Chem
from rdkit.Chem import rdCIPLabeler

from molglot.chem.parsing import parse
from molglot.chem.rewrites import heavy_atoms

HOPS = {"one_hop_neighbors": 1, "two_hop_neighbors": 2, "three_hop_neighbors": 3}
ATOM_PATTERNS = {
    "quaternary_carbons": "[#6;$([#6](~[#6])(~[#6])(~[#6])~[#6])]",
    "ring_junctions": "[R;!R1]",
    "halogen_atoms": "[F,Cl,Br,I]",
}
GROUP_PATTERNS = {
    "aldehyde": "[CX3H1](=O)[#6]",
    "ketone": "[#6][CX3](=O)[#6]",
    "ester": "[#6][CX3](=O)[OX2H0][#6]",
    "amide": "C(=O)-N",
    "carboxyl": "[C;$(C[#6])](=O)[OH]",
    "benzene": "c1ccccc1",
    "pyridine": "n1ccccc1",
    "furan": "o1cccc1",
    "thiophene": "s1cccc1",
}
#: The subtasks that answer with a class, and the number of target atoms of each.
CLASS_TARGETS = {"bond_connections": 2, "bond_stereo": 2, "chiral_stereo": 1}
SUBTASKS = (*HOPS, *ATOM_PATTERNS, *GROUP_PATTERNS, *CLASS_TARGETS)

_DISPUTABLE_CARBOXYL = "[$(C(=O)[O-]),$(C(=O)([OH])[!#6])]"
_BOND_CODES = {
    Chem.BondType.SINGLE: 1,
    Chem.BondType.DOUBLE: 2,
    Chem.BondType.TRIPLE: 3,
    Chem.BondType.AROMATIC: 12,
}
_CIP_CODES = {"E": 1, "Z": 2, "R": 1, "S": 2}
_ALL_MATCHES = 2**31 - 1
_MAX_CIP_STEPS = 1_250_000  # About a second; some cages would take hours.


@dataclass(frozen=True, slots=True)
class Label:
    """A count or a class. A count's atoms are one group a match, or one group if not matches."""

    value: int
    groups: tuple[tuple[int, ...], ...] = ()


def target_count(subtask: str) -> int:
    return 1 if subtask in HOPS else CLASS_TARGETS.get(subtask, 0)


class Structure:
    """One molecule, ready to be asked. A question with no indisputable answer gets None."""

    def __init__(self, smiles: str) -> None:
        self._molecule = parse(smiles)
        self._atoms = heavy_atoms(self._molecule)
        self._index = {atom: index for index, atom in enumerate(self._atoms)}

    def possible_targets(self, subtask: str) -> list[tuple[int, ...]]:
        """Every choice of target atoms that is worth asking about."""
        if subtask == "chiral_stereo":  # Any other atom is too plainly no stereocentre.
            return list(self._matches("[X4,$([#7,#15,#16;X3;D3])]"))
        if subtask == "bond_stereo":
            return list(self._matches("[!#1]=[!#1]"))
        if subtask == "bond_connections":  # Bonded pairs, and pairs written close enough to be.
            count = len(self._atoms)
            close = [(i, j) for i in range(count) for j in (i + 1, i + 2) if j < count]
            return sorted({*self._matches("[!#1]~[!#1]"), *close})
        return list(combinations(range(len(self._atoms)), target_count(subtask)))

    def label(self, subtask: str, targets: tuple[int, ...] = ()) -> Label | None:
        atoms = [self._atoms[target] for target in targets]
        if subtask in HOPS:
            distances = Chem.GetDistanceMatrix(self._molecule)[atoms[0]]
            return _counted(
                [i for atom, i in self._index.items() if distances[atom] == HOPS[subtask]]
            )
        if subtask in ATOM_PATTERNS:
            return _counted([index for (index,) in self._matches(ATOM_PATTERNS[subtask])])
        if subtask in GROUP_PATTERNS:
            if subtask == "carboxyl" and self._matches(_DISPUTABLE_CARBOXYL):
                return None
            matches = self._matches(GROUP_PATTERNS[subtask])
            return Label(len(matches), matches)
        code = self._class_code(subtask, atoms)
        return None if code is None else Label(code)

    def _class_code(self, subtask: str, atoms: list[int]) -> int | None:
        if subtask == "bond_connections":
            bond = self._molecule.GetBondBetweenAtoms(*atoms)
            return 0 if bond is None else _BOND_CODES.get(bond.GetBondType())
        if self._cip_labelled is None:
            return None
        if subtask == "bond_stereo":
            site = self._cip_labelled.GetBondBetweenAtoms(*atoms)
        else:
            site = self._cip_labelled.GetAtomWithIdx(atoms[0])
            if site.GetChiralTag() == Chem.ChiralType.CHI_UNSPECIFIED:
                return 0
        return (
            _CIP_CODES.get(site.GetProp("_CIPCode")) if site and site.HasProp("_CIPCode") else None
        )

    @cached_property
    def _cip_labelled(self) -> Chem.Mol | None:
        """RDKit's default labels only approximate the CIP rules, as at sulfoxides."""
        labelled = Chem.Mol(self._molecule)
        for atom in labelled.GetAtoms():
            atom.ClearProp("_CIPCode")
        try:
            rdCIPLabeler.AssignCIPLabels(labelled, maxRecursiveIterations=_MAX_CIP_STEPS)
        except RuntimeError:
            return None
        return labelled

    def _matches(self, smarts: str) -> tuple[tuple[int, ...], ...]:
        matches = self._molecule.GetSubstructMatches(_pattern(smarts), maxMatches=_ALL_MATCHES)
        return tuple(tuple(self._index[atom] for atom in match) for match in matches)


def _counted(indices: list[int]) -> Label:
    return Label(len(indices), (tuple(indices),) if indices else ())


@cache
def _pattern(smarts: str) -> Chem.Mol:
    return Chem.MolFromSmarts(smarts)
