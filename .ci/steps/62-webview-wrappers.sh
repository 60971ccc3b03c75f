#!/usr/bin/env bash
# Checks the wrappers of the WebView packages as far as can be done without Flutter, Xcode or the Android SDK.
set -euo pipefail
cd "$(dirname "$0")/../.."
export CONDA_PREFIX=$PWD/target/conda
files=tools/export/src/webview/files
tests=tools/export/tests/wrappers

"$CONDA_PREFIX/bin/dart" format --output=none --set-exit-if-changed $files/openbone_controller.dart $tests/flutter
"$CONDA_PREFIX/bin/dart" --packages=$tests/flutter/package_config.json $tests/flutter/controller_test.dart

lints=target/python/bin
python=target/swift-parser/bin/python
$lints/ruff check --no-cache $tests
$lints/ruff format --no-cache --check --line-length 100 $tests
$lints/mypy --strict --cache-dir target/swift-parser/cache --python-executable $python $tests/parse_swift.py
$python $tests/parse_swift.py $files/*.swift

classes=target/kotlin
classpath=$classes:/usr/share/java/json-android.jar
rm -rf $classes
javac -Xlint:all -Werror -d $classes $tests/android/*/*.java
"$CONDA_PREFIX/bin/kotlinc" -J-XX:TieredStopAtLevel=1 -Werror -cp $classpath -d $classes $files/*.kt $tests/*.kt
java -cp "$classpath:$CONDA_PREFIX/libexec/kotlin/lib/kotlin-stdlib.jar" openbone.OpenBoneViewTestKt
