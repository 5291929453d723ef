seed: 0
encodable_only: false
decoding:
  _target_: molglot.models.protocols.Decoding
  beams: null
  max_new_tokens: 4
  temperature: null
  top_p: null
  constrain: false
  engine: auto
  precision: float32
  batch_size: null
  devices: 1
  seed: 0
output_dir: interrupted
resume: null
notation: smiles
batch_size: 16
token_budget: null
gradient_checkpointing: false
checkpoint_every: 2
patience: null
workers: 0
optimizer:
  _target_: molglot.training.schedule.Optimization
  learning_rate: 0.001
  weight_decay: 0.0
  warmup: 0.05
  decay: linear
invariance:
  _target_: molglot.training.invariance.Invariance
  weight: 0.0
  temperature: 0.5
  rewrites:
  - canonical
  - hydrogen
  - kekule
  - cycles
  - random
make:
  _target_: molglot.training.job.Recipe
  model:
    _target_: molglot.models.local.spec.LocalModel
    kind: seq2seq
    name_or_path: null
    revision: null
    prompt_style: auto
    templates: {}
    max_input_tokens: 512
    max_target_tokens: 512
    beams: 1
    dropout: 0.0
    trust_remote_code: false
    scratch:
      d_model: 4
      d_ff: 4
      d_kv: 2
      num_heads: 1
      num_layers: 1
      num_decoder_layers: 1
  data:
    _target_: molglot.training.data.Data
    limit: null
    validation_limit: 0
    epochs: 10
    steps: null
    augment: none
    rewrites:
    - canonical
    - kekule
    - hydrogen
    remove_overlap: false
    source:
      path: captions.csv
      columns: {}
      _target_: molglot.sources.chebi20.Chebi20
    direction: captioning
    describe_first: false
    tasks:
      captioning:
        _target_: molglot.tasks.captioning.Captioning
        _partial_: true
        vocabulary: null
        describe_first: false
      text_to_molecule:
        _target_: molglot.tasks.text_to_molecule.TextToMolecule
        _partial_: true
  adapter:
    _target_: molglot.training.adapters.Lora
    rank: 16
    alpha: 32
    dropout: 0.0
    target_modules: all-linear
    pretrained_only: true
  trainer:
    accelerator: auto
    devices: 1
    num_nodes: 1
    strategy: auto
    precision: auto
    max_steps: 4
    max_epochs: null
    accumulate_grad_batches: 1
    gradient_clip_val: 1.0
    val_check_interval: null
    check_val_every_n_epoch: null
    log_every_n_steps: 10
    enable_progress_bar: true
    enable_model_summary: false
  optimizer:
    _target_: molglot.training.schedule.Optimization
    learning_rate: 0.001
    weight_decay: 0.0
    warmup: 0.05
    decay: linear
  invariance:
    _target_: molglot.training.invariance.Invariance
    weight: 0.0
    temperature: 0.5
    rewrites:
    - canonical
    - hydrogen
    - kekule
    - cycles
    - random
  notation: smiles
  encodable_only: false
  seed: 0
  batch_size: 16
  token_budget: null
  gradient_checkpointing: false
  checkpoint_every: 2
  patience: null
  workers: 0
sample_seed: 0
trainer:
  accelerator: auto
  devices: 1
  num_nodes: 1
  strategy: auto
  precision: auto
  max_steps: 4
  max_epochs: null
  accumulate_grad_batches: 1
  gradient_clip_val: 1.0
  val_check_interval: null
  check_val_every_n_epoch: null
  log_every_n_steps: 10
  enable_progress_bar: true
  enable_model_summary: false
model:
  _target_: molglot.models.local.spec.LocalModel
  kind: seq2seq
  name_or_path: null
  revision: null
  prompt_style: auto
  templates: {}
  max_input_tokens: 512
  max_target_tokens: 512
  beams: 1
  dropout: 0.0
  trust_remote_code: false
  scratch:
    d_model: 4
    d_ff: 4
    d_kv: 2
    num_heads: 1
    num_layers: 1
    num_decoder_layers: 1
adapter:
  rank: 16
  alpha: 32
  dropout: 0.0
  target_modules: all-linear
  learning_rate: 0.001
  make:
    _target_: molglot.training.adapters.Lora
    rank: 16
    alpha: 32
    dropout: 0.0
    target_modules: all-linear
    pretrained_only: true
benchmark:
  path: null
  split: null
  limit: null
  columns: {}
  rewrites: []
  vocabulary: null
  make:
    _target_: molglot.training.data.OwnBenchmarks
    path: null
    split: null
    limit: null
    columns: {}
    seed: 0
    rewrites: []
logger: {}
data:
  path: captions.csv
  columns: {}
  limit: null
  validation_limit: 0
  epochs: 10
  steps: null
  augment: none
  rewrites:
  - canonical
  - kekule
  - hydrogen
  remove_overlap: false
  make:
    _target_: molglot.training.data.Data
    limit: null
    validation_limit: 0
    epochs: 10
    steps: null
    augment: none
    rewrites:
    - canonical
    - kekule
    - hydrogen
    remove_overlap: false
    source:
      path: captions.csv
      columns: {}
      _target_: molglot.sources.chebi20.Chebi20
    direction: captioning
    describe_first: false
    tasks:
      captioning:
        _target_: molglot.tasks.captioning.Captioning
        _partial_: true
        vocabulary: null
        describe_first: false
      text_to_molecule:
        _target_: molglot.tasks.text_to_molecule.TextToMolecule
        _partial_: true
  source:
    path: captions.csv
    columns: {}
    _target_: molglot.sources.chebi20.Chebi20
  direction: captioning
  describe_first: false
