#!/usr/bin/env bash
# The workspace in `engines/`. Every command names all of it, so that the features stay the same and nothing builds twice.
set -euo pipefail
cd "$(dirname "$0")/../../engines"

cargo fmt --check
# Clippy runs within the build, since `cargo clippy` would check all of wgpu and Bevy once more.
export RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings
cargo build --locked --workspace --all-targets
cargo test --locked --workspace -- --include-ignored
cargo test --locked --workspace --bench crowd

# Clicks the fox of the demo in an example's window, and waits for the event at the end of its hop.
click() {
    local log=target/click.log tries=0
    "$@" >"$log" 2>&1 &
    local example=$!
    until grep -q landed "$log"; do
        if ((tries++ == 120)) || ! kill -0 "$example"; then
            cat "$log"
            echo "the fox never hopped in $1" >&2
            return 1
        fi
        xdotool mousemove "$((x + tries % 2))" "$y" sleep 0.5 click 1 sleep 0.5
    done
    kill "$example"
}
export -f click
x=400 y=380 xvfb-run -a -s "-screen 0 800x600x24" bash -c 'click "$@"' - target/debug/examples/window ../docs/demo.obone
