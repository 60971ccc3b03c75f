#!/bin/sh
# Lints and type-checks the adapter that makes a port of the TypeScript reference.
set -eu
cd "$(dirname "$0")/../../harness/adapter"
npm ci --no-audit --no-fund
npm run check
