#!/bin/sh
# Cargo runs this in place of rustc for our own crates, so that coverage.sh need not rebuild their dependencies.
exec "$@" -C instrument-coverage
