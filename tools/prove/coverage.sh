#!/usr/bin/env bash
# Prints the runtime's line coverage by conformance/ alone. See docs/conformance.md.
# Needs llvm-profdata and llvm-cov on PATH, of the LLVM version that `rustc -vV` names.
set -euo pipefail

# Cargo runs this script again around rustc, so that only the workspace's own crates are instrumented.
if [[ ${1:-} == *rustc* ]]; then
    exec "$@" -C instrument-coverage
fi

script=$(realpath "$0")
cd "$(dirname "$script")/../.."
profiles=$(mktemp -d)
trap 'rm -r "$profiles"' EXIT
export RUSTC_WORKSPACE_WRAPPER=$script LLVM_PROFILE_FILE=$profiles/%p.profraw

runner=$(cargo test -p openbone-harness --test first_failure --no-run --message-format json-render-diagnostics |
    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')
"$runner"
llvm-profdata merge -sparse "$profiles"/*.profraw -o "$profiles/all"
llvm-cov export -format lcov -instr-profile "$profiles/all" "$runner" runtime/src >target/conformance.lcov

# The harness's markers are compiled to nothing here, so their lines are left out.
awk -F '[:,]' '
    /^SF:/ {
        split("", is_marker); path = substr($0, 4)
        for (number = 1; (getline text < path) > 0; number++)
            if (path ~ /(marks|hooks)\.rs$/ || text ~ /^ *(rule|probed)!\(/) is_marker[number] = 1
        close(path)
    }
    /^DA:/ && ($2 in is_marker) { next }
    /^SF:/ { sub(/.*runtime\/src\//, ""); sub(/^audio\/mixer/, "mixer"); sub(/(\/.*|\.rs)$/, ""); module = $0 }
    /^DA:/ { lines[module]++; covered[module] += ($3 > 0) }
    function row(name, part, all) { return sprintf("%-12s %5d of %5d  %5.1f%%", name, part, all, 100 * part / all) }
    END {
        for (module in lines) {
            print row(module, covered[module], lines[module]) | "sort"
            whole += lines[module]; whole_covered += covered[module]
            if (module ~ /^(animation|audio|constraint|draw|machine|math|particles|pose|text)$/) {
                solver += lines[module]; solver_covered += covered[module]
            }
        }
        close("sort")
        print "\n" row("the solver", solver_covered, solver)
        print row("with rig", solver_covered + covered["rig"], solver + lines["rig"])
        print row("everything", whole_covered, whole)
    }' target/conformance.lcov
