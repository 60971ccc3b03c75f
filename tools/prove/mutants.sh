#!/usr/bin/env bash
# Runs cargo-mutants on a seeded sample of the solver's mutants: `mutants.sh COUNT SEED [OPTION...]`.
# Needs cargo-mutants and Python 3. See docs/conformance.md.
set -euo pipefail
cd "$(dirname "$0")/../.."
usage='usage: mutants.sh COUNT SEED [OPTION...]'
count=${1:?$usage} seed=${2:?$usage}

sample='import random, re, sys
for name in random.Random(int(sys.argv[2])).sample(sys.stdin.read().splitlines(), int(sys.argv[1])):
    print("--re=^" + re.sub(r"([][\\.+*?()|{}^$])", r"\\\1", name) + "$")'
picks=$(cargo mutants -p openbone-runtime --list | python3 -c "$sample" "$count" "$seed")
mapfile -t options <<<"$picks"
cargo mutants -p openbone-runtime --timeout 40 --output target "${options[@]}" "${@:3}"
