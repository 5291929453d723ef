rank: 16
alpha: 32
dropout: 0.0
target_modules: all-linear
learning_rate: 1e-3

make:
  _target_: molglot.training.adapters.Lora
  rank: ${..rank}
  alpha: ${..alpha}
  dropout: ${..dropout}
  target_modules: ${..target_modules}
