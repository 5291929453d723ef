"""Every edit, by kind: its wording, how its site is named, and its steps."""

from dataclasses import dataclass

from molglot.synthesis.edits import substituents as groups
from molglot.synthesis.edits.sites import (
    ISOLATED_BENZENE,
    Locator,
    Pattern,
    RingBond,
    RingPosition,
    stereo_double_bonds,
    stereocentres,
)
from molglot.synthesis.edits.surgery import (
    Step,
    attach,
    become,
    cut,
    flip,
    invert,
    link,
    make_trans,
    remove,
    set_bond,
    set_charge,
    set_element,
)


@dataclass(frozen=True)
class Rule:
    """`sets_stereo`: the wording says what becomes of the stereo at the head of the site."""

    wording: str
    locator: Locator
    steps: tuple[Step, ...]
    sets_stereo: bool = False


def _literal(noun: str, smarts: str) -> Pattern:
    return Pattern(noun, smarts, smarts)


# Ureas, carbamates, lactams, pyridones, thioamides and sulfonamides can all be taken for amides.
_ACYL = "[$([#6,#15,#16]=[O,S])]"
_AMIDE_CARBON = "[$(C(=O)[#6])]"
# RDKit calls pyridones and coumarins aromatic, yet a reader sees double bonds in them.
_HIDDEN_ALKENE = "$(c=*)"

_AMIDE_NH = Pattern(
    "amide NH nitrogen",
    f"[NH+0;$(*({_AMIDE_CARBON})[#6;!$(*=*)])]",
    f"[#7;!H0,-;$(*~{_ACYL})]",
)
_SULFONAMIDE_NH = Pattern("sulfonamide nitrogen", "[N+0;!H0;$(*S(=O)=O)]", "[$([#7]S(=O)=O)]")
_HYDROXY = Pattern("hydroxy oxygen", "[OH;$(*[c,CX4])]", "[OH,O-&!$(*[#7+])]")
_CARBONYL = Pattern("carbonyl oxygen", "[$(O=[#6;!$(*[OD1&!$(*=*)])])]", "[$(O=[#6])]")
_ETHER = Pattern("ether oxygen", "[$([OD2]([#6;!$(*=O)])[#6;!$(*=O)])]", "[#8D2]")
_THIOETHER = Pattern("thioether sulfur", "[$([SX2]([#6;!$(*=O)])[#6;!$(*=O)])]", "[#16D2]")
_PHENYL = _literal("monosubstituted benzene ring", "[cD3]1[cH][cH][cH][cH][cH]1")
_CHAIN_METHYLENES = (
    _literal("CH2 group that lies in no ring", "[CH2;R0;D2;X4]"),
    Pattern("CH2 group next to a carbonyl carbon", "[CH2;R0;$(*C=O)]", "[CH2;$(*[#6]=O)]"),
    Pattern("benzylic CH2 group", f"[CH2;R0;$(*{ISOLATED_BENZENE})]", "[CH2;$(*a)]"),
)
_CAP = "and cap both atoms with hydrogen."


def _additions() -> list[Rule]:
    on_carbon: tuple[Locator, ...] = (
        *groups.benzene_positions(),
        RingPosition("[cH]"),
        RingPosition("[CH2;!$(*~[!#6])]"),
    )
    on_heteroatom: tuple[Locator, ...] = (_AMIDE_NH, _SULFONAMIDE_NH, _HYDROXY)
    return [
        Rule(
            f"Add {groups.a(group)} at {{}}, in place of a hydrogen.",
            locator,
            (attach(groups.structure(group)),),
        )
        for locators, added in (
            (on_carbon, groups.ALKYLS + groups.POLAR_GROUPS),
            (on_heteroatom, groups.ALKYLS),
        )
        for locator in locators
        for group in added
    ]


def _removals() -> list[Rule]:
    # Stripping an acyl or sulfonyl group would leave a formamide or a sulfinic acid.
    return [
        Rule(
            "Remove {}, leaving a hydrogen in its place.",
            groups.substituent(group, "[c,CX4,#7+0,O]"),
            (remove(slice(-1)),),
        )
        for group in groups.REMOVABLE
    ]


def _replacements() -> list[Rule]:
    rules = []
    for old in groups.REMOVABLE:
        # The group itself is one of the heteroatoms on its host, unless it starts with carbon.
        starts_with_carbon = groups.structure(old).GetAtomWithIdx(1).GetSymbol() == "C"
        for added, host in (
            (groups.ALKYLS, "[!#1]" if starts_with_carbon else "[#6;!$(*=*)]"),
            (
                groups.POLAR_GROUPS,
                groups.CARBON_ONLY_CARBON if starts_with_carbon else groups.PLAIN_CARBON,
            ),
        ):
            rules += [
                Rule(
                    f"Replace {{}} with {groups.a(new)}.",
                    groups.substituent(old, host),
                    (remove(slice(1, -1)), become(groups.structure(new))),
                )
                for new in added
                if new != old
            ]
    return rules


_ATOM_CHANGES = [
    Rule("Change {} to sulfur.", _CARBONYL, (set_element("S"),)),
    Rule("Change {} to sulfur.", _ETHER, (set_element("S"),)),
    Rule("Change {} to a CH2 group.", _ETHER, (set_element("C"),)),
    Rule("Change {} to oxygen.", _THIOETHER, (set_element("O"),)),
    Rule("Change {} to a CH2 group.", _THIOETHER, (set_element("C"),)),
    Rule(
        "Change {} to oxygen.",
        Pattern("C=S sulfur", "[$([SD1]=[#6])]", "[SD1]"),
        (set_element("O"),),
    ),
    Rule("Change {} to oxygen, making an ester.", _AMIDE_NH, (set_element("O"),)),
    Rule("Change the sulfur at {} to oxygen.", RingPosition("[#16X2]"), (set_element("O"),)),
    Rule("Change the oxygen at {} to sulfur.", RingPosition("[#8X2]"), (set_element("S"),)),
    Rule("Change the nitrogen at {} to CH.", RingPosition("[nX2+0]"), (set_element("C"),)),
    Rule("Change the CH at {} to nitrogen.", RingPosition("[cH;$(*(c)c)]"), (set_element("N"),)),
    Rule(
        "Change the CH2 at {} to oxygen.",
        RingPosition("[CH2;!$(*~[!#6]);!$(*~*~[!#6])]"),
        (set_element("O"),),
    ),
    *(
        Rule("Change the CH at {} to nitrogen.", position, (set_element("N"),))
        for position in groups.benzene_positions()
    ),
]

_BOND_CHANGES = [
    Rule(
        "Reduce {} to a single bond.",
        Pattern("non-aromatic C=C double bond", "C=C", f"[$([#6]=[#6]),{_HIDDEN_ALKENE}]"),
        (set_bond(1),),
        sets_stereo=True,
    ),
    Rule(
        "Reduce {} to a single bond.",
        Pattern(
            "non-aromatic C=N double bond",
            "[C;!$(*-[!#6])]=[N+0]",
            f"[$([#6]=[#7]),{_HIDDEN_ALKENE}]",
        ),
        (set_bond(1),),
        sets_stereo=True,
    ),
    Rule(
        "Reduce {} to a single bond.", _literal("carbon-carbon triple bond", "C#C"), (set_bond(1),)
    ),
    Rule(
        "Reduce {} to a primary amine (CH2NH2).",
        Pattern("nitrile", "C#[ND1]", "C#N"),
        (set_bond(1),),
    ),
    Rule(
        "Reduce {} to an alcohol.",
        Pattern("ketone", "[$(C([#6])[#6])]=O", "[$([#6]([#6])[#6])]=O"),
        (set_bond(1),),
    ),
    Rule(
        "Reduce {} to an alcohol.",
        Pattern("aldehyde", "[CH;$(*[#6])]=O", "[C;!H0]=O"),
        (set_bond(1),),
    ),
    Rule(
        "Oxidize {} to a carbonyl group (C=O).",
        Pattern("alcohol", "[OH][CX4;!H0;!$(*(O)[!#6])]", "[OH;!$(*C=O)]"),
        (set_bond(2),),
    ),
    Rule(
        "Turn {} into a trans (E) double bond.",
        Pattern(
            "CH2-CH2 bond that lies in no ring",
            "[CH2;$(*([#6])[#6])]-!@[CH2;$(*([#6])[#6])]",
            "[CH2]-!@[CH2]",
        ),
        (set_bond(2), make_trans),
        sets_stereo=True,
    ),
    Rule(
        "Hydrogenate {} to a cyclohexane ring.",
        _PHENYL,
        tuple(set_bond(1, i, (i + 1) % 6) for i in range(6)),
    ),
    Rule(
        "Aromatize {} to a benzene ring.",
        _literal("monosubstituted cyclohexane ring", "[CH;D3]1[CH2][CH2][CH2][CH2][CH2]1"),
        tuple(set_bond(2, i, i + 1) for i in (0, 2, 4)),
    ),
    Rule(
        "Make the bond between {} a double bond.",
        RingBond("[CH2;r5,r6,r7;R1;!$(*~[!#6])]@[CH2;R1;!$(*~[!#6])]"),
        (set_bond(2),),
    ),
]

