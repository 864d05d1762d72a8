# A tag such as v0.1.0 makes a draft release. A run started by hand only builds the archive.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # Not musl: the binary embeds the OpenMP tool, a shared library that glibc programs load.
  TARGET: x86_64-unknown-linux-gnu

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      # Clusters run old systems, and a binary needs the glibc that it was linked against: here 2.28.
      - name: Build
        run: |
          docker run --rm --volume "$PWD:/source" --workdir /source almalinux:8 bash -euo pipefail -c '
            dnf install -y -q gcc
            curl --proto =https --tlsv1.2 -sSf https://sh.rustup.rs |
              sh -s -- -y --profile minimal --default-toolchain 1.100
            CARGO_PROFILE_RELEASE_STRIP=symbols ~/.cargo/bin/cargo build --release --locked -p workspan-cli'

      - name: Check the tag against the version
        if: github.ref_type == 'tag'
        run: test "$(target/release/workspan --version)" = "workspan ${GITHUB_REF_NAME#v}"

      - name: Package
        run: |
          rustup toolchain install 1.100 --profile minimal
          RUSTUP_TOOLCHAIN=1.100 .github/scripts/package target/release "$TARGET" dist

      - name: Try the archive
        working-directory: ${{ runner.temp }}
        run: |
          tar -xzf "$GITHUB_WORKSPACE"/dist/*.tar.gz --strip-components 1
          bin/workspan demo
          bin/cargo-workspan --version

      - uses: actions/upload-artifact@v4
        with:
          name: archives
          path: dist
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: archives
          path: dist

      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
