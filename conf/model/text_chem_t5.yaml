defaults: [seq2seq, _self_]

name_or_path: GT4SD/multitask-text-and-chemistry-t5-base-standard
beams: 5
templates:
  captioning: "Caption the following SMILES: {molecule}"
  text_to_molecule: "Write in SMILES the described molecule: {description}"
