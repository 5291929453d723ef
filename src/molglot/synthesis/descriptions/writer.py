"""Putting a molecule's outline into English."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from rdkit import Chem

from molglot.chem.parsing import InvalidMolecule, canonical
from molglot.synthesis.descriptions import wording
from molglot.synthesis.descriptions.groups import SPECIES, Fragment
from molglot.synthesis.descriptions.outline import Branch, Outline, Part
from molglot.synthesis.descriptions.ring_walk import Step
from molglot.synthesis.descriptions.wording import (
    BOND_WORDS,
    capitalised,
    cardinal,
    listing,
    ordinal,
    plural,
    with_article,
)

_BOND_TYPES = {Chem.BondType.SINGLE, Chem.BondType.AROMATIC, *BOND_WORDS}
_SPECIES_NAMES = {species.smiles: species.names[0] for species in SPECIES}
_LONG_SENTENCE = 150


def write_description(molecule: Chem.Mol, rng: random.Random) -> str:
    if any(not atom.GetAtomicNum() or atom.GetAtomMapNum() for atom in molecule.GetAtoms()):
        raise InvalidMolecule("has a wildcard or mapped atom")
    if any(bond.GetBondType() not in _BOND_TYPES for bond in molecule.GetBonds()):
        raise InvalidMolecule("has a dative or quadruple bond")
    pieces = sorted(Chem.GetMolFrags(molecule, asMols=True), key=lambda p: -p.GetNumAtoms())
    names = [canonical(piece) for piece in pieces]
    sentences: list[str] = []
    for name, copies in Counter(names).items():
        if name in _SPECIES_NAMES:
            noun = _SPECIES_NAMES[name]
            amount = with_article(noun) if copies == 1 else f"{cardinal(copies)} {noun}s"
            sentences.append(f"The structure {'also ' * bool(sentences)}contains {amount}.")
            continue
        opening = rng.choice(wording.FURTHER_OPENINGS if sentences else wording.OPENINGS)
        sentences += _Narrator(Outline(pieces[names.index(name)], rng), rng).narrate(opening)
        if copies > 1:
            sentences.append(f"There are {cardinal(copies)} copies of this component.")
    return " ".join(sentences)


class _Narrator:
    """Describes one connected molecule, depth first, keeping track of what can be referred to."""

    def __init__(self, outline: Outline, rng: random.Random) -> None:
        self._outline = outline
        self._molecule = outline.molecule
        self._rng = rng
        self._by_position = rng.random() < 0.4
        self._synonym = rng.randrange(2)
        self._usual_hydrogens = _usual_hydrogens(outline.kekule)
        self._introduced: dict[str, list[Part]] = defaultdict(list)
        self._just_introduced: Part | None = None
        self._topic: Part | None = None
        self._sentences: list[str] = []

    def narrate(self, opening: str) -> list[str]:
        part = self._outline.start()
        self._sentences.append(f"{opening} {self._introduce(part)}.")
        self._just_introduced = part
        # A stack, since recursion would overflow on a long oligomer.
        stack = [self._tell(part, None)]
        while stack:
            if onward := next(stack[-1], None):
                stack.append(self._tell(*onward))
            else:
                stack.pop()
        return self._sentences

    def _tell(self, part: Part, arrival: Branch | None) -> Iterator[tuple[Part, Branch]]:
        """Write all about a part, pausing at each new part that it leads to."""
        if part.steps:
            self._sentences += [self._step(part, step) for step in part.steps]
            self._just_introduced = None
        branches = self._outline.branches(part, arrival)
        groups = [(b.atom, b.group) for b in branches if b.group and not b.linkers]
        links = sorted((b for b in branches if b.linkers or not b.group), key=self._outline.size)
        facts = [
            *self._multiple_bonds(part),
            *self._atom_states(part),
            *self._substituents(part, groups),
            *self._configurations(part),
        ]
        while len(facts) > 1 or (facts and not (links and len(part.locants) == 1)):
            count = 1 if len("".join(facts[:2])) > _LONG_SENTENCE else 2
            self._say(self._subject(part), facts[:count])
            self._topic, facts = part, facts[count:]
        for branch in links:
            if len(part.locants) > 1 and self._rng.random() < 0.5:
                subject, where = f"{self._sites(part, [branch.atom])} of {self._refer(part)}", ""
            else:
                subject, where = self._subject(part), self._at(part, [branch.atom])
            verb = self._rng.choice(wording.JOINS)
            if branch.group:
                onward, target = None, with_article(self._name(branch.group))
            else:
                onward = self._outline.enter(branch)
                target = self._entrance(onward, branch.entry) + self._introduce(onward)
            self._say(subject, [*facts, f"{verb}{where} {self._route(branch)}to {target}"])
            facts, self._just_introduced = [], onward
            if onward:
                yield onward, branch

    def _say(self, subject: str, predicates: Sequence[str]) -> None:
        joint = ", and " if any(" and " in predicate for predicate in predicates) else " and "
        self._sentences.append(f"{capitalised(subject)} {joint.join(predicates)}.")
        self._just_introduced = self._topic = None

    def _introduce(self, part: Part) -> str:
        namesakes = self._introduced[part.noun]
        namesakes.append(part)
        count = f"{ordinal(len(namesakes))} " if len(namesakes) > 1 else ""
        return with_article(count + part.noun)

    def _subject(self, part: Part) -> str:
        return "it" if part is self._topic else self._refer(part)

    def _refer(self, part: Part) -> str:
        if part is self._just_introduced and self._rng.random() < 0.8:
            return f"{self._rng.choice(('this', 'this', 'that'))} {part.kind}"
        namesakes = self._introduced[part.noun]
        count = f"{ordinal(namesakes.index(part) + 1)} " if len(namesakes) > 1 else ""
        return f"the {count}{part.noun}"

    def _name(self, fragment: Fragment) -> str:
        """One synonym throughout a description, so that two names never suggest two things."""
        return fragment.names[self._synonym % len(fragment.names)]

    def _label(self, part: Part, atom: int) -> str:
        return f"{self._molecule.GetAtomWithIdx(atom).GetSymbol()}{part.locants[atom]}"

    def _sites(self, part: Part, atoms: Sequence[int]) -> str:
        if self._by_position and part.kind != "chain" and not part.steps:
            word = "position" if len(atoms) == 1 else "positions"
            return f"{word} {listing([part.locants[atom] for atom in atoms])}"
        return listing([self._label(part, atom) for atom in atoms])

    def _at(self, part: Part, atoms: Sequence[int]) -> str:
        return f" at {self._sites(part, atoms)}" if len(part.locants) > 1 else ""

    def _entrance(self, part: Part, entry: int) -> str:
        if part.steps:
            return f"an atom, to be labelled {self._label(part, entry)}, of "
        return f"{self._sites(part, [entry])} of " if len(part.locants) > 1 else ""

    def _route(self, branch: Branch) -> str:
        if branch.linkers:
            linkers = [with_article(self._name(linker)) for linker in branch.linkers]
            return f"{self._rng.choice(wording.THROUGH)} {listing(linkers, ' and then ')} "
        if order := self._bond_word(branch.atom, branch.entry):
            return f"by a {order} bond{self._geometry(branch.atom, branch.entry)} "
        return self._rng.choice(("directly ", ""))

    def _bond_word(self, one: int, other: int) -> str | None:
        return BOND_WORDS.get(self._outline.kekule.GetBondBetweenAtoms(one, other).GetBondType())

    def _geometry(self, one: int, other: int) -> str:
        label = self._outline.labels.bonds.get(frozenset((one, other)))
        return f" ({label})" if label else ""

    def _step(self, part: Part, step: Step) -> str:
        start, end = (self._label(part, step.path[at]) for at in (0, -1))
        if step.kind == "first":
            atoms = self._run(part, step.path[:-1])
            if len(part.steps) == 1:
                return f"Its atoms are labelled in order {atoms}."
            return f"Its first ring is {self._ring(step)}, labelled in order {atoms}."
        new = step.path[1:-1]
        if step.kind == "bridge":
            closing = f", closing {self._ring(step)}" if step.size else ""
            if not new:
                return f"A bond runs from {start} to {end}{closing}."
            # A ring that is fused on two bonds at once, as in pyrene, is no bridge.
            noun = "bridge" if part.noun.startswith("bridged") else "path"
            return f"A {noun} runs from {start} to {end} by way of {self._run(part, new)}{closing}."
        joint = "spiro-joined at " + start if start == end else f"fused on the {start}-{end} bond"
        return (
            f"{capitalised(self._ring(step))} is {joint} and continues from {start} "
            f"through {self._run(part, new)}."
        )

    def _ring(self, step: Step) -> str:
        assert step.size is not None
        symbols = {self._molecule.GetAtomWithIdx(atom).GetSymbol() for atom in step.path}
        if step.aromatic and step.size == 6 and symbols == {"C"}:
            return "a benzene ring"
        return with_article(f"{'aromatic ' * step.aromatic}{cardinal(step.size)}-membered ring")

    def _run(self, part: Part, atoms: Sequence[int]) -> str:
        """Consecutively labelled atoms, with runs of one element shortened to "C3 to C6"."""
        phrases = []
        for _, run in groupby(atoms, lambda atom: self._molecule.GetAtomWithIdx(atom).GetSymbol()):
            labels = [self._label(part, atom) for atom in run]
            phrases += labels if len(labels) < 4 else [f"{labels[0]} to {labels[-1]}"]
        return listing(phrases)

    def _multiple_bonds(self, part: Part) -> Iterator[str]:
        order = list(part.locants)
        bonds = sorted(sorted(map(order.index, pair)) for pair in part.multiple_bonds)
        for word, sign in (("double", "="), ("triple", "-")):
            phrases = [
                self._label(part, a) + sign + self._label(part, b) + self._geometry(a, b)
                for a, b in ((order[i], order[j]) for i, j in bonds)
                if self._bond_word(a, b) == word
            ]
            if phrases:
                amount = f"a {word} bond" if len(phrases) == 1 else f"{word} bonds"
                yield f"{self._rng.choice(wording.CONTAINS)} {amount} at {listing(phrases)}"

    def _atom_states(self, part: Part) -> list[str]:
        """Charges, isotopes, and hydrogen counts that the valence does not imply."""
        states = defaultdict(list)
        for index in part.locants:
            atom = self._molecule.GetAtomWithIdx(index)
            charge, hydrogens = atom.GetFormalCharge(), atom.GetTotalNumHs()
            usual = hydrogens == self._usual_hydrogens[index]
            if charge == 1 and hydrogens and usual and atom.GetSymbol() == "N":
                states["is protonated (+1)"].append(index)
            elif charge:
                states[f"has a charge of {charge:+}"].append(index)
            if isotope := atom.GetIsotope():
                element = wording.ELEMENT_NAMES[atom.GetAtomicNum()]
                states[f"is labelled as {element}-{isotope}"].append(index)
            if not usual:
                amount = f"{'exactly ' * bool(hydrogens)}{cardinal(hydrogens)}"
                states[f"has {amount} hydrogen{'s' * (hydrogens != 1)}"].append(index)
        return [state + self._at(part, atoms) for state, atoms in states.items()]

    def _substituents(self, part: Part, groups: list[tuple[int, Fragment]]) -> Iterator[str]:
        sites = defaultdict(list)
        for (atom, group), count in Counter(groups).items():
            sites[self._name(group), count].append(atom)
        phrases = []
        for (name, count), atoms in sites.items():
            where = self._at(part, atoms)
            if count > 1:
                where = where.replace("at", "at each of") if len(atoms) > 1 else where
                phrases.append(f"{cardinal(count)} {plural(name)}{where}")
            else:
                phrases.append((with_article(name) if len(atoms) == 1 else plural(name)) + where)
        if phrases:
            crowded = any(" and " in phrase for phrase in phrases)
            verb = self._rng.choice(wording.BEARS)
            yield f"{verb} {listing(phrases, ', and ' if crowded else ' and ')}"

    def _configurations(self, part: Part) -> Iterator[str]:
        known = self._outline.labels.atoms
        centres = {atom: known[atom] for atom in part.locants if atom in known}
        if not centres:
            return
        if len(part.locants) > 1 and "".join(centres.values()).isupper() and self._synonym:
            phrases = [f"{self._label(part, atom)} ({label})" for atom, label in centres.items()]
            amount = "a stereocentre" if len(centres) == 1 else "stereocentres"
            yield f"has {amount} at {listing(phrases)}"
            return
        phrases = [
            f"the {'pseudoasymmetric ' * label.islower()}{label} configuration"
            + self._at(part, [atom for atom in centres if centres[atom] == label])
            for label in dict.fromkeys(centres.values())
        ]
        yield f"has {listing(phrases)}"


def _usual_hydrogens(kekule: Chem.Mol) -> list[int]:
    """The hydrogens that a reader would add to each atom, knowing only its bonds and charge."""
    counts = []
    for atom in Chem.Mol(kekule).GetAtoms():
        if atom.GetNoImplicit():
            atom.SetNoImplicit(False)
            atom.SetNumExplicitHs(0)
            atom.SetNumRadicalElectrons(0)
            atom.UpdatePropertyCache(strict=False)
        counts.append(atom.GetTotalNumHs())
    return counts
