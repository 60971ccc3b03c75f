#!/bin/sh
# The README's two commands have to compile with the oldest Rust that it names.
set -eu
cd "$(dirname "$0")/../.."

grep -qF "Rust $(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml) or later" README.md
PATH=$PWD/target/conda-release/bin:$PATH cargo check --locked --all-targets --target-dir target/oldest-rust
