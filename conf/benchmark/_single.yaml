defaults: [_base, _self_]

rewritten: null  # a folder of the published rewrites, in place of fresh ones

source:
  path: ${..path}
  columns: ${..columns}

make:
  _target_: molglot.evaluation.task_benchmark.TaskBenchmark
  name: ${..name}
  source: ${..source}
  split: ${..split}
  limit: ${..limit}
  seed: ${sample_seed}
  rewrites: ${..rewrites}
  rewritten: ${..rewritten}
