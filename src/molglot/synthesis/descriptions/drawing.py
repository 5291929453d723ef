"""The molecule that the reader draws as it goes."""

from collections.abc import Iterable

from rdkit import Chem, rdBase

from molglot.chem.parsing import MAX_ATOMS, InvalidMolecule
from molglot.synthesis.descriptions.groups import Fragment
from molglot.synthesis.descriptions.ring_names import pair_up
from molglot.synthesis.descriptions.ring_walk import AROMATIC_PARTNERS
from molglot.synthesis.descriptions.stereo import CipLabels, impose_labels


class Drawing:
    """One connected molecule. Aromatic rings and stereo labels are settled when it is finished."""

    def __init__(self) -> None:
        self.labels = CipLabels()
        self._molecule = Chem.RWMol()
        self._aromatic: set[int] = set()
        self._ring_bonds: list[tuple[int, int]] = []

    def atom(self, index: int) -> Chem.Atom:
        return self._molecule.GetAtomWithIdx(index)

    def add_atom(self, atom: Chem.Atom) -> int:
        if self._molecule.GetNumAtoms() >= MAX_ATOMS:
            raise InvalidMolecule(f"larger than the limit of {MAX_ATOMS:,} atoms")
        return self._molecule.AddAtom(atom)

    def add_bond(self, one: int, other: int, order: Chem.BondType = Chem.BondType.SINGLE) -> None:
        if one == other or self._molecule.GetBondBetweenAtoms(one, other):
            raise InvalidMolecule("a bond is described twice")
        self._molecule.AddBond(one, other, order)

    def set_order(self, one: int, other: int, order: Chem.BondType) -> None:
        bond = self._molecule.GetBondBetweenAtoms(one, other)
        if bond is None:
            raise InvalidMolecule("a multiple bond joins atoms that are not neighbours")
        bond.SetBondType(order)

    def add_ring_bonds(self, bonds: Iterable[tuple[int, int]], aromatic: bool) -> None:
        for bond in bonds:
            self.add_bond(*bond)
            self._ring_bonds.append(bond)
            if aromatic:
                self._aromatic.update(bond)

    def attach(self, fragment: Fragment, atom: int) -> int:
        """Hang a group or linker on an atom, and return the atom from which a linker goes on."""
        template = fragment.molecule
        placed = {0: atom}
        for index in fragment.isotopes:
            placed[index] = self.add_atom(template.GetAtomWithIdx(index))
        for index in range(template.GetNumBonds()):
            bond = template.GetBondWithIdx(index)
            one, other = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
            if other in placed:
                self.add_bond(placed[one], placed[other], bond.GetBondType())
            else:
                atom = placed[one]
        return atom

    def finish(self) -> str:
        self._place_aromatic_double_bonds()
        molecule = self._molecule.GetMol()
        with rdBase.BlockLogs():
            if Chem.SanitizeMol(molecule, catchErrors=True):
                raise InvalidMolecule("the description breaks a valence rule")
        if self.labels.atoms or self.labels.bonds:
            impose_labels(molecule, self.labels)
            Chem.SetDoubleBondNeighborDirections(molecule)
        return Chem.MolToSmiles(molecule)

    def _place_aromatic_double_bonds(self) -> None:
        taken = {
            atom
            for bond in self._ring_bonds
            if self._molecule.GetBondBetweenAtoms(*bond).GetBondType() != Chem.BondType.SINGLE
            for atom in bond
        }
        free = sorted(self._aromatic - taken)
        sites = [atom for atom in free if self.atom(atom).GetSymbol() in AROMATIC_PARTNERS]
        for pair in pair_up(sites, self._ring_bonds):
            self.set_order(*pair, Chem.BondType.DOUBLE)
