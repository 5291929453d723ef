# In training: the data's own tasks, on its test split.
defaults: [_base, _self_]

vocabulary: null

make:
  _target_: molglot.training.data.OwnBenchmarks
  path: ${..path}
  split: ${..split}
  limit: ${..limit}
  columns: ${..columns}
  seed: ${sample_seed}
  rewrites: ${..rewrites}
