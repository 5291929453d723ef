"""Words for a site, together with every site that they could mean.

Each way of naming has a narrow reading, where the edit makes sense, and a wide one, which holds all
that a reader might take the words for. Words are offered only where the two readings agree.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from molglot.chem.parsing import InvalidMolecule
from molglot.synthesis.descriptions.stereo import cip_labels
from molglot.synthesis.edits.subject import Site, Subject

ISOLATED_BENZENE = "[$([cR1]1[cR1][cR1][cR1][cR1][cR1]1)]"

# What a group can be said to be bonded to: the narrow reading, then the wide one.
_HOSTS = {
    "a benzene ring": (ISOLATED_BENZENE, "[$(c1ccccc1)]"),
    "a nitrogen atom": ("[#7]", "[#7]"),
    "an oxygen atom": ("[#8]", "[#8]"),
    "a sulfur atom": ("[#16]", "[#16]"),
    "a carbonyl carbon": ("C=O", "[#6]=O"),
}
_CENTRES = {
    "carbon stereocentre": "[#6]",
    "stereocentre that lies in a ring": "[R]",
    "stereocentre that lies in no ring": "[R0]",
    "stereocentre that bears a methyl group": "*[CH3]",
    "stereocentre that bears a hydroxy group": "*[OH]",
    "stereocentre bonded directly to nitrogen": "*[#7]",
    "stereocentre bonded directly to a carbonyl carbon": "*[#6]=O",
}


@dataclass(frozen=True)
class Mention:
    words: str
    sites: Sequence[Site]


Locator = Callable[[Subject], Iterable[Mention]]


def _mention(noun: str, sites: Sequence[Site], head: int = 1) -> Mention:
    """Says "one" if there are several, as "the chlorine atom" might be read as all of them.

    The noun names the first `head` atoms of a site.
    """
    count = min(len({site[:head] for site in sites}), len({frozenset(site) for site in sites}))
    return Mention(f"{'the' if count == 1 else 'one'} {noun}", sites)


@dataclass(frozen=True)
class Pattern:
    """Each match of `wide` must be the start of a match of `narrow`."""

    noun: str
    narrow: str
    wide: str

    def __call__(self, subject: Subject) -> Iterator[Mention]:
        if sites := subject.matches(self.narrow):
            readings = subject.matches(self.wide)
            head = len(readings[0])
            if set(readings) == {site[:head] for site in sites}:
                yield _mention(self.noun, sites, head)


@dataclass(frozen=True)
class Substituent:
    """`narrow` matches a host atom and then the group; `wide` starts at a group's first atom."""

    noun: str
    narrow: str
    wide: str

    def __call__(self, subject: Subject) -> Iterator[Mention]:
        # Steps act on a site's first atom, so the host goes last.
        sites = [(*match[1:], match[0]) for match in subject.matches(self.narrow)]
        if not sites:
            return
        readings = subject.atoms(self.wide)
        if readings == {site[0] for site in sites} and subject.look_alike(sites):
            yield _mention(self.noun, sites)
            return
        hosts = {name: (subject.atoms(a), subject.atoms(b)) for name, (a, b) in _HOSTS.items()}
        hosts |= {f"the {ring.name}": (ring.atoms, ring.atoms) for ring in subject.rings}
        for name, (narrow, wide) in hosts.items():
            meant = [site for site in sites if site[-1] in narrow]
            if meant and {site[0] for site in meant} == {
                atom for atom in readings if subject.neighbours(atom) & wide
            }:
                yield _mention(f"{self.noun} bonded directly to {name}", meant)


@dataclass(frozen=True)
class RingPosition:
    """An atom that matches `smarts`, named by its locant."""

    smarts: str

    def __call__(self, subject: Subject) -> Iterator[Mention]:
        allowed = subject.atoms(self.smarts)
        for ring in subject.rings if allowed else ():
            for position, locant in enumerate(ring.parent.elements):
                atoms = sorted({numbering[position] for numbering in ring.numberings})
                if allowed.issuperset(atoms):
                    words = f"position {locant} of the {ring.numbered_name}"
                    yield Mention(words, [(atom,) for atom in atoms])


@dataclass(frozen=True)
class RingBond:
    """A bond that matches `smarts`, named by its two locants."""

    smarts: str

    def __call__(self, subject: Subject) -> Iterator[Mention]:
        allowed = {frozenset(match) for match in subject.matches(self.smarts)}
        for ring in subject.rings if allowed else ():
            locants = list(ring.parent.elements)
            for bond in ring.parent.bonds:
                i, j = sorted(map(locants.index, bond))
                sites = sorted({(numbering[i], numbering[j]) for numbering in ring.numberings})
                if allowed.issuperset(map(frozenset, sites)):
                    words = f"positions {locants[i]} and {locants[j]} of the {ring.numbered_name}"
                    yield Mention(words, sites)


def stereocentres(subject: Subject) -> Iterator[Mention]:
    """An unspecified centre fits the words too, and so rules them out."""
    centres = {atom for atoms in subject.stereo if len(atoms) == 1 for atom in atoms}
    # Inverting one bridgehead or ring-fusion atom alone can give a molecule that cannot exist.
    invertible = centres & subject.stereo_atoms & subject.atoms("[#6,#7,#15,#16;X3,X4;x0,x2]")
    if not invertible:
        return
    readings = {"stereocentre": centres}
    if len(centres) > 1:
        readings = {noun: centres & subject.atoms(smarts) for noun, smarts in _CENTRES.items()}
        readings |= {f"stereocentre in the {r.name}": centres & r.atoms for r in subject.rings}
        readings |= _by_cip_label(subject, centres)
    for noun, atoms in readings.items():
        if atoms and atoms <= invertible:
            yield _mention(noun, [(atom,) for atom in sorted(atoms)])


def _by_cip_label(subject: Subject, centres: set[int]) -> dict[str, set[int]]:
    try:
        labels = cip_labels(subject.molecule).atoms
    except InvalidMolecule:
        return {}
    return {
        f"({label}) stereocentre": {at for at in centres if labels.get(at, label).upper() == label}
        for label in "RS"
        if label in labels.values()
    }


def stereo_double_bonds(subject: Subject) -> Iterator[Mention]:
    for noun, smarts in (("C=C", "[#6]=[#6]"), ("C=N", "[#6]=[#7]"), ("N=N", "[#7]=[#7]")):
        sites = [site for site in subject.matches(smarts) if frozenset(site) in subject.stereo]
        if sites and all(subject.stereo[frozenset(site)] for site in sites):
            yield _mention(f"stereogenic {noun} double bond", sites)
