#!/bin/sh
# Lints and type-checks the web player and the preview page, with the tools that the reference adapter's step installed.
set -eu
cd "$(dirname "$0")/../.."
harness/adapter/node_modules/.bin/eslint --config tools/web/eslint.config.js tools/web tools/export/src/webview
harness/adapter/node_modules/.bin/tsc -p tools/web
