#!/bin/sh
# Fuzzes one target, or all in turn, on the stable toolchain. Needs `cargo install cargo-fuzz` and a C++ compiler.
#
#   fuzz/run.sh [TARGET|all] [SECONDS]
set -eu
cd "$(dirname "$0")/.."
targets=${1:-all}
seconds=${2:-300}
[ "$targets" = all ] && targets=$(cargo fuzz list)

cargo run --quiet --package openbone-fuzz-checks --example seed
for target in $targets; do
    case $target in
        decode | roundtrip | play) dictionary=binary ;;
        dragonbones_*) dictionary=dragonbones ;;
        restore | script | template) dictionary=$target ;;
        *) dictionary=json ;;
    esac
    # Sanitizers need a nightly compiler. Overflow checks and debug assertions are on.
    cargo fuzz run --sanitizer none --codegen-units 16 "$target" -- \
        -dict="fuzz/dictionaries/$dictionary.dict" -max_total_time="$seconds" \
        -timeout=10 -rss_limit_mb=1024 -print_final_stats=1
done
