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

xvfb-run -a -s "-screen 0 800x600x24" ./click.sh 400 380 target/debug/examples/window ../docs/demo.obone
BEVY_ASSET_ROOT=$PWD/bevy xvfb-run -a -s "-screen 0 1280x720x24" ./click.sh 640 450 target/debug/examples/demo

# The tests' dependencies keep the features of all other crates as they are, so this builds only ours again.
cargo build --locked --workspace --test bevy --no-default-features
