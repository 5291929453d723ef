defaults: [encoder, _self_]

name_or_path: mschuh/PubChemDeBERTa-augmented
