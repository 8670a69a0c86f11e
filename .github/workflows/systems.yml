# Tests daystep on Linux, Windows and macOS. A tag such as v1.2.0 also makes a draft release, with
# the command and the C library for each system, and the JavaScript package.
name: systems

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu on offer, so that its binaries run on the most systems.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked --no-fail-fast

      - name: Need no Visual C++ runtime on a designer's machine
        if: runner.os == 'Windows'
        run: echo 'RUSTFLAGS=-C target-feature=+crt-static' >>"$GITHUB_ENV"
      - run: cargo build --locked --release -p daystep -p daystep-c
      - run: target/release/daystep test fixtures
      - name: Pack
        run: |
          name=daystep-$RUNNER_OS-$RUNNER_ARCH
          mkdir -p "$name/c" packed
          cp -r README.md LICENSE-* docs "$name"
          cp bindings/c/include/daystep.h bindings/csharp/Daystep.cs "$name/c"
          cd target/release
          case $RUNNER_OS in
            Windows) cp daystep.exe "../../$name"; cp daystep_c.{dll,dll.lib,lib} "../../$name/c" ;;
            macOS)
              install_name_tool -id @rpath/libdaystep_c.dylib libdaystep_c.dylib
              cp daystep "../../$name"; cp libdaystep_c.{dylib,a} "../../$name/c"
              ;;
            Linux) cp daystep "../../$name"; cp libdaystep_c.{so,a} "../../$name/c" ;;
          esac
          cd ../..
          if [[ $RUNNER_OS == Windows ]]; then 7z a "packed/$name.zip" "$name"; else tar -czf "packed/$name.tar.gz" "$name"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: packed

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: packed
          merge-multiple: true
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: npm ci && npm pack --pack-destination ../../packed
        working-directory: bindings/javascript
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes packed/*
        env:
          GH_TOKEN: ${{ github.token }}
