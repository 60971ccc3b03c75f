#!/usr/bin/env bash
# What the tests of the viewer and of Japanese text need: a virtual display, a mouse and a font.
# ALSA's headers are for the lint of the `speakers` feature.
set -euo pipefail

packages=(xvfb xdotool libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 fonts-ipafont-gothic libasound2-dev pkg-config)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
  as_root=()
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi
