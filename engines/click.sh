#!/usr/bin/env bash
# click.sh X Y COMMAND...: starts a program that shows docs/demo.obone, clicks the fox, and waits until its hop has landed.
set -euo pipefail

x=$1 y=$2 tries=0 log=$(mktemp)
"${@:3}" >"$log" 2>&1 &
program=$!
trap 'kill "$program"; rm "$log"' EXIT

until grep -q landed "$log"; do
    if ((tries++ == 120)) || ! kill -0 "$program"; then
        cat "$log"
        echo "the fox never hopped in $3" >&2
        exit 1
    fi
    xdotool mousemove "$((x + tries % 2))" "$y" sleep 0.5 click 1 sleep 0.5
done
