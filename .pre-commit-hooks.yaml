- id: pragmatune-lint
  name: pragmatune lint
  description: Checks `#pragma tune` annotations and their use. Its first run builds the tool, with micromamba.
  entry: pragmatune lint --werror
  language: python
  files: \.(cu|cuh|hip|cl)$
  require_serial: true
- id: pragmatune-lint-system
  name: pragmatune lint
  description: The same, with the pragmatune that is on the PATH.
  entry: pragmatune lint --werror
  language: system
  files: \.(cu|cuh|hip|cl)$
  require_serial: true
