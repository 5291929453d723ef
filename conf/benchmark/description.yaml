defaults: [captioning, _self_]

name: description

source:
  _target_: molglot.sources.mollangdata.MolLangData
task:
  _target_: molglot.tasks.description.Description
