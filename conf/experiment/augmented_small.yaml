# @package _global_
# Compare with: -m data.augment=none,fixed seed=0,1,2
defaults:
  - _small
  - override /model: tiny
  - override /benchmark: captioning_robustness
  - override /data: augmented
  - _self_

model:
  max_input_tokens: 160
  max_target_tokens: 160
data:
  steps: 400
benchmark:
  limit: 150
  rewrites: [canonical, hydrogen, kekule]
