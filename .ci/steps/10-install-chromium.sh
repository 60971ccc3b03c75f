#!/bin/sh
# Installs Debian's Chromium, in which the tests open the pages that we write.
set -eu
command -v chromium >/dev/null && exit 0
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
    -o DPkg::Lock::Timeout=300 chromium fonts-dejavu-core
