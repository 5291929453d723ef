defaults: [_single, _self_]

name: amore
rewrites: [canonical, hydrogen, kekule, cycles, random]
layers: all  # all, last or with_decoder

source:
  _target_: molglot.sources.chebi20.Chebi20
  captions: false
make:
  _target_: molglot.evaluation.amore.Amore
  layers: ${..layers}
