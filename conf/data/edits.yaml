# A file from `molglot synthesize edits`.
defaults: [_single, _self_]

source:
  _target_: molglot.sources.mollangbench.EditingSet
make:
  tasks:
    editing:
      _target_: molglot.tasks.editing.Editing
      _partial_: true
