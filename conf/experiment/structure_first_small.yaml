# @package _global_
# Compare with: -m data.stages.structure.steps=0,600 seed=0,1,2
defaults:
  - _small
  - override /model: tiny
  - override /benchmark: bace
  - override /data: structure_first
  - _self_

data:
  downstream: bace
  subtasks: [halogen_atoms, benzene, pyridine, thiophene, furan, amide]
  locate: false
  stages:
    structure:
      steps: 600
      weights: {description: 1, generation: 6, recognition: 8, editing: 1}
    downstream:
      steps: 300
      weights: {downstream: 1, generation: 0, recognition: 0, editing: 0}
benchmark:
  rewrites: []
decoding:
  max_new_tokens: 8
