#!/bin/sh
# Lints and type-checks the port that the guide starts from.
set -eu
cd "$(dirname "$0")/../.."
tools=target/python/bin
[ -x $tools/mypy ] || { python3 -m venv target/python && $tools/pip install --quiet 'ruff~=0.14' 'mypy~=1.18'; }
$tools/ruff check --no-cache docs/port
$tools/ruff format --no-cache --check --line-length 100 docs/port
$tools/mypy --strict --cache-dir target/python/cache docs/port
