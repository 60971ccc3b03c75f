#!/bin/sh
# Builds obone as a port's author does, without the feature `media`, and tries it.
set -eu
cd "$(dirname "$0")/../.."
light="--locked -p openbone-cli --no-default-features --target-dir target/harness-alone"

crates=$(cargo tree --locked -p openbone-cli --no-default-features --edges normal,build --prefix none | cut -d' ' -f1,2 | sort -u | wc -l)
[ "$crates" -le 100 ] || { echo "the harness alone takes $crates crates, and may take 100" >&2 && exit 1; }

# shellcheck disable=SC2086 # The options are separate words.
RUSTFLAGS="-D warnings" cargo build $light
obone=target/harness-alone/debug/obone
$obone check --filter 'bone.*' --port "$obone serve"
if $obone render docs/demo.obone -o unused.png 2>target/harness-alone/refusal; then exit 1; fi
grep -q -- --no-default-features target/harness-alone/refusal
