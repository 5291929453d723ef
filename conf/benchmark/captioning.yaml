defaults: [_single, _self_]

name: captioning
vocabulary: null  # a local copy of SciBERT's vocab.txt

source:
  _target_: molglot.sources.chebi20.Chebi20
task:
  _target_: molglot.tasks.captioning.Captioning
  _partial_: true
  vocabulary: ${..vocabulary}
  describe_first: false
make:
  task: ${..task}
