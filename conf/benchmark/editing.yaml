defaults: [generation, _self_]

name: editing
image: none  # none, dataset or drawn

source:
  _target_: molglot.sources.mollangbench.EditingSet
  image: ${..image}
task:
  _target_: molglot.tasks.editing.Editing
  image: ${..image}
