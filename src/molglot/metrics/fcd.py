"""Fréchet ChemNet Distance. It imports torch, so it is loaded on demand."""

import warnings
from collections.abc import Sequence

import numpy as np

#: ChemNet's width. Fewer molecules than this give a singular covariance, and an inflated FCD.
ACTIVATIONS = 512


def frechet_chemnet_distance(references: Sequence[str], answers: Sequence[str]) -> float:
    """Between two sets of canonical SMILES, each of two or more."""
    import fcd

    model = fcd.load_ref_model()
    with warnings.catch_warnings(
        action="ignore"
    ):  # It warns of long SMILES, and of old NumPy names.
        first, second = (
            fcd.get_predictions(model, list(smiles), n_jobs=0).astype(float)
            for smiles in (references, answers)
        )
    # The package's own formula calls scipy.linalg.sqrtm in a way that SciPy is removing.
    one, other = np.cov(first.T), np.cov(second.T)
    values, vectors = np.linalg.eigh(one)
    root = vectors * np.sqrt(values.clip(min=0)) @ vectors.T
    shared = np.sqrt(np.linalg.eigvalsh(root @ other @ root).clip(min=0)).sum()
    shift = first.mean(axis=0) - second.mean(axis=0)
    return max(0.0, float(shift @ shift + np.trace(one) + np.trace(other) - 2 * shared))
