#!/usr/bin/env bash
# Clicks the fox in the SDL example, waits for it to land, and quits. It needs a display, such as that of xvfb-run.
#
# Usage: click.sh COMMAND..., where the command starts the example on docs/demo.obone.
set -euo pipefail
# SDL would look for the desktop's buses, and fork to start one.
export DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled:
log=$(mktemp)
SDL_AUDIODRIVER=${SDL_AUDIODRIVER:-dummy} "$@" >"$log" &
player=$!
trap 'kill "$player" 2>/dev/null || true; rm -f "$log"' EXIT

await() {
    local deadline=$((SECONDS + 300))
    until grep -qx "$1" "$log"; do
        if ! kill -0 "$player" 2>/dev/null || ((SECONDS > deadline)); then
            echo "the example never printed \"$1\"" >&2
            exit 1
        fi
        sleep 0.1
    done
}

await "state: idle"
xdotool mousemove --window "$(xdotool search --onlyvisible --name 'Lantern fox')" 480 450
await "state: wave"
xdotool click 1
await "state: hop"
await "event: landed"
# SDL takes this signal for a request to quit.
kill -TERM "$player"
wait "$player"
