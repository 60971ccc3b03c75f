#!/usr/bin/env bash
# Writes target/dist/obone-TARGET.tar.gz for this system, then unpacks it elsewhere and tries it.
# usage: archive.sh [OBONE]    With OBONE, that program is packed and none is built.
set -euo pipefail
obone=${1:+$(realpath "$1")}
cd "$(dirname "$0")/../.."

host=$(rustc --print host-tuple)
name=obone-$host
target=${CARGO_TARGET_DIR:-target}
archive=$target/dist/$name.tar.gz
suffix=
if [[ $host == *-windows-* ]]; then
    suffix=.exe
    # Otherwise the program needs Visual C++'s runtime to be installed.
    export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS="-C target-feature=+crt-static"
fi

if [[ -z $obone ]]; then
    bash .ci/steps/60-install-web-player.sh
    cargo rustc --locked --release -p openbone-cli --bin obone -- -C strip=symbols
    obone=$target/release/obone$suffix
fi

# Each crate that is linked, with its licence, its home and the licence files that it comes with.
licences() {
    cargo tree --locked -p openbone-cli --edges normal,no-proc-macro --prefix none --format '{p} {l} {r}' |
        tr -d '\r' | sed '/^openbone-/d; s/ (\*)$//' | sort -u | while read -r crate version terms; do
        printf '\n======== %s %s: %s\n' "$crate" "$version" "$terms"
        find "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/"$crate-${version#v}" -maxdepth 3 -type f \
            \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
    done
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/$name" "$work/unpacked" "$target/dist"
cp "$obone" "$work/$name/obone$suffix"
cp -R README.md CHANGELOG.md LICENSE docs tools/web/dist/openbone-player.js "$work/$name"
mkdir "$work/$name/spec"
cp -R spec/*.md spec/schemas "$work/$name/spec"
# The few examples, cases and sources that those pages link to.
for page in docs/*.md spec/*.md; do
    { grep -o '](\.\./[^)#]*' "$page" || true; } | cut -c 6-
done | sort -u | tar -cf - -T - | tar -xf - -C "$work/$name"
licences >"$work/$name/THIRD-PARTY.txt"
(cd "$work" && tar -czf packed.tar.gz "$name")

(
    cd "$work/unpacked"
    tar -xzf ../packed.tar.gz --strip-components 1
    PATH=$PWD:$PATH
    obone check
    obone check --port "obone serve" --filter 'ik.*'
    for kind in web android ios flutter-webview; do
        obone export docs/demo.obone --target $kind -o $kind.zip
    done
    for kind in spritesheet unity godot flutter; do
        obone export docs/demo.obone --target $kind --animation hop --no-loop --fps 4 --scale 0.1 -o $kind.zip
    done
)

mv "$work/packed.tar.gz" "$archive"
echo "wrote $archive"
