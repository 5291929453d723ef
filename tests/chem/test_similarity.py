from rdkit import Chem
from toys import CAPTIONS

from molglot.chem.similarity import features


def test_path_fingerprints_have_the_bits_of_rdkits_older_function():
    for smiles in (*CAPTIONS, "C", "[Na+].[Cl-]", "[2H]O*", "C1C2CC3CC1CC(C2)C3c1ccc2[nH]ccc2c1"):
        assert features(smiles).rdk == Chem.RDKFingerprint(Chem.MolFromSmiles(smiles))
