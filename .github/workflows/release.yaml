name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  GH_TOKEN: ${{ github.token }}

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
    - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
    - name: The tag names the crate's version
      run: |
        version=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')
        [ "$GITHUB_REF_NAME" = "v$version" ] || { echo "the tag is $GITHUB_REF_NAME, but Cargo.toml has $version"; exit 1; }

  test:
    needs: version
    uses: ./.github/workflows/ci.yaml

  binaries:
    needs: test
    strategy:
      matrix:
        include:
        - {runner: ubuntu-24.04, platform: linux-amd64}
        - {runner: ubuntu-24.04-arm, platform: linux-arm64}
        - {runner: macos-15, platform: darwin-arm64}
        - {runner: macos-15-intel, platform: darwin-amd64}
    runs-on: ${{ matrix.runner }}
    steps:
    - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
    - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
    - if: runner.os == 'Linux'
      run: tools/build-static out
    - if: runner.os == 'macOS'
      run: cargo build --release --locked && tools/gather-licenses out/licenses && cp target/release/krm-patch out
    - run: cp LICENSE out && tar -czf "krm-patch-${{ matrix.platform }}.tar.gz" -C out krm-patch LICENSE licenses
    - uses: actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2
      with:
        name: archive-${{ matrix.platform }}
        path: "*.tar.gz"

  release:
    needs: binaries
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@634f93cb2916e3fdff6788551b99b062d0335ce0 # v5.0.0
      with:
        # The image's job uploads a build record too, which this action cannot download.
        pattern: archive-*
        merge-multiple: true
    - run: |
        sha256sum -- *.tar.gz >SHA256SUMS
        gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz SHA256SUMS

  # The repository's settings say where the image goes: the variables REGISTRY, REGISTRY_USER and IMAGE, and the
  # secret REGISTRY_PASSWORD. Without them it is built and not pushed.
  image:
    needs: test
    runs-on: ubuntu-24.04
    steps:
    - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
    - uses: docker/setup-qemu-action@29109295f81e9208d7d86ff1c6c12d2833863392 # v3.6.0
    - uses: docker/setup-buildx-action@e468171a9de216ec08956ac3ada2f0791b6bd435 # v3.11.1
    - if: vars.REGISTRY != ''
      uses: docker/login-action@74a5d142397b4f367a81961eba4e8cd7edddf772 # v3.4.0
      with:
        registry: ${{ vars.REGISTRY }}
        username: ${{ vars.REGISTRY_USER }}
        password: ${{ secrets.REGISTRY_PASSWORD }}
    - uses: docker/build-push-action@263435318d21b8e681c14492fe198d362a7d2c83 # v6.18.0
      with:
        context: .
        platforms: linux/amd64,linux/arm64
        push: ${{ vars.REGISTRY != '' }}
        tags: ${{ vars.IMAGE || 'krm-patch' }}:${{ github.ref_name }}
        labels: |
          org.opencontainers.image.version=${{ github.ref_name }}
          org.opencontainers.image.revision=${{ github.sha }}
          org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
