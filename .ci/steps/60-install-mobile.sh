#!/bin/sh
# Installs conda-forge's Kotlin compiler and Dart SDK in target/conda. Kotlin runs on the machine's Java.
set -eu
prefix=$(cd "$(dirname "$0")/../.." && pwd)/target/conda
[ -x "$prefix/bin/kotlinc" ] && [ -x "$prefix/bin/dart" ] && exit 0
micromamba create -q -y -p "$prefix" -c conda-forge --no-deps kotlin=2.3.20 dart-sdk=3.12.1
# Dart's analyser reads this file, which the package leaves out.
echo 3.12.1 >"$prefix/version"
