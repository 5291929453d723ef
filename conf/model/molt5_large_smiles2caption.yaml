defaults: [_molt5_smiles2caption, _self_]

name_or_path: laituan245/molt5-large-smiles2caption
