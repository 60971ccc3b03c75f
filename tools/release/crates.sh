#!/usr/bin/env bash
# Writes target/package/*.crate, with the web player in that of openbone-cli. Arguments go to `cargo package`.
set -euo pipefail
cd "$(dirname "$0")/../.."

bash .ci/steps/60-install-web-player.sh

# A crate can hold only what lies in its own folder.
player=tools/cli/openbone-player.js
trap 'rm -f $player' EXIT
cp tools/web/dist/openbone-player.js $player

crates=$(cargo tree --locked -p openbone-cli --edges normal,build --prefix none | awk '/^openbone-/ { print "--package=" $1 }' | sort -u)
# shellcheck disable=SC2086 # The options are separate words.
cargo package --locked --allow-dirty $crates "$@"
