#!/usr/bin/env bash
# Parses the Kotlin and the Dart of the WebView packages with their own tools.
set -euo pipefail
cd "$(dirname "$0")/../.."
export CONDA_PREFIX=$PWD/target/conda
files=tools/export/src/webview/files

"$CONDA_PREFIX/bin/dart" format --output=none --set-exit-if-changed $files/openbone_controller.dart

# Without the Android SDK it cannot compile, but it has to get as far as missing Android.
said=$("$CONDA_PREFIX/bin/kotlinc" -J-XX:TieredStopAtLevel=1 $files/OpenBoneView.kt -d target/kotlin 2>&1 || true)
if [[ $said == *"syntax error"* || $said != *"unresolved reference 'android'"* ]]; then
    echo "$said" >&2
    exit 1
fi
