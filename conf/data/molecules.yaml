# Molecules with no task, for the invariance loss alone: ChEBI-20's, or any file of them.
defaults: [_single, _self_]

source:
  _target_: molglot.sources.chebi20.Chebi20
  captions: false
