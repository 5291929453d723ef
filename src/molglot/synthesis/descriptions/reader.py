"""Rebuilding a molecule from the text of its description, and from nothing else."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from rdkit import Chem

from molglot.chem.parsing import MAX_ATOMS, InvalidMolecule, canonical, parse
from molglot.synthesis.descriptions import wording
from molglot.synthesis.descriptions.drawing import Drawing
from molglot.synthesis.descriptions.groups import GROUPS, LINKERS, SPECIES
from molglot.synthesis.descriptions.outline import ATOM_NOUNS
from molglot.synthesis.descriptions.ring_names import read_ring_name
from molglot.synthesis.descriptions.ring_walk import CYCLIC
from molglot.synthesis.descriptions.wording import CARDINAL, ORDINAL, one_of, read_cardinal

Meaning = TypeVar("Meaning")

_GROUPS = {
    form: group for group in GROUPS for name in group.names for form in (name, wording.plural(name))
}
_LINKERS = {name: linker for linker in LINKERS for name in linker.names}
_SPECIES = {species.names[0] + ending: species for species in SPECIES for ending in ("", "s")}
_ATOMIC_NUMBERS = {name: number for number, name in wording.ELEMENT_NAMES.items()}
_SYMBOLS = {Chem.Atom(number).GetSymbol(): number for number in wording.ELEMENT_NAMES}
_BOND_TYPES = {word: order for order, word in wording.BOND_WORDS.items()}

_SITE = r"(?:[A-Z][a-z]?)?\d+[ab]?"
_SITES = rf"{_SITE}(?:(?:, | and ){_SITE})*"
_AT = rf"(?: at (?:each of )?(?P<sites>{_SITES}))?"
_RUN = rf"(?P<run>{_SITE}(?:(?:, | and | to ){_SITE})*)"
_RING = rf"an? (?P<ring>benzene|(?:aromatic )?{CARDINAL}-membered) ring"
_VERB = one_of(("is", *wording.BEARS, *wording.CONTAINS))

_OPENING = re.compile(rf"{one_of(wording.OPENINGS + wording.FURTHER_OPENINGS)} (.+)")
_NAMED_SPECIES = re.compile(rf"The structure (?:also )?contains (?:an?|({CARDINAL})) (.+)")
_COPIES = re.compile(rf"There are ({CARDINAL}) copies of this component")
_FIRST_RING = re.compile(rf"Its (?:atoms are|first ring is {_RING},) labelled in order {_RUN}")
_FURTHER_RING = re.compile(
    rf"A{_RING[1:]} is (?:spiro-joined at (?P<spiro>{_SITE})|fused on the (?P<one>{_SITE})-"
    rf"(?P<end>{_SITE}) bond) and continues from (?P<start>(?P=spiro)|(?P=one)) through {_RUN}"
)
_BRIDGE = re.compile(
    rf"A (?:bond|bridge|path) runs from (?P<start>{_SITE}) to (?P<end>{_SITE})"
    rf"(?: by way of {_RUN})?(?:, closing {_RING})?"
)
_STATEMENT = re.compile(rf"(?:(?P<site>{_SITE}) of )?(?P<subject>.+?) (?P<predicates>{_VERB} .+)")
_NEXT_PREDICATE = re.compile(rf",? and (?={_VERB} )")
_NEXT_ITEM = re.compile(rf"(?:, and |, (?!and )| and )(?!{_SITE}(?:$|,? ))")

_LINK = re.compile(
    rf"{one_of(wording.JOINS)}{_AT} (?:directly |{one_of(wording.THROUGH)} (?P<linkers>.+?) |"
    r"by a (?P<order>double|triple) bond (?:\((?P<geometry>[EZez])\) )?)?"
    rf"to (?:(?P<entry>{_SITE}) of |an atom, to be labelled (?P<label>{_SITE}), of )?(?P<target>.+)"
)
_SUBSTITUENTS = re.compile(rf"{one_of(wording.BEARS)} (.+)")
_SUBSTITUENT = re.compile(rf"(?:an? |(?P<count>{CARDINAL}) )?(?P<name>.+?){_AT}")
_MULTIPLE_BONDS = re.compile(rf"{one_of(wording.CONTAINS)} (?:a )?(double|triple) bonds? at (.+)")
_MULTIPLE_BOND = re.compile(rf"({_SITE})[=-]({_SITE})(?: \(([EZez])\))?")
_STEREOCENTRES = re.compile(r"has (?:a stereocentre|stereocentres) at (.+)")
_STEREOCENTRE = re.compile(rf"({_SITE}) \(([RS])\)")
_CONFIGURATION = re.compile(rf"the (?:pseudoasymmetric )?(?P<label>[RSrs]) configuration{_AT}")
_ATOM_STATE = re.compile(
    r"(?:is protonated \((?P<proton>\+1)\)|has a charge of (?P<charge>[+-]\d\d?)|"
    r"is labelled as (?P<element>[a-z]+)-(?P<isotope>\d{1,3})|"
    rf"has (?:exactly )?(?P<hydrogens>{CARDINAL})(?<!\d\d) hydrogens?){_AT}"
)

_NEW_PART = re.compile(rf"an? (?:{ORDINAL} )?(.+)")
_KNOWN_PART = re.compile(rf"[Tt]he (?:({ORDINAL}) )?(.+)")
_CHAIN = re.compile(rf"({CARDINAL})-carbon chain")
_WALKED = re.compile(
    rf"{CARDINAL}-membered ring|(?:fused |bridged |spiro )?{one_of(CYCLIC)} ring system"
)
_NAMED_RING = re.compile(r"(\S+) ring(?: system)?")
_ELEMENT = re.compile(r"(\w+) (?:atom|centre)")


def read_description(text: str) -> str:
    """The canonical SMILES of a description. Raises `InvalidMolecule` at what it cannot follow."""
    # Labels and bare locants name the same atoms, so the word "position" adds nothing.
    plain = re.sub(r"\b[Pp]ositions? ", "", " ".join(text.split()))
    components: list[tuple[_Component | str, int]] = []
    for sentence in plain.removesuffix(".").split(". "):
        current = components[-1][0] if components else None
        if match := _OPENING.fullmatch(sentence):
            components.append((_Component(match[1]), 1))
        elif match := _NAMED_SPECIES.fullmatch(sentence):
            components.append((_look_up(_SPECIES, match[2]).smiles, _count(match[1])))
        elif not isinstance(current, _Component):
            raise _unreadable(sentence)
        elif match := _COPIES.fullmatch(sentence):
            components[-1] = current, _count(match[1])
        else:
            current.read(sentence)
    pieces = [
        piece
        for component, copies in components
        for piece in [component if isinstance(component, str) else component.finish()] * copies
    ]
    return canonical(parse(".".join(pieces)))


@dataclass
class _Part:
    noun: str
    atoms: dict[str, int] = field(default_factory=dict)


class _Component:
    """Follows the sentences about one connected molecule."""

    def __init__(self, first_part: str) -> None:
        self._drawing = Drawing()
        self._parts: dict[str, list[_Part]] = defaultdict(list)
        self._introduce(first_part)

    def finish(self) -> str:
        if not all(part.atoms for parts in self._parts.values() for part in parts):
            raise InvalidMolecule("a ring system is announced but not described")
        return self._drawing.finish()

    def read(self, sentence: str) -> None:
        if match := _FIRST_RING.fullmatch(sentence):
            ring = self._run(match["run"])
            self._add_path([*ring, ring[0]], match["ring"], size=len(ring))
        elif match := _FURTHER_RING.fullmatch(sentence) or _BRIDGE.fullmatch(sentence):
            start = self._atom(self._latest, match["start"])
            end = self._atom(self._latest, match["end"] or match["start"])
            path = [start, *self._run(match["run"] or ""), end]
            self._add_path(path, match["ring"], None if match.re is _BRIDGE else len(set(path)))
        else:
            match = _expect(_STATEMENT, sentence)
            part = self._recall(match["subject"])
            for predicate in _NEXT_PREDICATE.split(match["predicates"]):
                self._apply(predicate, part, match["site"] or "")

    def _apply(self, predicate: str, part: _Part, subject_site: str) -> None:
        def atoms(match: re.Match[str]) -> list[int]:
            sites = re.findall(_SITE, match["sites"] or "") or [subject_site]
            return [self._atom(part, site) for site in sites]

        if match := _LINK.fullmatch(predicate):
            if len(starts := atoms(match)) > 1:
                raise _unreadable(predicate)
            self._link(starts[0], match)
        elif match := _SUBSTITUENTS.fullmatch(predicate):
            for item in _NEXT_ITEM.split(match[1]):
                found = _expect(_SUBSTITUENT, item)
                for atom in atoms(found) * _count(found["count"]):
                    self._drawing.attach(_look_up(_GROUPS, found["name"]), atom)
        elif match := _MULTIPLE_BONDS.fullmatch(predicate):
            for item in re.split(", | and ", match[2]):
                one, other, geometry = _expect(_MULTIPLE_BOND, item).groups()
                self._set_bond(self._atom(part, one), self._atom(part, other), match[1], geometry)
        elif match := _STEREOCENTRES.fullmatch(predicate):
            for item in re.split(", | and ", match[1]):
                site, label = _expect(_STEREOCENTRE, item).groups()
                self._drawing.labels.atoms[self._atom(part, site)] = label
        elif match := _ATOM_STATE.fullmatch(predicate):
            for atom in atoms(match):
                _set_state(self._drawing.atom(atom), match)
        else:
            for item in _NEXT_ITEM.split(predicate.removeprefix("has ")):
                found = _expect(_CONFIGURATION, item)
                self._drawing.labels.atoms.update(dict.fromkeys(atoms(found), found["label"]))

    def _link(self, atom: int, link: re.Match[str]) -> None:
        for phrase in re.split(", | and then ", link["linkers"]) if link["linkers"] else ():
            atom = self._drawing.attach(_look_up(_LINKERS, _expect(_NEW_PART, phrase)[1]), atom)
        group = _GROUPS.get(_expect(_NEW_PART, link["target"])[1])
        if group and not (link["order"] or link["entry"] or link["label"]):
            self._drawing.attach(group, atom)
            return
        part = self._introduce(link["target"])
        entry = self._run(link["label"])[0] if link["label"] else self._atom(part, link["entry"])
        self._drawing.add_bond(atom, entry)
        if link["order"]:
            self._set_bond(atom, entry, link["order"], link["geometry"])

    def _set_bond(self, one: int, other: int, order: str, geometry: str | None) -> None:
        self._drawing.set_order(one, other, _BOND_TYPES[order])
        if geometry:
            self._drawing.labels.bonds[frozenset((one, other))] = geometry

    def _introduce(self, phrase: str) -> _Part:
        part = self._latest = _Part(_expect(_NEW_PART, phrase)[1])
        self._parts[part.noun].append(part)
        if match := _CHAIN.fullmatch(part.noun):
            for number in range(1, _count(match[1]) + 1):
                part.atoms[str(number)] = self._drawing.add_atom(Chem.Atom(6))
            for pair in pairwise(part.atoms.values()):
                self._drawing.add_bond(*pair)
        elif _WALKED.fullmatch(part.noun):
            pass  # The sentences that follow label its atoms.
        elif match := _NAMED_RING.fullmatch(part.noun):
            ring, double_bonds = read_ring_name(match[1])
            for locant, symbol in ring.elements.items():
                part.atoms[locant] = self._drawing.add_atom(Chem.Atom(symbol))
            for one, other in ring.bonds:
                self._drawing.add_bond(part.atoms[one], part.atoms[other])
            for one, other in double_bonds:
                self._set_bond(part.atoms[one], part.atoms[other], "double", None)
        else:
            known = part.noun in ATOM_NOUNS
            element = part.noun.split()[-1] if known else _expect(_ELEMENT, part.noun)[1]
            part.atoms[""] = self._drawing.add_atom(Chem.Atom(_look_up(_ATOMIC_NUMBERS, element)))
        return part

    def _recall(self, phrase: str) -> _Part:
        word, _, kind = phrase.partition(" ")
        if phrase == "It" or (word.lower() in ("this", "that") and kind in self._latest.noun):
            return self._latest
        which, noun = _expect(_KNOWN_PART, phrase).groups()
        namesakes = self._parts[noun]
        number = wording.read_ordinal(which) if which else 1
        if not 1 <= number <= len(namesakes) or (not which and len(namesakes) > 1):
            raise _unreadable(phrase)
        return namesakes[number - 1]

    def _atom(self, part: _Part, site: str | None) -> int:
        symbol, locant = _split_label(site or "")
        index = part.atoms.get(locant)
        if index is None or symbol not in ("", self._drawing.atom(index).GetSymbol()):
            raise InvalidMolecule(f"the {part.noun} has no atom {site or 'without a number'}")
        return index

    def _run(self, text: str) -> list[int]:
        """Draw the atoms that a walk labels, such as "O7 and C8 to C11"."""
        atoms = []
        for first, last in re.findall(rf"({_SITE})(?: to ({_SITE}))?", text):
            symbol = _split_label(first)[0]
            low, high = (int(re.sub(r"\D", "", label)) for label in (first, last or first))
            if high < low or not _WALKED.fullmatch(self._latest.noun):
                raise _unreadable(text)
            for locant in map(str, range(low, high + 1)):
                if locant not in self._latest.atoms:
                    atom = Chem.Atom(_look_up(_SYMBOLS, symbol))
                    self._latest.atoms[locant] = self._drawing.add_atom(atom)
                atoms.append(self._atom(self._latest, symbol + locant))
        return atoms

    def _add_path(self, path: list[int], ring: str | None, size: int | None) -> None:
        """`size` is that of the ring drawn, where the path holds all of its atoms."""
        ring = "aromatic six-membered" if ring == "benzene" else ring or self._latest.noun
        if size and f"{wording.cardinal(size)}-membered" not in ring.split():
            raise InvalidMolecule("a ring's size and its labels disagree")
        self._drawing.add_ring_bonds(pairwise(path), aromatic=ring.startswith("aromatic"))


def _set_state(atom: Chem.Atom, state: re.Match[str]) -> None:
    if state["isotope"]:
        if _look_up(_ATOMIC_NUMBERS, state["element"]) != atom.GetAtomicNum():
            raise _unreadable(state[0])
        atom.SetIsotope(int(state["isotope"]))
    elif state["hydrogens"]:
        atom.SetNoImplicit(True)
        atom.SetNumExplicitHs(read_cardinal(state["hydrogens"]))
    else:
        atom.SetFormalCharge(int(state["proton"] or state["charge"]))


def _split_label(label: str) -> tuple[str, str]:
    locant = re.sub(r"^\D+", "", label)
    return label.removesuffix(locant), locant


def _count(word: str | None) -> int:
    count = read_cardinal(word) if word else 1
    if count > MAX_ATOMS:
        raise InvalidMolecule(f"larger than the limit of {MAX_ATOMS:,} atoms")
    return count


def _look_up(table: dict[str, Meaning], name: str) -> Meaning:
    if name not in table:
        raise _unreadable(name)
    return table[name]


def _expect(pattern: re.Pattern[str], text: str) -> re.Match[str]:
    match = pattern.fullmatch(text)
    if match is None:
        raise _unreadable(text)
    return match


def _unreadable(text: str) -> InvalidMolecule:
    return InvalidMolecule(f"cannot follow {text!r}")