_RING_CLOSURES = [
    Rule(
        "Close a cyclopropane ring by bonding the two methyl carbons of {} to each other.",
        Pattern("isopropyl group", "[CH]([CH3])[CH3]", "[$(C([CH3])[CH3])]"),
        (link("", 1, 2),),
    ),
    Rule(
        "Close a five-membered ring by bonding the two methyl carbons of {} to each other.",
        Pattern("N,N-diethyl group", "N([CH2][CH3])[CH2][CH3]", "[$(N([CH2][CH3])[CH2][CH3])]"),
        (link("", 2, 4),),
    ),
    Rule(
        "Close a four-membered ring by joining the two methyl carbons of {} through a CH2 group.",
        Pattern("N,N-dimethyl group", "[N;D3]([CH3])[CH3]", "[$(N([CH3])[CH3])]"),
        (link("C", 1, 2),),
    ),
    Rule(
        "Close a six-membered ring by bonding the methyl carbons of {} to each other.",
        _literal("pair of methoxy groups on adjacent aromatic carbons", "[CH3]OccO[CH3]"),
        (link("", 0, 5),),
    ),
    Rule(
        "Close a five-membered ring with a -CH2CH2- bridge from {} to a free ortho carbon "
        "of its N-aryl ring.",
        Pattern(
            "anilide NH nitrogen",
            f"[NH;R0;$(*{_AMIDE_CARBON})]-{ISOLATED_BENZENE}:[cH]",
            f"[N;!H0;$(*{_ACYL});$(*-a)]",
        ),
        (link("CC", 0, 2),),
    ),
    Rule(
        "Close a five-membered ring with a CH2 bridge from {} to a free ortho carbon "
        "of its benzoyl ring.",
        Pattern(
            "benzamide NH nitrogen", f"[NH;R0]-!@C(=O){ISOLATED_BENZENE}:[cH]", "[N;!H0;$(*C(=O)a)]"
        ),
        (link("C", 0, 4),),
    ),
    *(
        Rule(
            "Close a cyclopropane ring by replacing both hydrogens of {} with a -CH2CH2- bridge.",
            methylene,
            (link("CC", 0, 0),),
        )
        for methylene in _CHAIN_METHYLENES
    ),
    *(
        rule
        for chain, bridge in (
            ("CCC", "-CH2CH2CH2-"),
            ("CCCC", "-CH2CH2CH2CH2-"),
            ("OCO", "-OCH2O-"),
        )
        for rule in (
            Rule(
                f"Fuse a new ring across {{}} with the bridge {bridge}.",
                RingBond("[cH]:[cH]"),
                (link(chain),),
            ),
            Rule(
                f"Fuse a new ring onto {{}} with the bridge {bridge}, from meta to para.",
                _PHENYL,
                (link(chain, 2, 3),),
            ),
        )
    ),
]

