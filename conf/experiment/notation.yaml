# @package _global_
# SMILES against SELFIES, on the same rows. Compare with: -m notation=smiles,selfies seed=0,1,2
defaults:
  - override /model: molt5
  - override /data: chebi20
  - _self_

encodable_only: true
batch_size: 32
model:
  max_input_tokens: 2048  # SELFIES take several times the tokens, and must not lose rows for it
  max_target_tokens: 2048
data:
  direction: both
