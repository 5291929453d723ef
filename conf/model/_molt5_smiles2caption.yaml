defaults: [molt5, _self_]

beams: 5
templates:
  captioning: "{molecule}"
