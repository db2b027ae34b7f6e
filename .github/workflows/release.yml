name: Release

# A tag drafts a release. A run by hand only builds the archives.
on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        # The Linux image sets the oldest C library that the binaries run on.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install the toolchain of rust-toolchain.toml
        run: rustup toolchain install
      - name: Build the archive
        run: cargo run --locked --package xtask -- dist ${TAG:+--tag "$TAG"}
        env:
          TAG: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
      - name: Install it, and start every binary
        working-directory: target/dist
        run: |
          shasum -a 256 --check ./*.sha256
          mkdir "$RUNNER_TEMP/prefix"
          tar -xzf ./*.tar.gz --strip-components=1 -C "$RUNNER_TEMP/prefix"
          for program in "$RUNNER_TEMP"/prefix/bin/*; do "$program" --version; done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
