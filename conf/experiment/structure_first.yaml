# @package _global_
# Structure first against direct training, which skips the first stage. The second is the same.
# Compare with: -m data.stages.structure.steps=0,20000 seed=0,1,2
defaults:
  - override /model: molt5
  - override /benchmark: captioning
  - override /data: structure_first
  - _self_

batch_size: 32
model:
  max_input_tokens: 2048  # MolLangData's descriptions run to several paragraphs
  max_target_tokens: 2048
data:
  stages:
    downstream:
      weights: {downstream: 1, generation: 0, recognition: 0, editing: 0}
