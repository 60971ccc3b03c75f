#!/bin/sh
# Lints the JavaScript among the runtime's tests, with the tools that the step before installed.
set -eu
cd "$(dirname "$0")/../.."
harness/adapter/node_modules/.bin/eslint --config harness/adapter/eslint.config.mjs runtime/tests
