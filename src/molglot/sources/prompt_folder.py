"""MolLangBench's official prompts, from the user's copy of their folder."""

from pathlib import Path

from molglot.errors import MolglotError


def read_prompts(folder: Path, name: str, pictured: bool) -> str:
    """The template for `editing`, `generation` or `recognition/SUBTASK`."""
    if pictured and name == "editing":
        raise MolglotError(
            "The official image prompt for editing asks for a picture in reply, which cannot be "
            "scored. Leave out benchmark.prompts or benchmark.image."
        )
    files = ("prompt_image.txt", "prompt_images.txt") if pictured else ("prompt_smiles.txt",)
    for file in files:
        if (path := folder / name / file).is_file():
            return path.read_text(encoding="utf-8-sig").strip()  # As the official script does.
    raise MolglotError(f"benchmark.prompts: there is no {folder / name / files[0]}.")
