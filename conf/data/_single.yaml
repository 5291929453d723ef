defaults: [_base, _self_]

source:
  path: ${..path}
  columns: ${..columns}
make:
  source: ${..source}
