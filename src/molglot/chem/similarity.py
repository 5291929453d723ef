"""Fingerprints and Tanimoto similarity."""

from functools import cached_property, lru_cache
from typing import Any

from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors

from molglot.chem.parsing import canonical, inchi, skeleton_key, try_parse

_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)
_PATHS = rdFingerprintGenerator.GetRDKitFPGenerator()


class Features:
    """What scorers ask of a molecule, each computed at most once."""

    def __init__(self, molecule: Chem.Mol) -> None:
        self.molecule = molecule

    @cached_property
    def canonical(self) -> str:
        return canonical(self.molecule)

    @cached_property
    def inchi(self) -> str:
        return inchi(self.molecule)

    @cached_property
    def skeleton_key(self) -> str:
        return skeleton_key(self.molecule)

    @cached_property
    def formula(self) -> str:
        return str(rdMolDescriptors.CalcMolFormula(self.molecule))

    @cached_property
    def maccs(self) -> Any:
        return rdMolDescriptors.GetMACCSKeysFingerprint(self.molecule)

    @cached_property
    def rdk(self) -> Any:
        """The same bits as `Chem.RDKFingerprint`, in less time."""
        return _PATHS.GetFingerprint(self.molecule)

    @cached_property
    def morgan_counts(self) -> Any:
        """Radius 2, unfolded, as MolT5's scorer has it."""
        return _MORGAN.GetSparseCountFingerprint(self.molecule)

    @cached_property
    def morgan_bits(self) -> Any:
        """Radius 2, folded to 2,048 bits."""
        return _MORGAN.GetFingerprint(self.molecule)


@lru_cache(maxsize=4096)
def features(smiles: str) -> Features | None:
    """None for an invalid SMILES."""
    molecule = try_parse(smiles)
    return None if molecule is None else Features(molecule)


def tanimoto(first: Any, second: Any) -> float:
    return float(DataStructs.TanimotoSimilarity(first, second))
