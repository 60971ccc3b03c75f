#!/usr/bin/env bash
# Builds the web player, before anything compiles the CLI that embeds it.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Where rustup has no WebAssembly target, conda-forge has a compiler with one.
if [[ ! -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]]; then
    toolchain=$PWD/target/conda-wasm
    [[ -x $toolchain/bin/rustc ]] ||
        micromamba create -q -y -p "$toolchain" -c conda-forge rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
    PATH=$toolchain/bin:$PATH
fi
node tools/web/build.js
