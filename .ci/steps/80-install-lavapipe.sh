#!/usr/bin/env bash
# Vulkan in software, on which the tests of `engines/` draw.
set -euo pipefail

packages=(libvulkan1 mesa-vulkan-drivers xauth)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
  as_root=()
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi
