#!/usr/bin/env bash
# What builds, drives and lints the C library's example and its port.
set -euo pipefail
cd "$(dirname "$0")/../.."

packages=(clang-format clang-tidy g++ libgl1 libgl1-mesa-dri libsdl2-dev libsdl2-ttf-dev make)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    as_root=()
    [[ $EUID -eq 0 ]] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "${packages[@]}"
fi

python=target/cffi/bin/python
$python -c 'import cffi' 2>/dev/null ||
    { python3 -m venv target/cffi && $python -m pip install --quiet 'cffi~=2.0' 'types-cffi>=1.17'; }

# Debian's valgrind 3.19 cannot decode an AVX2 instruction that rustc emits.
[[ -x target/valgrind/bin/valgrind ]] || micromamba create -q -y -p "$PWD/target/valgrind" -c conda-forge --no-deps valgrind=3.27
