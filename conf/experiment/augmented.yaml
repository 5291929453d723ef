# @package _global_
# The captioning paper's augmented training. Compare with: -m data.augment=none,fixed seed=0,1,2
defaults:
  - override /model: molt5
  - override /benchmark: captioning_robustness
  - override /data: augmented
  - _self_

batch_size: 32
model:
  beams: 5  # as in the paper
data:
  steps: 33000  # ten epochs of the augmented set, and as many steps for the plain one
