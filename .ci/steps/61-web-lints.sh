#!/bin/sh
# Lints and type-checks the web player, the preview page and the scripts' prelude, with the tools that the reference adapter's step installed.
set -eu
cd "$(dirname "$0")/../.."
harness/adapter/node_modules/.bin/eslint --config tools/web/eslint.config.js tools/web tools/export/src/webview runtime/src/script
harness/adapter/node_modules/.bin/tsc -p tools/web
cargo clippy --locked -p openbone-web --features port -- -D warnings
