defaults: [_single, _self_]

name: bbbp
describe_first: false  # answers follow a rule-generated description of the structure

source:
  _target_: molglot.sources.moleculenet.Bbbp
make:
  describe_first: ${..describe_first}
  tasks:
    property:
      _target_: molglot.tasks.properties.Property
      _partial_: true
      name: ${data.name}
      describe_first: ${data.describe_first}
