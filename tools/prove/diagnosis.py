#!/usr/bin/env python3
"""Measures how often `obone check` names the right cause, on wrong ports made from mutants.

A sample of the solver's mutants is compiled into one port. Each that fails a case is a wrong port,
and labels.tsv has the rules that it breaks. See docs/diagnosis.md.
"""

import argparse
import hashlib
import json
import random
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import switches
from switches import ROOT, Mutant

LABELS = Path(__file__).with_name("labels.tsv")
TUNING = Path(__file__).with_name("labels-tuning.tsv")
PORT = Path(__file__).with_name("wrong-port.rs")
# With the features of `obone`, a copy of its build folder spares building the dependencies.
BUILD = ["cargo", "build", "--release", "-p", "openbone-cli", "-p", "openbone-session"]
BUILD += ["--bin", PORT.stem]
BUILD += ["--config", "profile.release.package.openbone-runtime.codegen-units=16"]
MEMORY_KIB = 2 << 20
RUN_SECONDS = 300
CONTEXT_LINES = 12


@dataclass(frozen=True)
class Fault:
    """A mutant that the port has."""

    number: int
    name: str
    key: str

    def function(self) -> list[str]:
        return self.key.split("\t")[:2]


@dataclass(frozen=True)
class Run:
    """What `obone check` made of a port with these faults."""

    faults: tuple[Fault, ...]
    failed: int | None
    """None if it gave no report."""
    causes: list[tuple[str | None, int]]
    """Each with its rule and its number of cases."""
    alternatives: list[str]
    """The other rules that the first cause names."""

    def numbers(self) -> str:
        return ",".join(str(fault.number) for fault in self.faults)

    def names_within(self, places: int, rules: set[str]) -> bool:
        return any(rule in rules for rule, _ in self.causes[:places])


