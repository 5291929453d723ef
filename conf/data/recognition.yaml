# MolLangBench's training questions, or a file from `molglot synthesize recognition`.
defaults: [_single, _self_]

locate: true

source:
  _target_: molglot.sources.mollangbench.RecognitionSet
make:
  tasks:
    recognition:
      _target_: molglot.tasks.recognition.Recognition
      _partial_: true
      locate: ${data.locate}
