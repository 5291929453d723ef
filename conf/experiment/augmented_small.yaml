# @package _global_
# Compare with: -m data.augment=none,fixed seed=0,1,2
defaults:
  - _small
  - override /model: tiny
  - override /benchmark: captioning_robustness
  - override /data: augmented
  - _self_

data:
  steps: 300
benchmark:
  limit: 200
  rewrites: [canonical, hydrogen, kekule]
decoding:
  max_new_tokens: 160
