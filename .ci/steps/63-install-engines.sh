#!/bin/sh
# What reads the sprite sheet exports in their tests: PixiJS, Phaser and a C# compiler.
set -eu
cd "$(dirname "$0")/../.."

if ! command -v mcs >/dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        -o DPkg::Lock::Timeout=300 mono-mcs
fi

npm ci --prefix tools/export/tests/engines --no-audit --no-fund --ignore-scripts
