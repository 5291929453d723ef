# @package _global_
# Compare with: -m notation=smiles,selfies seed=0,1,2
defaults:
  - _small
  - override /model: tiny
  - override /benchmark: text_to_molecule
  - override /data: chebi20
  - _self_

encodable_only: true
data:
  direction: text_to_molecule
  steps: 300
benchmark:
  limit: 200
  fcd: false
decoding:
  max_new_tokens: 256
