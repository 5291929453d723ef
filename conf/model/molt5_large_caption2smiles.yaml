defaults: [molt5, _self_]

name_or_path: laituan245/molt5-large-caption2smiles
beams: 5
templates:
  text_to_molecule: "{description}"
