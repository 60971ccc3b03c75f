#!/usr/bin/env bash
# The runtime as a game links it, without the features of serde_json that the rest of the workspace turns on.
set -euo pipefail

features=$(cargo tree --locked -p openbone-runtime --all-features -e normal --prefix none -f '{p} {f}' |
    awk '$1 == "serde_json" && !seen++ { print $3 }')
[[ $features == default,std ]] || {
    echo "the runtime turns on these features of serde_json: $features" >&2
    exit 1
}
cargo test --locked -p openbone-runtime --test host
