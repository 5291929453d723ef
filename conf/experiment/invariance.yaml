# @package _global_
# The invariance loss alone, scored by AMORE. No molecule of the test set is trained on.
defaults:
  - override /model: tiny
  - override /benchmark: amore
  - override /data: molecules
  - _self_

batch_size: 64
model:
  # For model=tiny. Many steps of a narrow encoder beat a few of a wide one.
  scratch: {d_model: 64, d_ff: 128, d_kv: 16, num_layers: 2, num_decoder_layers: 1}
optimizer:
  learning_rate: 3e-3
data:
  steps: 700
  remove_overlap: true
invariance:
  weight: 1.0
  rewrites: [canonical, hydrogen, kekule, cycles]
