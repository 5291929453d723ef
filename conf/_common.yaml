seed: 0
encodable_only: false  # leave out rows that have no SELFIES, in either notation

decoding:
  _target_: molglot.models.protocols.Decoding
  beams: null           # null: the model preset's
  max_new_tokens: null  # null: the model preset's; for an API, no limit
  temperature: null     # above 0, sample
  top_p: null
  constrain: false      # keep to each spectrum's formula
  engine: auto          # auto, transformers or ctranslate2
  precision: float32    # float32, bfloat16, or with ctranslate2 int8
  batch_size: null
  devices: 1
  seed: ${seed}

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}
    subdir: ${hydra.job.num}
