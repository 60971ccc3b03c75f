#!/bin/sh
# Lints and type-checks the code of the sprite sheet exports and their tests, with the tools of earlier steps.
# Tests compile the C# and the GDScript. The Dart that imports Flutter can only be parsed.
set -eu
cd "$(dirname "$0")/../.."
tests=tools/export/tests/engines
templates=tools/export/src/engines/templates

node=harness/adapter/node_modules/.bin
$node/eslint --config harness/adapter/eslint.config.mjs --global OffscreenCanvas,location,addEventListener $tests/play.js
$node/tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --target es2022 --module preserve --lib es2022,dom \
    $tests/globals.d.ts $tests/play.js

dart=target/conda/bin/dart
$dart format --output=none --set-exit-if-changed $templates $tests/frames.dart
mkdir -p target/dart
cp $templates/openbone_atlas.dart $tests/frames.dart target/dart
echo "const readmeAnimation = '';" >target/dart/readme.dart
$dart analyze --fatal-infos target/dart
