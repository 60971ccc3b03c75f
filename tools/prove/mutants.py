#!/usr/bin/env python3
"""Counts how many of cargo-mutants' mutants of the solver conformance/ alone kills.

This compiles them all into one program, and plays only the recordings that enter a mutant's
function. Mutants that cannot be switched go to cargo-mutants itself. See docs/conformance.md.
"""

import argparse
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import switches
from switches import MUTANTS, ROOT, WORK, Body, Mutant

TREE = WORK / "tree"
TEST = ["cargo", "test", "-q", "-p", "openbone-harness", "--test", "first_failure"]
CARGO_ENV = switches.cargo_env(WORK)
CPU_SECONDS = 8
MEMORY_BYTES = 2 << 30
OUTCOMES = {0: "missed", -signal.SIGXCPU: "timeout"}


def limit() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 1))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def run_switched(mutants: list[Mutant]) -> Iterator[tuple[str, str]]:
    bodies = switches.bodies_of(mutants)
    viable = dict(enumerate(mutants))
    runner = switches.build(WORK, [*TEST, "--no-run"], viable, bodies)
    entering: dict[Body | None, list[Path]] = defaultdict(list)
    recordings = (TREE / "conformance/expected").glob("*.json")
    for path in sorted(recordings, key=lambda path: path.stat().st_size):
        # This also proves that every case passes with no mutant on.
        env = os.environ | {"ENTERED": "1"}
        for function in subprocess.check_output([runner, path], env=env, preexec_fn=limit).split():
            entering[bodies[int(function)]].append(path)
    for number, mutant in enumerate(mutants):
        if number not in viable:
            yield "unviable", mutant.name
        elif paths := entering[mutant.body]:
            env = os.environ | {"MUTANT": str(number)}
            run = subprocess.run(
                [runner, *paths], env=env, capture_output=True, preexec_fn=limit, check=False
            )
            yield OUTCOMES.get(run.returncode, "caught"), mutant.name
        else:
            yield "missed", mutant.name


def run_one_by_one(mutants: list[Mutant]) -> Iterator[tuple[str, str]]:
    names = [mutant.name for mutant in mutants]
    picks = ["--re=^" + re.sub(r"([][\\.+*?()|{}^$])", r"\\\1", name) + "$" for name in names]
    options = ["--in-place", "--baseline=skip", "--timeout=60", "--output", str(WORK), *picks]
    # Takes the switches out. New times of change make cargo see that.
    shutil.copytree(
        ROOT / "runtime", TREE / "runtime", dirs_exist_ok=True, copy_function=shutil.copy
    )
    # The baseline: cargo-mutants would look for the runner in the mutated package.
    subprocess.run(TEST, cwd=TREE, env=CARGO_ENV, check=True)
    cargo = subprocess.run(
        MUTANTS + options, cwd=TREE, env=CARGO_ENV, stdout=sys.stderr, check=False
    )
    # 2 and 3 mean that some were missed or timed out.
    if cargo.returncode not in (0, 2, 3):
        sys.exit("cargo-mutants failed")
    # cargo-mutants 27 runs every "delete field" mutant as well, whatever `--re` says.
    for outcome in ("caught", "timeout", "missed", "unviable"):
        listed = (WORK / f"mutants.out/{outcome}.txt").read_text().splitlines()
        yield from ((outcome, name) for name in listed if name in names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, help="take a sample of this size instead of all")
    parser.add_argument("--seed", type=int, default=0, help="chooses the sample")
    parser.add_argument("--only", type=Path, help="a file with the names of the mutants to run")
    parser.add_argument("--plain", action="store_true", help="leave all to cargo-mutants")
    options = parser.parse_args()

    mutants = switches.list_mutants()
    if options.only:
        names = options.only.read_text().splitlines()
        mutants = [mutant for mutant in mutants if mutant.name in names]
    if options.count:
        mutants = switches.sample(mutants, options.count, options.seed)
    switched = [mutant for mutant in mutants if mutant.body and not options.plain]
    others = [mutant for mutant in mutants if mutant not in switched]

    switches.copy_tree(WORK)
    counts: Counter[str] = Counter()
    for run, share in (run_switched, switched), (run_one_by_one, others):
        for outcome, name in run(share) if share else ():
            counts[outcome] += 1
            print(f"{outcome:8} {name}", flush=True)
    killed = counts["caught"] + counts["timeout"]
    viable = killed + counts["missed"]
    print(f"\n{dict(counts)}\nkilled {killed} of {viable}: {killed / max(viable, 1):.1%}")


if __name__ == "__main__":
    main()
