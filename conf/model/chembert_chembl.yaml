defaults: [encoder, _self_]

name_or_path: jonghyunlee/ChemBERT_ChEMBL_pretrained
max_input_tokens: 128
