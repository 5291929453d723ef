defaults:
  - _common
  - _self_
  - model: _none
  - benchmark: null
  - logger: wandb
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

output_dir: outputs/evaluate  # unless set, a folder within it is named after the settings
run: null
predictions: null
requests: null
notation: null  # null: the run's, else smiles
sample_seed: ${seed}

hydra:
  help:
    template: |
      Score a model, a trained run or saved answers on a benchmark.

        molglot evaluate benchmark=captioning model=molt5_base_smiles2caption
        molglot evaluate benchmark=amore run=DIR
        molglot evaluate benchmark=text_to_molecule predictions=FILE
        molglot evaluate benchmark=mollangbench model=api model.name_or_path=NAME model.base_url=URL

      Presets:
      $APP_CONFIG_GROUPS
      Common overrides: model.name_or_path= benchmark.path= benchmark.limit= notation= seed=
      output_dir= decoding.beams= decoding.max_new_tokens= requests=
      Add --cfg job to see every setting.
