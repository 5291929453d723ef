defaults: [_single, _self_]

direction: both   # generation, description or both
difficulty: null  # any of [easy, medium, hard]
final_pass: true  # leave out rows marked as failing
epochs: 1

source:
  _target_: molglot.sources.mollangdata.MolLangData
  difficulty: ${..difficulty}
  final_pass: ${..final_pass}
make:
  direction: ${..direction}
  tasks:
    generation:
      _target_: molglot.tasks.generation.Generation
      _partial_: true
    description:
      _target_: molglot.tasks.description.Description
      _partial_: true
      vocabulary: ${oc.select:benchmark.vocabulary,null}
