# Builds the packages for each platform, tries them, and keeps them as artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST: "1.95"

jobs:
  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUST" --profile minimal && rustup default "$RUST" && scripts/notices
      # On Linux the action builds in a container with an old glibc, so that the wheels suit older systems too.
      - name: The library
        uses: PyO3/maturin-action@v1
        with:
          args: --profile dist --locked --out ../dist
          manylinux: "2_28"
          rust-toolchain: ${{ env.RUST }}
          working-directory: python
      - name: The binary
        uses: PyO3/maturin-action@v1
        with:
          args: --profile dist --locked --out ../../dist
          manylinux: "2_28"
          rust-toolchain: ${{ env.RUST }}
          working-directory: crates/standard-tool-cli
      - run: scripts/check-wheels dist
      - name: The binary, for npm
        run: |
          python -m zipfile --extract dist/standard_tool_cli-*.whl unpacked
          chmod +x unpacked/*.data/scripts/standard-tool*
          scripts/package-npm-binary dist unpacked/*.data/scripts/standard-tool*
      - uses: actions/upload-artifact@v5
        with:
          name: wheels-${{ matrix.os }}
          path: dist
          if-no-files-found: error

  # Its native part is WebAssembly, so one build serves every platform.
  npm:
    needs: wheels
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: rustup toolchain install "$RUST" --profile minimal --target wasm32-unknown-unknown && rustup default "$RUST"
      - uses: actions/download-artifact@v6
        with:
          pattern: wheels-*
          path: dist
          merge-multiple: true
      - run: scripts/package dist npm
      - uses: actions/upload-artifact@v5
        with:
          name: npm
          path: dist/*.tgz
          if-no-files-found: error
