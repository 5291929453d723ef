defaults: [_single, _self_]

name: description
vocabulary: null  # a local copy of SciBERT's vocab.txt

source:
  _target_: molglot.sources.mollangdata.MolLangData
task:
  _target_: molglot.tasks.description.Description
  _partial_: true
  vocabulary: ${..vocabulary}
make:
  task: ${..task}
