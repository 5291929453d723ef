defaults: [molt5, _self_]

name_or_path: laituan245/molt5-large-smiles2caption
beams: 5
templates:
  captioning: "{molecule}"
