"""Pictures of molecules."""

from collections.abc import Sequence

from rdkit.Chem.Draw import rdMolDraw2D

from molglot.chem.parsing import parse
from molglot.chem.rewrites import heavy_atoms


def draw_png(
    smiles: str, size: int = 768, *, numbered: bool = False, marked: Sequence[int] = ()
) -> bytes:
    """A square picture. Numbers and `marked` count the non-hydrogen atoms from 0."""
    molecule = parse(smiles)
    atoms = heavy_atoms(molecule)
    if numbered:
        for index, atom in enumerate(atoms):
            molecule.GetAtomWithIdx(atom).SetProp("atomNote", str(index))
    canvas = rdMolDraw2D.MolDraw2DCairo(size, size)
    canvas.drawOptions().annotationFontScale = 0.8
    # RDKit would store the SMILES in the file, where a model could read it.
    canvas.drawOptions().includeMetadata = False
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, molecule, highlightAtoms=[atoms[i] for i in marked])
    canvas.FinishDrawing()
    return bytes(canvas.GetDrawingText())
