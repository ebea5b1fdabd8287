name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  GH_TOKEN: ${{ github.token }}

jobs:
  binaries:
    strategy:
      matrix:
        include:
        - {runner: ubuntu-24.04, platform: linux-amd64}
        - {runner: ubuntu-24.04-arm, platform: linux-arm64}
        - {runner: macos-15, platform: darwin-arm64}
    runs-on: ${{ matrix.runner }}
    steps:
    - uses: actions/checkout@v5
    - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
    - if: runner.os == 'Linux'
      run: tools/build-static out
    - if: runner.os == 'macOS'
      run: cargo build --release --locked && mkdir out && cp target/release/krm-patch out
    - run: cp LICENSE out && tar -czf "krm-patch-${{ matrix.platform }}.tar.gz" -C out krm-patch LICENSE
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.platform }}
        path: "*.tar.gz"

  release:
    needs: binaries
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v5
      with:
        merge-multiple: true
    - run: |
        sha256sum -- *.tar.gz >SHA256SUMS
        gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz SHA256SUMS

  # The repository's settings say where the image goes: the variables REGISTRY, REGISTRY_USER and IMAGE, and the
  # secret REGISTRY_PASSWORD. Without them it is built and not pushed.
  image:
    runs-on: ubuntu-24.04
    steps:
    - uses: actions/checkout@v5
    - uses: docker/setup-qemu-action@v3
    - uses: docker/setup-buildx-action@v3
    - if: vars.REGISTRY != ''
      uses: docker/login-action@v3
      with:
        registry: ${{ vars.REGISTRY }}
        username: ${{ vars.REGISTRY_USER }}
        password: ${{ secrets.REGISTRY_PASSWORD }}
    - uses: docker/build-push-action@v6
      with:
        context: .
        platforms: linux/amd64,linux/arm64
        push: ${{ vars.REGISTRY != '' }}
        tags: ${{ vars.IMAGE || 'krm-patch' }}:${{ github.ref_name }}
        labels: |
          org.opencontainers.image.version=${{ github.ref_name }}
          org.opencontainers.image.revision=${{ github.sha }}
          org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
