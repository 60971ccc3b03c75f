#!/bin/sh
# Lints and type-checks the scripts of the HTML report, with the tools that the adapter's step installed.
set -eu
cd "$(dirname "$0")/../.."
tools=harness/adapter/node_modules/.bin
$tools/eslint --config harness/adapter/eslint.config.mjs --global document,window,location,history,Element,HTMLInputElement \
    harness/src/report/html tools/cli/tests/harness
$tools/tsc --noEmit --allowJs --checkJs --strict --noUncheckedIndexedAccess --target es2022 --module es2022 \
    --lib es2022,dom,dom.iterable harness/src/report/html/*.js
