#!/bin/sh
# The list of ill-conditioned cases has to be what is measured today.
set -eu
cd "$(dirname "$0")/../.."
# The tests have built this. `cargo run` would build it again, with other features.
"${CARGO_TARGET_DIR:-target}/debug/obone" suite condition . --check
