"""The steps that edits are made of, and their use at one site with all other stereo kept.

Steps address atoms by their position in the site. Hydrogens are filled in afterwards.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

from rdkit import Chem, rdBase

from molglot.chem.parsing import canonical, try_parse
from molglot.synthesis.edits.stereo import StereoElements, stereo_elements
from molglot.synthesis.edits.subject import Site, Subject

Step = Callable[[Chem.RWMol, Site], None]


def operate(
    subject: Subject, site: Site, steps: Sequence[Step], sets_stereo: bool
) -> Chem.Mol | None:
    """The product, or None if it is no molecule or a stereo element came, went or was rebonded.

    `sets_stereo` exempts the element at the head of the site, whose fate the words state.
    """
    if not subject.unusual_atoms.isdisjoint(site):
        return None
    draft = Chem.RWMol(subject.kekule)
    for index in site:
        draft.GetAtomWithIdx(index).SetNumExplicitHs(0)
        draft.GetAtomWithIdx(index).SetNoImplicit(False)
    draft.BeginBatchEdit()  # Holds back removals, so that the site's indices stay valid.
    for step in steps:
        step(draft, site)
    draft.CommitBatchEdit()
    with rdBase.BlockLogs():
        if Chem.SanitizeMol(draft, catchErrors=True) != Chem.SanitizeFlags.SANITIZE_NONE:
            return None
        Chem.SetDoubleBondNeighborDirections(draft)
        Chem.AssignStereochemistry(draft, cleanIt=True, force=True)
    elements = stereo_elements(draft)
    if not _keeps_stereo(subject, draft, elements, frozenset(site[:2] if sets_stereo else ())):
        return None
    product = try_parse(canonical(draft))
    # SMILES cannot leave a double bond unspecified between two specified ones.
    if product is None or (elements and sum(elements.values()) != _count_specified(product)):
        return None
    return product


def _count_specified(molecule: Chem.Mol) -> int:
    return sum(stereo_elements(molecule).values())


def _keeps_stereo(
    subject: Subject, draft: Chem.Mol, elements: StereoElements, exempt: frozenset[int]
) -> bool:
    def origin(atom: Chem.Atom) -> int:
        return atom.GetIntProp("origin") if atom.HasProp("origin") else -1

    kept = {}
    for indices, specified in elements.items():
        atoms = [draft.GetAtomWithIdx(index) for index in indices]
        key = frozenset(map(origin, atoms))
        if key == exempt:
            continue
        # A configuration is stored relative to the neighbours, so it lasts only while they do.
        if key not in subject.stereo or any(
            set(map(origin, atom.GetNeighbors())) != subject.neighbours(origin(atom))
            for atom in atoms
        ):
            return False
        kept[key] = specified
    return kept == {key: specified for key, specified in subject.stereo.items() if key != exempt}


def attach(group: Chem.Mol) -> Step:
    """Hang a group, whose atom 0 is a wildcard, from the first atom."""

    def step(draft: Chem.RWMol, site: Site) -> None:
        root = draft.AddAtom(Chem.Atom(0))
        draft.AddBond(site[0], root, Chem.BondType.SINGLE)
        _grow(draft, root, group)

    return step


def become(group: Chem.Mol) -> Step:
    """Turn the first atom into a group. Its bond to the rest stays, and with it any stereo."""
    return lambda draft, site: _grow(draft, site[0], group)


def _grow(draft: Chem.RWMol, root: int, group: Chem.Mol) -> None:
    placed = {1: root} | {i: draft.AddAtom(Chem.Atom(0)) for i in range(2, group.GetNumAtoms())}
    for source, index in placed.items():
        model, atom = group.GetAtomWithIdx(source), draft.GetAtomWithIdx(index)
        atom.SetAtomicNum(model.GetAtomicNum())
        atom.SetFormalCharge(model.GetFormalCharge())
    for bond in group.GetBonds():
        one, other = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        if one and other:
            draft.AddBond(placed[one], placed[other], bond.GetBondType())


def remove(positions: slice) -> Step:
    def step(draft: Chem.RWMol, site: Site) -> None:
        for index in site[positions]:
            draft.RemoveAtom(index)

    return step


def set_element(symbol: str) -> Step:
    number = Chem.Atom(symbol).GetAtomicNum()
    return lambda draft, site: draft.GetAtomWithIdx(site[0]).SetAtomicNum(number)


def set_charge(charge: int) -> Step:
    return lambda draft, site: draft.GetAtomWithIdx(site[0]).SetFormalCharge(charge)


def set_bond(order: int, one: int = 0, other: int = 1) -> Step:
    def step(draft: Chem.RWMol, site: Site) -> None:
        bond = draft.GetBondBetweenAtoms(site[one], site[other])
        bond.SetBondType(Chem.BondType.values[order])
        bond.SetStereo(Chem.BondStereo.STEREONONE)

    return step


def link(chain: str = "", one: int = 0, other: int = 1) -> Step:
    """Join two atoms through a chain of one-letter elements, or directly."""

    def step(draft: Chem.RWMol, site: Site) -> None:
        added = [draft.AddAtom(Chem.Atom(symbol)) for symbol in chain]
        for pair in pairwise((site[one], *added, site[other])):
            draft.AddBond(*pair, Chem.BondType.SINGLE)

    return step


def cut(draft: Chem.RWMol, site: Site) -> None:
    draft.RemoveBond(site[0], site[1])


def invert(draft: Chem.RWMol, site: Site) -> None:
    draft.GetAtomWithIdx(site[0]).InvertChirality()


def flip(draft: Chem.RWMol, site: Site) -> None:
    bond = draft.GetBondBetweenAtoms(site[0], site[1])
    cis, trans = Chem.BondStereo.STEREOCIS, Chem.BondStereo.STEREOTRANS
    bond.SetStereo(trans if bond.GetStereo() == cis else cis)


def make_trans(draft: Chem.RWMol, site: Site) -> None:
    """For a bond whose atoms each have one other neighbour."""
    bond = draft.GetBondBetweenAtoms(site[0], site[1])
    bond.SetStereoAtoms(
        *(
            other.GetIdx()
            for atom in (bond.GetBeginAtom(), bond.GetEndAtom())
            for other in atom.GetNeighbors()
            if other.GetIdx() not in site
        )
    )
    bond.SetStereo(Chem.BondStereo.STEREOTRANS)
