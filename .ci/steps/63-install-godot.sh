#!/usr/bin/env bash
# Unpacks Godot 4 from Debian sid into target/godot, with sid's C library and software OpenGL. The system's packages stay as
# they are: apt has sources and a state of its own, and only downloads.
set -euo pipefail
cd "$(dirname "$0")/../.."
home=$PWD/target/godot
[[ -x $home/godot ]] && exit 0

apt=$home/apt
rm -rf "$home"
mkdir -p "$apt"/{lists/partial,archives/partial,none} "$home/root"
touch "$apt/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian sid main" >"$apt/sources.list"
export APT_CONFIG=$apt/apt.conf
cat >"$APT_CONFIG" <<EOF
Dir::Etc::SourceParts "$apt/none";
Dir::Etc::SourceList "$apt/sources.list";
Dir::State "$apt";
Dir::State::status "$apt/status";
Dir::Cache "$apt";
Acquire::Languages "none";
EOF
apt-get update -qq -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false
apt-get install -qq -y --download-only --no-install-recommends godot libgl1
printf '%s\0' "$apt"/archives/*.deb | xargs -0 -P "$(nproc)" -I {} dpkg-deb -x {} "$home/root"
rm -rf "$apt"

# Sid's programs need a newer C library than the system's, so they start through sid's own loader.
cat >"$home/godot" <<'EOF'
#!/bin/sh
root=$(dirname "$0")/root
libraries=$(echo "$root"/usr/lib/*-linux-gnu)
exec "$libraries"/ld-linux-*.so.? --library-path "$libraries:$libraries/pulseaudio" "$root/usr/bin/godot" "$@"
EOF
chmod +x "$home/godot"
"$home/godot" --version
