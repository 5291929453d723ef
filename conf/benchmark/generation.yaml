defaults: [_single, _self_]

name: generation
prompts: null  # MolLangBench's own prompt folder

source:
  _target_: molglot.sources.mollangbench.GenerationSet
task:
  _target_: molglot.tasks.generation.Generation
  _partial_: true
make:
  task: ${..task}
  prompts: ${..prompts}
