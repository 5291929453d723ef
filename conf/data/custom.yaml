defaults: [_single, _self_]

task: ???   # MODULE.CLASS, a subclass of molglot.Task
fields: []  # the columns to read beside the molecule

source:
  _target_: molglot.sources.custom.CustomTable
  fields: ${..fields}
make:
  tasks:
    custom:
      _target_: ${data.task}
      _partial_: true
