defaults: [_single, _self_]

name: ""    # the task's own
task: ???   # MODULE.CLASS, a subclass of molglot.Task
fields: []  # the columns to read beside the molecule

source:
  _target_: molglot.sources.custom.CustomTable
  fields: ${..fields}
make:
  task:
    _target_: ${benchmark.task}
    _partial_: true
