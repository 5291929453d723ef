# @package _global_
# Compare with: -m data.stages.structure.steps=0,300 seed=0,1,2
defaults:
  - _small
  - override /model: tiny
  - override /benchmark: bace
  - override /data: structure_first
  - _self_

data:
  downstream: bace
  stages:
    structure:
      steps: 300
    downstream:
      steps: 200
      weights: {downstream: 1, generation: 0, recognition: 0, editing: 0}
benchmark:
  rewrites: []
decoding:
  max_new_tokens: 8
