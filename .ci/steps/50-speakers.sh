#!/usr/bin/env bash
# The `speakers` feature is off by default, so no other step compiles it.
set -euo pipefail

cargo clippy --locked -p openbone-cli --features speakers -- -D warnings
