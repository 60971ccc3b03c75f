#!/bin/sh
# Lints and type-checks the mutation runner, with the tools that the example port's step installs.
set -eu
cd "$(dirname "$0")/../.."
tools=target/python/bin
$tools/ruff check --no-cache tools/prove
$tools/ruff format --no-cache --check --line-length 100 tools/prove
$tools/mypy --strict --cache-dir target/python/cache tools/prove
