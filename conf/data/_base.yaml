path: null              # a folder of splits, or one file, which is split by molecule
columns: {}             # FIELD: HEADER, where a header has an unusual name
limit: null             # a seeded sample of each split
validation_limit: 256   # 0 turns validation off
epochs: 10
steps: null             # in place of epochs
augment: none           # fixed: add each rewrite as a row. fresh: draw one anew each epoch
rewrites: [canonical, kekule, hydrogen]
remove_overlap: false   # also drop the data's own training rows that match held-out molecules

make:
  _target_: molglot.training.data.Data
  limit: ${..limit}
  validation_limit: ${..validation_limit}
  epochs: ${..epochs}
  steps: ${..steps}
  augment: ${..augment}
  rewrites: ${..rewrites}
  remove_overlap: ${..remove_overlap}
