defaults: [_single, _self_]

direction: captioning  # captioning, text_to_molecule or both
describe_first: false  # captions follow a rule-generated description of the structure

source:
  _target_: molglot.sources.chebi20.Chebi20
make:
  direction: ${..direction}
  describe_first: ${..describe_first}
  tasks:
    captioning:
      _target_: molglot.tasks.captioning.Captioning
      _partial_: true
      vocabulary: ${oc.select:benchmark.vocabulary,null}
      describe_first: ${data.describe_first}
    text_to_molecule:
      _target_: molglot.tasks.text_to_molecule.TextToMolecule
      _partial_: true
