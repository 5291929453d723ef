"""The scoring that editing and generation share: one tagged molecule, right or wrong by cause."""

from rdkit import Chem

from molglot.chem.notation import to_smiles
from molglot.chem.parsing import canonical, same_molecule
from molglot.chem.similarity import Features, features, tanimoto
from molglot.records import Completion, Example, Score, Status
from molglot.tasks.answers import tagged_molecule
from molglot.tasks.base import Task

CAUSES = ("no_answer", "invalid", "stereo_only", "same_formula", "other")


class MoleculeBuilding(Task):
    headline = ("tanimoto", "accuracy", "validity")
    answers_with_molecule = True

    def target(self, example: Example) -> str:
        return self.tagged(self.render(example.reference))

    def score(self, example: Example, completion: Completion) -> Score:
        written = tagged_molecule(completion.text, self.prompting.notation)
        smiles = to_smiles(written or "", self.prompting.notation)
        wanted, given = features(example.reference), features(smiles)
        assert wanted
        if given:
            cause, status = _fault(wanted, given), Status.OK
        elif written:
            cause, status = "invalid", Status.INVALID_MOLECULE
        else:
            cause, status = "no_answer", Status.NO_ANSWER
        values = {
            "validity": given is not None,
            "tanimoto": tanimoto(wanted.morgan_bits, given.morgan_bits) if given else 0.0,
            "accuracy": cause is None,
            **{f"wrong_{each}": each == cause for each in CAUSES},
        }
        # Canonical, since answers are compared across rewrites.
        return Score(values, given.canonical if given else written or None, status)


def _fault(wanted: Features, given: Features) -> str | None:
    if wanted.formula != given.formula:
        return "other"
    if same_molecule(wanted.molecule, given.molecule):
        return None
    return "stereo_only" if _flat(wanted) == _flat(given) else "same_formula"


def _flat(known: Features) -> str:
    """Unlike a non-isomeric SMILES, this keeps isotopes."""
    molecule = Chem.Mol(known.molecule)
    Chem.RemoveStereochemistry(molecule)
    return canonical(molecule)
