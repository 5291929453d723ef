"""The molecule being edited, with what many rules need to know about it worked out once."""

from collections.abc import Iterable
from functools import cache, cached_property

from rdkit import Chem

from molglot.synthesis.edits.rings import Ring, nameable_rings
from molglot.synthesis.edits.stereo import StereoElements, stereo_elements, store_as_cis_trans

#: The atoms that an edit acts on, in the order that its steps expect.
Site = tuple[int, ...]

_ALL_MATCHES = 2**31 - 1


class Subject:
    def __init__(self, molecule: Chem.Mol) -> None:
        self.molecule = molecule

    def matches(self, smarts: str) -> tuple[Site, ...]:
        pattern = _pattern(smarts)
        return self.molecule.GetSubstructMatches(pattern, uniquify=False, maxMatches=_ALL_MATCHES)

    def atoms(self, smarts: str) -> set[int]:
        """The first atom of each match."""
        return {match[0] for match in self.matches(smarts)}

    def neighbours(self, atom: int) -> set[int]:
        return {other.GetIdx() for other in self.molecule.GetAtomWithIdx(atom).GetNeighbors()}

    def look_alike(self, sites: Iterable[Site]) -> bool:
        """Whether there are sites, all made of atoms that are equivalent but for stereo."""
        return len({tuple(sorted(self._classes[atom] for atom in site)) for site in sites}) == 1

    @cached_property
    def kekule(self) -> Chem.Mol:
        """The form that edits start from. Each atom's `origin` outlasts the removal of others."""
        kekule = Chem.Mol(self.molecule)
        Chem.Kekulize(kekule, clearAromaticFlags=True)
        store_as_cis_trans(kekule)
        for index in range(kekule.GetNumAtoms()):
            kekule.GetAtomWithIdx(index).SetIntProp("origin", index)
        return kekule

    @cached_property
    def rings(self) -> list[Ring]:
        return nameable_rings(self.molecule, self.kekule)

    @cached_property
    def stereo(self) -> StereoElements:
        return stereo_elements(self.molecule)

    @cached_property
    def stereo_atoms(self) -> set[int]:
        return {atom for atoms, specified in self.stereo.items() if specified for atom in atoms}

    @cached_property
    def unusual_atoms(self) -> set[int]:
        """Isotopes, radicals and the like, about which the words of an edit say nothing."""
        return self.atoms("[!0,$(*~[#1]),$(*->*),$(*<-*),#0]") | {
            atom.GetIdx() for atom in self.molecule.GetAtoms() if atom.GetNumRadicalElectrons()
        }

    @cached_property
    def _classes(self) -> list[int]:
        return list(Chem.CanonicalRankAtoms(self.molecule, breakTies=False, includeChirality=False))


@cache
def _pattern(smarts: str) -> Chem.Mol:
    return Chem.MolFromSmarts(smarts)
