"""Finding a molecule's stereo elements, and holding them in a form that survives an edit."""

from rdkit import Chem

#: Whether each is specified, by a centre's atom or a double bond's two.
StereoElements = dict[frozenset[int], bool]

_CIS_TRANS = {
    Chem.BondStereo.STEREOE: Chem.BondStereo.STEREOTRANS,
    Chem.BondStereo.STEREOZ: Chem.BondStereo.STEREOCIS,
}
_DIRECTIONAL = Chem.MolFromSmarts("*=*-,:*")


def stereo_elements(molecule: Chem.Mol) -> StereoElements:
    elements = {}
    for found in Chem.FindPotentialStereo(Chem.Mol(molecule)):
        atoms = [found.centeredOn]
        if found.type.name.startswith("Bond"):
            bond = molecule.GetBondWithIdx(found.centeredOn)
            atoms = [bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()]
        elements[frozenset(atoms)] = found.specified == Chem.StereoSpecified.Specified
    return elements


def store_as_cis_trans(molecule: Chem.Mol) -> None:
    """E and Z depend on priorities, which an edit can change; cis and trans name fixed atoms."""
    for one, other, beyond in molecule.GetSubstructMatches(
        _DIRECTIONAL, uniquify=False, maxMatches=10**6
    ):
        double = molecule.GetBondBetweenAtoms(one, other)
        double.SetStereo(_CIS_TRANS.get(double.GetStereo(), double.GetStereo()))
        molecule.GetBondBetweenAtoms(other, beyond).SetBondDir(Chem.BondDir.NONE)
