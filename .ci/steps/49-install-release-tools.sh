#!/bin/sh
# Installs conda-forge's actionlint and ShellCheck, and the oldest Rust that Cargo.toml allows, in target/conda-release.
set -eu
cd "$(dirname "$0")/../.."
prefix=$PWD/target/conda-release
version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)

"$prefix/bin/rustc" --version 2>/dev/null | grep -qF "rustc $version." && exit 0
rm -rf "$prefix"
# Rust's dependencies are a C compiler and its libraries, which the machine has.
micromamba create -q -y -p "$prefix" -c conda-forge --no-deps actionlint shellcheck gmp \
    "rust=$version.0" "rust-std-$(rustc --print host-tuple)=$version.0"
