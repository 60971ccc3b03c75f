#!/usr/bin/env python3
"""Counts how many of cargo-mutants' mutants of the solver conformance/ alone kills.

A build for each mutant takes most of cargo-mutants' time. This compiles them all into one program,
each as a copy of its function's body behind a switch, and plays only the recordings that enter that
function. Mutants that cannot be switched go to cargo-mutants itself. See docs/conformance.md.
"""

import argparse
import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "target/mutants"
TREE = WORK / "tree"
MUTANTS = ["cargo", "mutants", "-p", "openbone-runtime"]
TEST = ["cargo", "test", "-q", "-p", "openbone-harness", "--test", "first_failure"]
CARGO_ENV = os.environ | {
    "CARGO_TARGET_DIR": str(WORK / "build"),
    "CARGO_PROFILE_DEV_DEBUG": "false",
}
CPU_SECONDS = 8
MEMORY_BYTES = 2 << 30
OUTCOMES = {0: "missed", -signal.SIGXCPU: "timeout"}

SWITCH = """
/// The mutant that is on. With none, says that `function` was entered.
fn chosen_mutant(function: usize) -> Option<usize> {
    use std::sync::{LazyLock, Once};
    static CHOSEN: LazyLock<Option<usize>> =
        LazyLock::new(|| std::env::var("MUTANT").ok()?.parse().ok());
    static ENTERED: [Once; FUNCTIONS] = [const { Once::new() }; FUNCTIONS];
    if CHOSEN.is_none() {
        ENTERED[function].call_once(|| println!("{function}"));
    }
    *CHOSEN
}
"""


@dataclass(frozen=True)
class Body:
    """A function's body, braces included, as offsets into its file."""

    file: str
    start: int
    end: int
    is_iterator: bool

    def wrapping(self) -> tuple[str, str]:
        """What goes around each copy, so that all give the one type that `impl Iterator` needs."""
        return ("Vec::from_iter(", ").into_iter()") if self.is_iterator else ("", "")


@dataclass(frozen=True)
class Mutant:
    name: str
    start: int
    end: int
    replacement: str
    body: Body | None
    """None if no switch can be put around it: in a constant or a `const fn`."""


def read_mutant(listed: dict[str, Any]) -> Mutant:
    source = (ROOT / listed["file"]).read_text()
    lines = source.split("\n")

    def offsets(span: dict[str, dict[str, int]]) -> list[int]:
        ends = span["start"], span["end"]
        return [sum(map(len, lines[: e["line"] - 1])) + e["line"] + e["column"] - 2 for e in ends]

    body, function = None, listed["function"]
    if function:
        first, last = offsets(function["span"])
        opening = re.compile(r"(const )?fn \w.*?\{(?=\n)", re.DOTALL).search(source, first, last)
        if opening and not opening[1]:
            is_iterator = re.match(r"-> impl \w*Iterator", function["return_type"]) is not None
            body = Body(listed["file"], opening.end() - 1, last, is_iterator)
    start, end = offsets(listed["span"])
    return Mutant(listed["name"], start, end, listed["replacement"], body)


def write_switches(mutants: dict[int, Mutant], bodies: list[Body]) -> None:
    """Puts each mutant on lines of its own, between comments that hold its number."""
    for path in (ROOT / "runtime/src").rglob("*.rs"):
        file = path.relative_to(ROOT).as_posix()
        source = text = path.read_text()
        insertions = []
        for function, body in enumerate(bodies):
            if body.file != file:
                continue
            before, after = body.wrapping()
            arms = "".join(
                f"\n//mutant {number}\nSome({number}) => return {before}{source[body.start : m.start]}"
                f" {m.replacement} {source[m.end : body.end]}{after},\n//mutant\n"
                for number, m in mutants.items()
                if m.body == body
            )
            switch = f"match crate::chosen_mutant({function}) {{{arms} _ => {{}} }};"
            insertions += [(body.start, "{" + switch + before), (body.end, after + "}")]
        for offset, insertion in sorted(insertions, reverse=True):
            text = text[:offset] + insertion + text[offset:]
        if file == "runtime/src/lib.rs":
            text += SWITCH.replace("FUNCTIONS", str(len(bodies)))
            text = "#![allow(warnings, unconditional_panic, arithmetic_overflow)]\n" + text
        (TREE / file).write_text(text.replace("#[inline(always)]", "#[inline]"))


def blamed(error: dict[str, Any]) -> int:
    """The mutant in which the compiler found `error`."""
    for span in sorted(error["spans"], key=lambda span: not span["is_primary"]):
        while span["expansion"]:
            span = span["expansion"]["span"]
        before = (TREE / span["file_name"]).read_bytes()[: span["byte_start"]]
        marks = re.findall(rb"//mutant ?(\d*)", before)
        if marks and marks[-1]:
            return int(marks[-1])
    sys.exit(f"an error outside every mutant:\n{error['rendered']}")


def build(mutants: dict[int, Mutant], bodies: list[Body]) -> str:
    """Returns the runner's path, and removes from `mutants` those that do not compile."""
    command = [*TEST, "--no-run", "--message-format=json"]
    while True:
        write_switches(mutants, bodies)
        cargo = subprocess.run(command, cwd=TREE, env=CARGO_ENV, capture_output=True, check=False)
        lines = [json.loads(line) for line in cargo.stdout.splitlines()]
        if cargo.returncode == 0:
            return next(str(line["executable"]) for line in lines if line.get("executable"))
        messages = [line["message"] for line in lines if "message" in line]
        unviable = {blamed(m) for m in messages if m["level"] == "error" and m["spans"]}
        if not unviable:
            sys.exit(cargo.stderr.decode())
        for number in unviable:
            del mutants[number]


def limit() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS + 1))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def run_switched(mutants: list[Mutant]) -> Iterator[tuple[str, str]]:
    bodies = list(dict.fromkeys(mutant.body for mutant in mutants if mutant.body))
    viable = dict(enumerate(mutants))
    runner = build(viable, bodies)
    entering: dict[Body | None, list[Path]] = defaultdict(list)
    recordings = (TREE / "conformance/expected").glob("*.json")
    for path in sorted(recordings, key=lambda path: path.stat().st_size):
        # This also proves that every case passes with no mutant on.
        for function in subprocess.check_output([runner, path], preexec_fn=limit).split():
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

    listed = json.loads(subprocess.check_output([*MUTANTS, "--list", "--json"], cwd=ROOT))
    if options.only:
        names = options.only.read_text().splitlines()
        listed = [mutant for mutant in listed if mutant["name"] in names]
    if options.count:
        listed = random.Random(options.seed).sample(listed, options.count)
    mutants = [read_mutant(mutant) for mutant in listed]
    switched = [mutant for mutant in mutants if mutant.body and not options.plain]
    others = [mutant for mutant in mutants if mutant not in switched]

    shutil.rmtree(TREE, ignore_errors=True)
    shutil.copytree(ROOT, TREE, ignore=shutil.ignore_patterns(".git", "target", "node_modules"))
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
