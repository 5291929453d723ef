"""Questions, descriptions and edits made from molecules."""
