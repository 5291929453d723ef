# @package _global_
# The invariance loss alone, scored by AMORE. No molecule of the test set is trained on.
defaults:
  - override /model: tiny
  - override /benchmark: amore
  - override /data: molecules
  - _self_

batch_size: 32
data:
  steps: 400
  remove_overlap: true
invariance:
  weight: 1.0
  near_misses: 1
