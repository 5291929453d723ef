defaults: [_single, _self_]

name: text_to_molecule
fcd: true

source:
  _target_: molglot.sources.chebi20.Chebi20
task:
  _target_: molglot.tasks.text_to_molecule.TextToMolecule
  _partial_: true
  fcd: ${..fcd}
make:
  task: ${..task}
