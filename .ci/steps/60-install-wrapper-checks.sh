#!/bin/sh
# What the checks of the WebView wrappers need besides compilers: the org.json that Android has, and a grammar of Swift.
set -eu
cd "$(dirname "$0")/../.."

if [ ! -f /usr/share/java/json-android.jar ]; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        -o DPkg::Lock::Timeout=300 libandroid-json-org-java
fi

python=target/swift-parser/bin/python
$python -c 'import tree_sitter_swift' 2>/dev/null ||
    { python3 -m venv target/swift-parser && $python -m pip install --quiet tree-sitter==0.27.0 tree-sitter-swift==0.7.4; }