def code_around(mutant: Mutant) -> str:
    """The mutated place. The harness's markers are left out, since they would suggest a label."""
    assert mutant.body
    source = (ROOT / mutant.body.file).read_text()

    def lines(text: str) -> list[str]:
        marks = ("rule!(", "shared!(", "about!(", "probed!(")
        return [line for line in text.split("\n") if not line.lstrip().startswith(marks)]

    start = source.rfind("\n", 0, source.rfind("fn ", 0, mutant.body.start)) + 1
    before = lines(source[start : mutant.start])[-CONTEXT_LINES:]
    changed = lines(source[mutant.start : mutant.end])
    after = lines(source[mutant.end : mutant.body.end])[: CONTEXT_LINES // 2]
    return "{}«{}»{}".format(*("\n".join(part) for part in (before, changed, after)))


def draw(options: argparse.Namespace) -> list[Mutant]:
    """Only a run with the tuning labels draws mutants that have one, even in a file of another name."""

    def change(key: str) -> str:
        return key.split("\t", 1)[1]

    is_tuning = options.labels.resolve() == TUNING.resolve()
    tuned = set(map(change, read_labels(TUNING)))
    mutants = [it for it in switches.list_mutants() if (change(it.key) in tuned) == is_tuning]
    return switches.sample(mutants, options.count, options.seed)


def sources_digest() -> str:
    digest = hashlib.sha256()
    for folder in "runtime/src", "harness/session/src":
        for path in sorted((ROOT / folder).rglob("*.rs")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def build_port(folder: Path, options: argparse.Namespace) -> list[Fault]:
    """Leaves the port in `folder`, unless it is there for these sources, and returns its faults."""
    manifest, digest = folder / "faults.json", sources_digest()
    if manifest.exists():
        kept = json.loads(manifest.read_text())
        if options.keep or kept["sources"] == digest:
            return [Fault(**fault) for fault in kept["faults"]]
    print(f"building {folder / 'port'}", file=sys.stderr)
    drawn = draw(options)
    viable = {number: mutant for number, mutant in enumerate(drawn) if mutant.body}
    session = switches.copy_tree(options.work) / "harness/session"
    (session / "src/bin").mkdir()
    shutil.copy(PORT, session / "src/bin")
    with (session / "Cargo.toml").open("a") as package:
        package.write("\n[dependencies.base64]\nworkspace = true\n")
    program = switches.build(options.work, BUILD, viable, switches.bodies_of(drawn))
    faults = [Fault(number, m.name, m.key) for number, m in viable.items()]
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "reports").mkdir(parents=True)
    shutil.copy(program, folder / "port")
    manifest.write_text(json.dumps({"sources": digest, "faults": list(map(asdict, faults))}))
    return faults


def check(folder: Path, options: argparse.Namespace, faults: tuple[Fault, ...]) -> Run:
    """Also leaves the report in the folder."""
    nothing = Run(faults, None, [], [])
    limits = f"ulimit -c 0; ulimit -v {MEMORY_KIB}; ulimit -t {RUN_SECONDS}"
    port = f"{limits}; MUTANT={nothing.numbers()} exec {shlex.quote(str(folder / 'port'))}"
    command = [options.obone, "check", "--port", port, "--format=json"]
    command += ["--timeout", str(options.timeout)]
    path = folder / f"reports/{nothing.numbers() or 'none'}.json"
    with path.open("wb") as out, subprocess.Popen(command, stdout=out) as obone:
        try:
            obone.wait(RUN_SECONDS)
        except subprocess.TimeoutExpired:
            # Unlike a kill, this lets it end its port.
            obone.terminate()
    try:
        report = json.loads(path.read_bytes())
    except json.JSONDecodeError:
        return nothing
    causes = [(cause["rule"], len(cause["cases"])) for cause in report.get("causes", [])]
    alternatives = report["causes"][0]["alternatives"] if causes else []
    return Run(faults, report["failed"], causes, alternatives)


def read_pages() -> dict[str | None, str]:
    """The page of the specification that each rule is on."""
    pages = sorted((ROOT / "spec").glob("*.md"))
    headings = ((page, re.findall(r"^## (\S+)$", page.read_text(), re.MULTILINE)) for page in pages)
    return {rule: page.name for page, rules in headings for rule in rules}


def read_labels(path: Path) -> dict[str, set[str]]:
    pages, labels = read_pages(), {}
    for line in path.read_text().splitlines():
        if line and not line.startswith("#"):
            rules, key = line.split("\t", 1)
            labels[key] = set(rules.split())
            if not rules or any(rule not in pages for rule in labels[key]):
                sys.exit(f"{path}: this line does not start with rules: {line}")
    return labels


def draw_triples(
    faults: list[Fault], labels: dict[str, set[str]], count: int, seed: int
) -> list[tuple[Fault, ...]]:
    """Each is three faults, in different functions and of different rules."""
    dice = random.Random(seed)
    triples: list[tuple[Fault, ...]] = []
    while len(triples) < count:
        picked: list[Fault] = []
        for fault in dice.sample(faults, len(faults)):
            if len(picked) < 3 and all(
                fault.function() != other.function() and not labels[fault.key] & labels[other.key]
                for other in picked
            ):
                picked.append(fault)
        if len(picked) < 3:
            sys.exit("the sample has too few wrong ports for triples")
        triples.append(tuple(picked))
    return triples


def show_miss(what: str, run: Run, labels: dict[str, set[str]]) -> None:
    print(f"{what}: MUTANT={run.numbers()}, {run.failed} cases fail")
    for fault in run.faults:
        print(f"    {fault.name}\n        is {' or '.join(sorted(labels[fault.key]))}")
    causes = ", ".join(f"{rule or 'no rule'} ({cases})" for rule, cases in run.causes[:5])
    more = f" and {len(run.causes) - 5} more" if len(run.causes) > 5 else ""
    print(f"    causes: {causes or 'none'}{more}" if run.failed else "    obone gave no report")


def share(what: str, hits: int, runs: list[Run]) -> str:
    return f"{what}: {hits} of {len(runs)}, {hits / max(len(runs), 1):.1%}"


def score(singles: list[Run], triples: list[Run], labels: dict[str, set[str]]) -> None:
    right = single = found = named = on_page = 0
    pages = read_pages()
    for run in singles:
        rules = labels[run.faults[0].key]
        is_right = run.names_within(1, rules)
        named += is_right or not rules.isdisjoint(run.alternatives)
        on_page += any(pages.get(it) == pages[rule] for it, _ in run.causes[:1] for rule in rules)
        right, single = right + is_right, single + (len(run.causes) == 1)
        if not is_right or len(run.causes) != 1:
            show_miss("several causes" if is_right else "wrong first cause", run, labels)
    for run in triples:
        if all(run.names_within(4, labels[fault.key]) for fault in run.faults):
            found += 1
        else:
            show_miss("a fault of three is missed", run, labels)
    print("\n" + share("the first cause is a right rule", right, singles))
    print(share("it or a rule that it says fits nearly as well is", named, singles))
    print(share("it is on the page of a right rule", on_page, singles))
    print(share("one fault gives one cause", single, singles))
    if triples:
        print(share("three faults are among the first four causes", found, triples))
    several = sum(len(labels[run.faults[0].key]) > 1 for run in singles)
    print(share("faults that are labelled with more than one rule", several, singles))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--count", type=int, required=True, help="how many mutants to draw")
    add("--seed", type=int, required=True, help="chooses the sample and the triples")
    add("--triples", type=int, default=0, help="how many ports with three faults to try")
    add("--obone", type=Path, default=ROOT / "target/release/obone", help="the harness to measure")
    add("--labels", type=Path, default=LABELS, help="the right rules of each mutant")
    add("--unlabelled", action="store_true", help="only print the mutants that lack a label")
    add("--work", type=Path, default=switches.WORK, help="where builds and reports are kept")
    add("--keep", action="store_true", help="use a kept port even if the sources have changed")
    add("--timeout", type=float, default=2, help="the seconds that the port has for a case")
    add("--jobs", type=int, default=1, help="how many ports are checked at once")
    options = parser.parse_args()
    options.work = options.work.resolve()
    if not options.obone.is_file() and not options.unlabelled:
        parser.error(f"{options.obone} is missing: run `cargo build --release`")
    options.obone = options.obone.resolve()
    return options


def main() -> None:
    options = parse_options()
    labels = read_labels(options.labels)
    if options.unlabelled:
        for mutant in draw(options):
            if mutant.body and mutant.key not in labels:
                print(f"{mutant.name}\n{code_around(mutant)}\nRULES\t{mutant.key}\n")
        return

    folder = options.work / f"seed-{options.seed}-count-{options.count}"
    faults = build_port(folder, options)

    def check_all(ports: list[tuple[Fault, ...]]) -> list[Run]:
        with ThreadPoolExecutor(options.jobs) as pool:
            return list(pool.map(lambda port: check(folder, options, port), ports))

    if check(folder, options, ()).failed != 0:
        sys.exit(f"the port fails with no mutant on: see {folder / 'reports/none.json'}")
    wrong = [run for run in check_all([(fault,) for fault in faults]) if run.failed != 0]
    unlabelled = [run.faults[0] for run in wrong if run.faults[0].key not in labels]
    singles = [run for run in wrong if run.faults[0].key in labels]
    scored = [run.faults[0] for run in singles]
    score(singles, check_all(draw_triples(scored, labels, options.triples, options.seed)), labels)
    print(
        f"left out of {options.count}: {options.count - len(faults)} that do not compile or are"
        f" in constants, {len(faults) - len(wrong)} that fail no case,"
        f" {len(unlabelled)} without a label"
    )


if __name__ == "__main__":
    main()
