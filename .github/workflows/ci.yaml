name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
    - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
    - uses: mamba-org/setup-micromamba@f457c30a868e4760d3a6fcea5f25dc655b8edf39 # v3
      with:
        micromamba-binary-path: /usr/local/bin/micromamba
    - name: Install Rust
      run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
    - name: Install kpt
      env:
        GH_TOKEN: ${{ github.token }}
      run: |
        gh release download v1.0.0-beta.56 --repo kptdev/kpt --pattern kpt_linux_amd64 --output "$RUNNER_TEMP/kpt"
        sudo install "$RUNNER_TEMP/kpt" /usr/local/bin/kpt
    - uses: actions/cache@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        path: |
          ~/.cargo/registry
          ~/.cache/krm-patch
          target
        key: ${{ runner.os }}-${{ hashFiles('Cargo.lock', 'tools/install-real-tools') }}
        restore-keys: ${{ runner.os }}-
    - run: .ci/run
      env:
        # Incremental files would fill the cache, and are stale in a new checkout.
        CARGO_INCREMENTAL: "0"
