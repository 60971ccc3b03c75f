#!/bin/sh
# What builds and lints the Java and C# adapters: Checkstyle, and conda-forge's .NET SDK in target/dotnet.
set -eu
prefix=$(cd "$(dirname "$0")/../.." && pwd)/target/dotnet

if ! command -v checkstyle >/dev/null || ! command -v javac >/dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        -o DPkg::Lock::Timeout=300 checkstyle default-jdk-headless
fi

[ -x "$prefix/lib/dotnet/dotnet" ] || micromamba create -q -y -p "$prefix" -c conda-forge 'dotnet-sdk=10.0'
