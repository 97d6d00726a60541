- id: pragmatune-lint
  name: pragmatune lint
  description: Checks `#pragma tune` annotations and their use. It needs pragmatune on the PATH.
  entry: pragmatune lint --werror
  language: system
  files: \.(cu|cuh|hip|cl)$
  require_serial: true
