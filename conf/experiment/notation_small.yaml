# @package _global_
# Compare with: -m notation=smiles,selfies seed=0,1,2
defaults:
  - _small
  - override /model: tiny
  - override /benchmark: text_to_molecule
  - override /data: chebi20
  - _self_

encodable_only: true
model:
  max_input_tokens: 160
data:
  direction: text_to_molecule
  steps: 500
benchmark:
  limit: 200
  fcd: false
decoding:
  max_new_tokens: 160
  temperature: 0.5  # so small a model repeats itself when greedy
