defaults: [_single, _self_]

name: ms_to_smiles
max_peaks: 60
one_per_molecule: false

source:
  _target_: molglot.sources.massspecgym.MassSpecGym
  file: data/MassSpecGym1.5.tsv
  max_peaks: ${..max_peaks}
  one_per_molecule: ${..one_per_molecule}
task:
  _target_: molglot.tasks.ms_to_smiles.MsToSmiles
  _partial_: true
  annotate: false
  reasoning: false
  ppm: 10.0
  mces: true
  mces_distance: false
  mces_seconds: 5            # for each pair of molecules
  mces_distance_seconds: 60
make:
  task: ${..task}
