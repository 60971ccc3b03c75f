#!/usr/bin/env bash
# Lints the C library's C and Python, installs it as its guide says, and tries what was installed.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=$(realpath "${CARGO_TARGET_DIR:-target}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
c=engines/c

read -ra sdl <<<"$(pkg-config --cflags sdl2 SDL2_ttf | sed 's/-I/-isystem/g')"
clang-format --dry-run --Werror $c/examples/sdl/* $c/tests/*.{c,cpp,h} $c/tests/program/*
clang-tidy --quiet $c/examples/sdl/*.c $c/tests/*.c $c/tests/program/*.c -- -std=c99 -I$c/include "${sdl[@]}"
clang-tidy --quiet $c/tests/*.cpp -- -std=c++11 -I$c/include
lints=target/python/bin
$lints/ruff check --no-cache $c/port
$lints/ruff format --no-cache --check --line-length 100 $c/port
$lints/mypy --strict --cache-dir target/cffi/cache --python-executable target/cffi/bin/python $c/port

# QuickJS's bindings are generated where none are shipped, and a desktop needs no libclang.
generates() {
    cargo tree --locked -p openbone-c --edges normal,build --prefix none --target "$1" | grep -c '^bindgen ' || true
}
for platform in aarch64-apple-ios aarch64-linux-android i686-pc-windows-msvc; do
    [[ $(generates $platform) == 1 ]] || { echo "$platform lacks bindgen" >&2 && exit 1; }
done
for platform in aarch64-apple-darwin x86_64-pc-windows-msvc x86_64-unknown-linux-gnu; do
    [[ $(generates $platform) == 0 ]] || { echo "$platform needs bindgen" >&2 && exit 1; }
done

cargo clippy --locked -p openbone-c --no-default-features -- -D warnings
# Before it is installed, a program runs on the library where it was built.
runs_in_place() {
    cc -o "$work/in-place" $c/tests/program/*.c -I $c/include -L "$target/debug" -lobone -Wl,-rpath,"$target/debug" -lm
    "$work/in-place"
}
rm -f "$target"/debug/libobone.so.*
cargo build --locked -p openbone-c
runs_in_place
make -C $c PROFILE=dev
runs_in_place
make -C $c install PROFILE=dev PREFIX="$work"
export PKG_CONFIG_PATH=$work/lib/pkgconfig LD_LIBRARY_PATH=$work/lib

suites=()
[[ ! -d ../shared/suites ]] || suites=(../shared/suites)
"$target/debug/obone" check --exact --deny-unsupported --embedded "${suites[@]}" \
    --port "target/cffi/bin/python -B $c/port/port.py $work/lib/libobone.so"

# build PACKAGES PROGRAM SOURCE...
build() {
    local flags
    read -ra flags <<<"$(pkg-config --cflags --libs "$1")"
    cc -std=c99 -g -Wall -Wextra -Wpedantic -Werror -o "$work/$2" "${@:3}" "${flags[@]}" -lm
}
# The guide's block of C is a whole program.
awk '/^```/ { inside = $0 == "```c"; next } inside' docs/c.md >"$work/guide.c"
build "obone sdl2" guide "$work/guide.c"
build obone tests $c/tests/program/*.c
build "obone sdl2 SDL2_ttf" player $c/examples/sdl/*.c

export VALGRIND_LIB=$PWD/target/valgrind/libexec/valgrind
valgrind=(target/valgrind/bin/valgrind --quiet --error-exitcode=1 --leak-check=full)
"${valgrind[@]}" "$work/tests"
on_a_screen=(xvfb-run -a -s "-screen 0 1024x768x24" bash "$c/tests/click.sh")
"${on_a_screen[@]}" "$work/player" docs/demo.obone
# Without OpenGL, whose driver compiles code as it runs, and without SDL's smooth scaling, which reads past an image that is
# one pixel wide.
export SDL_RENDER_DRIVER=software SDL_FRAMEBUFFER_ACCELERATION=0 SDL_RENDER_SCALE_QUALITY=nearest
"${on_a_screen[@]}" "${valgrind[@]}" "$work/player" docs/demo.obone
