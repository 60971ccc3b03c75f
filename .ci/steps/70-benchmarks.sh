#!/usr/bin/env bash
# Runs each benchmark once, untimed, which `cargo test` alone does not.
set -euo pipefail

cargo test --locked --bench runtime --bench suites
