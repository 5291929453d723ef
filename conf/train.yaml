defaults:
  - _common
  - _self_
  - trainer: default
  - model: flan_t5_small
  - adapter: auto
  - benchmark: own
  - logger: wandb
  - data: quickstart
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

output_dir: outputs/train/${now:%Y%m%d-%H%M%S}
resume: null
notation: smiles

batch_size: 16        # examples a step, over all devices
token_budget: null    # padded tokens a micro-batch; null fits it to the device
gradient_checkpointing: false
checkpoint_every: 200
patience: null        # stop after this many validations with no gain
workers: 0            # processes that prepare batches

optimizer:
  _target_: molglot.training.schedule.Optimization
  learning_rate: ${adapter.learning_rate}
  weight_decay: 0.0
  warmup: 0.05        # a share of each stage's steps
  decay: linear       # linear, cosine or none

invariance:
  _target_: molglot.training.invariance.Invariance
  weight: 0.0
  temperature: 0.5
  rewrites: [canonical, hydrogen, kekule, cycles, random]

make:
  _target_: molglot.training.job.Recipe
  model: ${model}
  data: ${data.make}
  adapter: ${adapter.make}
  trainer: ${trainer}
  optimizer: ${optimizer}
  invariance: ${invariance}
  notation: ${notation}
  encodable_only: ${encodable_only}
  seed: ${seed}
  batch_size: ${batch_size}
  token_budget: ${token_budget}
  gradient_checkpointing: ${gradient_checkpointing}
  checkpoint_every: ${checkpoint_every}
  patience: ${patience}
  workers: ${workers}

sample_seed: 0  # draws a benchmark's sample and rewrites, the same for every training seed

hydra:
  help:
    template: |
      Fine-tune a molecule-language model, then score it. With no overrides, the quickstart.

        molglot train model=molt5 data=augmented
        molglot train -m notation=smiles,selfies data=chebi20 data.path=FOLDER
        molglot train resume=DIR

      Presets:
      $APP_CONFIG_GROUPS
      Common overrides: model.name_or_path= data.path= data.limit= notation= seed= output_dir=
      batch_size= optimizer.learning_rate= trainer.max_steps= trainer.devices= benchmark.limit=
      Add --cfg job to see every setting.
