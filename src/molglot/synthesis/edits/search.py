"""Trying rules in a seeded order, and keeping the edits that have exactly one result."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from molglot.chem.parsing import InvalidMolecule, canonical, parse, same_molecule, tidy
from molglot.synthesis.edits.rules import RULES, Rule
from molglot.synthesis.edits.sites import Locator, Mention
from molglot.synthesis.edits.subject import Subject
from molglot.synthesis.edits.surgery import operate

# Kinds that fit few molecules tend to be tried first, which evens out the mixture. Others weigh 1.
_WEIGHTS = {
    "change_bond": 2.5,
    "change_charge": 2.5,
    "flip_double_bond": 10.0,
    "invert_centre": 1.8,
    "open_ring": 2.5,
}
# Each site costs a product, and a ring of 900 CH2 groups would take minutes.
_MAX_SITES = 48
_KEEP_STEREO = " Keep the spatial arrangement at every stereocentre and double bond."


@dataclass(frozen=True, slots=True)
class Edit:
    kind: str
    instruction: str
    edited_smiles: str


def make_edit(smiles: str, seed: int = 0) -> Edit:
    """One edit, or `InvalidMolecule`. The result depends on the string and the seed alone."""
    for edit in possible_edits(smiles, seed):
        return edit
    raise InvalidMolecule("no edit has exactly one result")


def possible_edits(smiles: str, seed: int = 0) -> Iterator[Edit]:
    """Every edit of a molecule. The seed sets only their order."""
    subject = Subject(parse(smiles))
    generator = random.Random(f"{seed}:edit:{tidy(smiles)}")

    @cache
    def mentions(locator: Locator) -> list[Mention]:
        # Sites that no symmetry relates can be refused without building their products.
        return [
            found
            for found in locator(subject)
            if len(found.sites) <= _MAX_SITES and subject.look_alike(found.sites)
        ]

    for kind in sorted(RULES, key=lambda kind: generator.expovariate(_WEIGHTS.get(kind, 1.0))):
        for rule in generator.sample(RULES[kind], len(RULES[kind])):
            found = mentions(rule.locator)
            for mention in generator.sample(found, len(found)):
                if product := _only_product(subject, rule, mention):
                    yield Edit(kind, _instruction(subject, rule, mention), product)


def _only_product(subject: Subject, rule: Rule, mention: Mention) -> str | None:
    first, *others = mention.sites
    product = operate(subject, first, rule.steps, rule.sets_stereo)
    if product is None or same_molecule(product, subject.molecule):
        return None
    for site in others:
        other = operate(subject, site, rule.steps, rule.sets_stereo)
        if other is None or not same_molecule(product, other):
            return None
    return canonical(product)


def _instruction(subject: Subject, rule: Rule, mention: Mention) -> str:
    # Next to a stereocentre, "replace" alone could be read as a substitution with inversion.
    at_stereo = not rule.sets_stereo and not subject.stereo_atoms.isdisjoint(mention.sites[0])
    return rule.wording.format(mention.words) + _KEEP_STEREO * at_stereo
