defaults: [editing, _self_]

name: recognition
locate: true  # ask for the atoms as well as their count

source:
  _target_: molglot.sources.mollangbench.RecognitionSet
task:
  _target_: molglot.tasks.recognition.Recognition
  locate: ${..locate}
