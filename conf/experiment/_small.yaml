# @package _global_
# What the studies for a CPU share: a T5 of under a million parameters, and one short run of it.
batch_size: 8
model:
  scratch: {d_model: 96, d_ff: 256, d_kv: 24, num_layers: 2, num_decoder_layers: 2}
optimizer:
  learning_rate: 3e-3
data:
  validation_limit: 0
  remove_overlap: true
