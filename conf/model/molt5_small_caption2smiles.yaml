defaults: [_molt5_caption2smiles, _self_]

name_or_path: laituan245/molt5-small-caption2smiles
