defaults: [molt5, _self_]

beams: 5
templates:
  text_to_molecule: "{description}"
