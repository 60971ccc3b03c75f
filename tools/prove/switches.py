"""Compiles many of cargo-mutants' mutants of the solver into one program.

A build for each mutant takes most of cargo-mutants' time. Here each is a copy of its function's
body behind a switch. `MUTANT=3,17` in the environment turns on those with these numbers, at most
one in each function.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "target/mutants"
MUTANTS = ["cargo", "mutants", "-p", "openbone-runtime"]

SWITCH = """
/// The mutant of `function` that is on. With `ENTERED` set, says that the function was entered.
fn chosen_mutant(function: usize) -> Option<usize> {
    use std::sync::{LazyLock, Once};
    const FUNCTION_OF: &[usize] = &OWNERS;
    static CHOSEN: LazyLock<([Option<usize>; FUNCTIONS], bool)> = LazyLock::new(|| {
        let mut chosen = [None; FUNCTIONS];
        for number in std::env::var("MUTANT").unwrap_or_default().split_terminator(',') {
            let number: usize = number.parse().expect("MUTANT is a list of numbers");
            chosen[FUNCTION_OF[number]] = Some(number);
        }
        (chosen, std::env::var_os("ENTERED").is_some())
    });
    static ENTERED: [Once; FUNCTIONS] = [const { Once::new() }; FUNCTIONS];
    if CHOSEN.1 {
        ENTERED[function].call_once(|| println!("{function}"));
    }
    CHOSEN.0[function]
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
    key: str
    """File, function, change and the line's text, between tabs. Moving the line keeps it."""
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
        # The compiler blames the signature for this one, which yields `&mut T` in place of `&T`.
        if body and body.is_iterator and "Box::leak" in listed["replacement"]:
            body = None
    start, end = offsets(listed["span"])
    line = source[source.rfind("\n", 0, start) + 1 : start]
    line += f"«{source[start:end]}»" + source[end : source.index("\n", end)]
    is_whole = listed["genre"] == "FnValue"
    key = [
        listed["file"].removeprefix("runtime/src/"),
        function["function_name"] if function else "",
        listed["replacement"] or "nothing",
        "«the body»" if is_whole else line,
    ]
    text = "\t".join(" ".join(part.split()) for part in key)
    return Mutant(listed["name"], text, start, end, listed["replacement"], body)


def list_mutants() -> list[Mutant]:
    listed = json.loads(subprocess.check_output([*MUTANTS, "--list", "--json"], cwd=ROOT))
    return [read_mutant(mutant) for mutant in listed]


def sample(mutants: list[Mutant], count: int, seed: int) -> list[Mutant]:
    """Draws by a hash of each key, so that a change to the solver leaves most of a sample as it is."""
    seen: Counter[str] = Counter()

    def lot(mutant: Mutant) -> bytes:
        seen[mutant.key] += 1
        return hashlib.sha256(f"{seed} {seen[mutant.key]} {mutant.key}".encode()).digest()

    return sorted(mutants, key=lot)[:count]


def cargo_env(work: Path) -> dict[str, str]:
    return os.environ | {
        "CARGO_TARGET_DIR": str(work / "build"),
        "CARGO_PROFILE_DEV_DEBUG": "false",
    }


def copy_tree(work: Path) -> Path:
    """Copies the repository, with the harness's own build of the runtime kept clear of mutants."""
    tree = work / "tree"
    shutil.rmtree(tree, ignore_errors=True)
    ignore = shutil.ignore_patterns(".git", "target", "node_modules")
    shutil.copytree(ROOT, tree, ignore=ignore, copy_function=shutil.copy)
    shutil.copytree(ROOT / "runtime/src", tree / "unmutated/src", copy_function=shutil.copy)
    script = tree / "harness/probe/build.rs"
    script.write_text(script.read_text().replace('"../../runtime"', '"../../unmutated"'))
    return tree


def write_switches(tree: Path, mutants: dict[int, Mutant], bodies: list[Body]) -> None:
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
            owners = [0] * (max(mutants, default=0) + 1)
            for number, mutant in mutants.items():
                owners[number] = bodies.index(mutant.body) if mutant.body else 0
            text += SWITCH.replace("FUNCTIONS", str(len(bodies))).replace("OWNERS", str(owners))
            text = "#![allow(warnings, unconditional_panic, arithmetic_overflow)]\n" + text
        (tree / file).write_text(text.replace("#[inline(always)]", "#[inline]"))


def blamed(tree: Path, error: dict[str, Any]) -> int:
    """The mutant in which the compiler found `error`."""
    for span in sorted(error["spans"], key=lambda span: not span["is_primary"]):
        while span["expansion"]:
            span = span["expansion"]["span"]
        before = (tree / span["file_name"]).read_bytes()[: span["byte_start"]]
        marks = re.findall(rb"//mutant ?(\d*)", before)
        if marks and marks[-1]:
            return int(marks[-1])
    sys.exit(f"an error outside every mutant:\n{error['rendered']}")


def bodies_of(mutants: list[Mutant]) -> list[Body]:
    return list(dict.fromkeys(mutant.body for mutant in mutants if mutant.body))


def build(work: Path, command: list[str], mutants: dict[int, Mutant], bodies: list[Body]) -> str:
    """Returns the program's path, and removes from `mutants` those that do not compile."""
    tree, env = work / "tree", cargo_env(work)
    command = [*command, "--message-format=json"]
    while True:
        write_switches(tree, mutants, bodies)
        cargo = subprocess.run(command, cwd=tree, env=env, capture_output=True, check=False)
        lines = [json.loads(line) for line in cargo.stdout.splitlines()]
        if cargo.returncode == 0:
            return next(str(line["executable"]) for line in lines if line.get("executable"))
        messages = [line["message"] for line in lines if "message" in line]
        unviable = {blamed(tree, m) for m in messages if m["level"] == "error" and m["spans"]}
        if not unviable:
            sys.exit(cargo.stderr.decode())
        for number in unviable:
            del mutants[number]
