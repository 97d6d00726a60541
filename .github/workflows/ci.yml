name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 120
    env:
      CCACHE_DIR: /tmp/ccache
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git zstd
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache@v4
        with:
          path: /tmp/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - run: bash .ci/run

  packages:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # The test on an older C library makes a mount namespace.
      options: --privileged
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git python3-pip
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: ./run wheel
      - run: ./run wheel-test
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/pragmatune-*
          if-no-files-found: error
