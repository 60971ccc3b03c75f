#!/bin/sh
# Lints the workflows and the scripts of a release, and runs the scripts without their long builds.
set -eu
cd "$(dirname "$0")/../.."
tools=target/conda-release/bin
target=${CARGO_TARGET_DIR:-target}

$tools/actionlint -shellcheck $tools/shellcheck .github/workflows/*.yml docs/port/*.yml
$tools/shellcheck tools/release/*.sh

tools/release/archive.sh "$target/debug/obone"
tools/release/crates.sh --no-verify
tar -xzOf "$target"/package/openbone-cli-*.crate --wildcards '*/openbone-player.js' | cmp - tools/web/dist/openbone-player.js
