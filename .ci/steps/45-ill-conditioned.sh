#!/bin/sh
# The list of ill-conditioned cases has to be what is measured today.
set -eu
cd "$(dirname "$0")/../.."
cargo run --locked --quiet -- suite condition . --check
