defaults: [encoder, _self_]

name_or_path: seyonec/ChemBERTa-zinc-base-v1
