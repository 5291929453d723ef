"""The groups that edits add, remove and replace, and the positions that can take one."""

from rdkit import Chem

from molglot.synthesis.descriptions.groups import GROUPS
from molglot.synthesis.edits.sites import Pattern, Substituent

_FRAGMENTS = {fragment.smiles: fragment for fragment in GROUPS}

ALKYLS = ("*C", "*CC", "*C(C)C", "*C1CC1")
#: These go only on carbon with no other heteroatom, which avoids N-halides and hemiaminals.
POLAR_GROUPS = ("*F", "*Cl", "*Br", "*O", "*OC", "*N", "*C#N", "*C(F)(F)F")

PLAIN_CARBON = "[c,$([CX4;!$(*(~[!#6])~[!#6])])]"
CARBON_ONLY_CARBON = "[c,$([CX4;!$(*~[!#6])])]"

# Each group from its first atom on, then the first atoms of all that might be called by its name.
_READINGS = {
    "*F": ("F", "[#9]"),
    "*Cl": ("[ClD1]", "[#17]"),
    "*Br": ("[BrD1]", "[#35]"),
    "*I": ("[ID1]", "[#53]"),
    "*C": ("[CH3]", "[CH3]"),
    "*CC": ("[CH2][CH3]", "[CX4;R0;!H3;!H0][CH3,CH2&R0]"),
    "*C(C)C": ("[CH]([CH3])[CH3]", "C([CH3])[CH3]"),
    "*C(C)(C)C": ("C([CH3])([CH3])[CH3]", "C([CH3])([CH3])[CH3]"),
    "*C1CC1": ("[CH]1[CH2][CH2]1", "[C;!D2]1CC1"),
    "*c1ccccc1": ("c1[cH][cH][cH][cH][cH]1", "[cD3]1ccccc1"),
    "*C(F)(F)F": ("C(F)(F)F", "C(F)(F)F"),
    "*C#N": ("C#[ND1]", "C#N"),
    "*C(C)=O": ("C(=O)[CH3]", "C(=O)[CH3]"),
    "*C(N)=O": ("C(=O)[NH2]", "C(=O)N"),
    "*O": ("[OH]", "[OH,O-&!$(*[#7+])]"),
    "*OC": ("O[CH3]", "O[CH3]"),
    "*OCC": ("O[CH2][CH3]", "O[CH2][CH3,CH2&R0]"),
    "*N": ("[NH2+0]", "[N;H2,H3,X4,X3&!$(*=*)&!$(*[C,S]=[O,S])]"),
    "*[N+](=O)[O-]": ("[N+](=O)[O-]", "N(~[OD1])~[OD1]"),
    "*SC": ("[SD2][CH3]", "S[CH3]"),
    "*S(C)(=O)=O": ("S(=O)(=O)[CH3]", "S(=O)(=O)[CH3]"),
    "*S(N)(=O)=O": ("S(=O)(=O)[NH2]", "S(=O)(=O)N"),
}
REMOVABLE = tuple(_READINGS)

_LANDMARKS = ("*F", "*Cl", "*Br", "*C", "*OC", "*O", "*C(F)(F)F", "*C#N", "*[N+](=O)[O-]")
# From a free position to the ring atom that bears the landmark, and on around the ring.
_RELATIONS = {
    "ortho": "{free}1{ring}({landmark}){ring}{ring}{ring}{ring}1",
    "meta": "{free}1{ring}{ring}({landmark}){ring}{ring}{ring}1",
    "para": "{free}1{ring}{ring}{ring}({landmark}){ring}{ring}1",
}


def name(group: str) -> str:
    names = _FRAGMENTS[group].names
    return next((name for name in names if name.endswith(" atom")), names[0])


def a(group: str) -> str:
    """The group's name with its indefinite article."""
    return f"{'an' if name(group)[0] in 'aeiou' else 'a'} {name(group)}"


def structure(group: str) -> Chem.Mol:
    return _FRAGMENTS[group].molecule


def substituent(group: str, host: str) -> Substituent:
    narrow, wide = _READINGS[group]
    return Substituent(name(group), f"{host}-{narrow}", wide)


def benzene_positions() -> list[Pattern]:
    """Free positions, named from a substituent. Fused and nitrogen rings count as rivals."""
    landmarks = {a(group): f"-[$({_READINGS[group][0]})]" for group in _LANDMARKS}
    positions = []
    for relation, path in _RELATIONS.items():
        for landmark, smarts in landmarks.items():
            narrow = path.format(free="[cH]", ring="[cR1]", landmark=smarts)
            wide = path.format(free="[cH]", ring="a", landmark=smarts)
            noun = f"free benzene position {relation} to {landmark}"
            positions.append(Pattern(noun, f"[$({narrow})]", f"[$({wide})]"))
        phenyl = path.replace("{ring}({landmark})", "[cD3]").format(free="[cH]", ring="[cH]")
        noun = f"{relation} position of a monosubstituted benzene ring"
        positions.append(Pattern(noun, f"[$({phenyl})]", f"[$({phenyl})]"))
    return positions
