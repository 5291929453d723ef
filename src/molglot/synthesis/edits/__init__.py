"""Rule-generated instructions for editing a molecule, each with exactly one result."""

from molglot.synthesis.edits.search import Edit, make_edit

__all__ = ["Edit", "make_edit"]
