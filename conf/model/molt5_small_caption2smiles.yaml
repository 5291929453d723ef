defaults: [molt5, _self_]

name_or_path: laituan245/molt5-small-caption2smiles
templates:
  text_to_molecule: "{description}"