_RING_OPENINGS = [
    Rule(
        f"Open a ring: break the bond between {{}}, {_CAP}",
        RingBond("[CX4]-@[CX4,NX3,NX4,O,SX2]"),
        (cut,),
    ),
    Rule(
        f"Open a ring: break {{}}, {_CAP}",
        Pattern(
            "O-CH2 bond of a methylenedioxy bridge", "[O;$(*c)]@[CH2;$(*(O)O)]", "O[CH2;$(*(O)O)]"
        ),
        (cut,),
    ),
    Rule(
        f"Open a ring: break {{}}, {_CAP}",
        _literal("CH2-CH2 bond that lies in a ring", "[CH2]-@[CH2]"),
        (cut,),
    ),
    Rule(
        f"Open a ring: break {{}}, {_CAP}",
        _literal("N-CH2 bond that lies in a ring", "[#7]-@[CH2]"),
        (cut,),
    ),
]

_INSERTIONS = [
    Rule("Insert a CH2 group into {}.", locator, (cut, link("C")))
    for locator in (
        Pattern("single bond that joins two aromatic rings", "c-!@c", "a-a"),
        Pattern(
            "bond from a carbonyl carbon to an aromatic ring", "[C;$(*=O)]-!@c", "[#6;$(*=O)]-a"
        ),
        Pattern(
            "bond from an amide nitrogen to an aromatic ring",
            f"[N;$(*{_AMIDE_CARBON})]-!@c",
            f"[#7;$(*~{_ACYL})]-a",
        ),
        Pattern("bond from an ether oxygen to an aromatic ring", "[OD2;!$(*C=O)]-!@c", "[OD2]-a"),
        Pattern(
            "bond from a sulfonyl sulfur to an aromatic ring", "[S;$(*(=O)=O)]-!@c", "[S;$(*=O)]-a"
        ),
        _literal("CH2-CH2 bond that lies in no ring", "[CH2]-!@[CH2]"),
    )
] + [
    Rule(
        "Enlarge a ring by inserting a CH2 group between {}.",
        RingBond("[CH2]-@[CH2]"),
        (cut, link("C")),
    )
]

_CHARGE_CHANGES = [
    Rule(
        "Deprotonate {}, making it neutral.",
        _literal("protonated nitrogen", "[#7+;!H0]"),
        (set_charge(0),),
    ),
    Rule(
        "Protonate {}, making it neutral.",
        Pattern("carboxylate group", "[O-;$(*C=O)]", "[O-;$(*[#6]=O)]"),
        (set_charge(0),),
    ),
    Rule(
        "Deprotonate {} to its carboxylate.",
        Pattern("carboxylic acid group", "[OH;$(*C(=O)[#6])]", "[OH;$(*[#6]=O)]"),
        (set_charge(-1),),
    ),
    Rule(
        "Protonate {}, giving it a positive charge.",
        Pattern("neutral amine nitrogen", "[NX3+0;!$(*~[!C,!X4])]", f"[NX3+0;!$(*~{_ACYL})]"),
        (set_charge(1),),
    ),
    Rule(
        "Protonate the nitrogen at {}, giving it a positive charge.",
        RingPosition("[nX2+0;r6]"),
        (set_charge(1),),
    ),
]

RULES = {
    "add_group": _additions(),
    "remove_group": _removals(),
    "replace_group": _replacements(),
    "change_atom": _ATOM_CHANGES,
    "change_bond": _BOND_CHANGES,
    "change_charge": _CHARGE_CHANGES,
    "insert_methylene": _INSERTIONS,
    "close_ring": _RING_CLOSURES,
    "open_ring": _RING_OPENINGS,
    "invert_centre": [Rule("Invert the configuration of {}.", stereocentres, (invert,), True)],
    "flip_double_bond": [
        Rule("Switch {} to its other geometric isomer.", stereo_double_bonds, (flip,), True)
    ],
}
