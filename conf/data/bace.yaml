defaults: [bbbp, _self_]

name: bace

source:
  _target_: molglot.sources.moleculenet.Bace
