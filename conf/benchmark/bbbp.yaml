defaults: [_single, _self_]

name: bbbp
rewrites: [canonical, hydrogen, kekule, cycles, random]
structure_first: false  # also ask for a description before the answer, and report the gain

source:
  _target_: molglot.sources.moleculenet.Bbbp
task:
  _target_: molglot.tasks.properties.Property
  _partial_: true
  name: ${..name}
  describe_first: false
make:
  task: ${..task}
  structure_first: ${..structure_first}
