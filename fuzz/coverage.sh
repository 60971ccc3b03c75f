#!/bin/sh
# Reports the lines that a target's corpus reaches. Needs llvm-profdata and llvm-cov of the LLVM version in `rustc -vV`.
#
#   fuzz/coverage.sh [TARGET [SOURCE...]]
set -eu
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- decode runtime/src/format/binary/read.rs runtime/src/format/builder.rs
target=$1
shift
profiles=fuzz/coverage/$target
replay=${CARGO_TARGET_DIR:-target}/debug/examples/replay
# This is where `rustup component add llvm-tools` puts them.
PATH=$(rustc --print target-libdir)/../bin:$PATH

RUSTC_WORKSPACE_WRAPPER=$PWD/fuzz/instrumented-rustc.sh cargo build --quiet --example replay
rm -rf "$profiles"
LLVM_PROFILE_FILE=$profiles/%p.profraw find "fuzz/corpus/$target" -type f -exec "$replay" "$target" {} +
llvm-profdata merge "$profiles"/*.profraw -o "$profiles/all.profdata"
llvm-cov report --show-region-summary=false --show-branch-summary=false \
    --instr-profile "$profiles/all.profdata" "$replay" "$@"
