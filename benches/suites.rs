//! How the harness's time and memory grow with a suite: `cargo bench --bench suites`. It prints a Markdown table.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use openbone_harness::check::{self, KnownFailures, Options, Subject};
use openbone_harness::compare::Level;
use openbone_harness::port::{Builtin, PortSpec};
use openbone_harness::record::record;
use openbone_harness::recording::{Case, CaseKind, Recording};
use openbone_harness::suite::Suite;

const DOCUMENT: &[u8] = include_bytes!("../runtime/examples/lamp.obone");
const TURNS: usize = 3;

/// Does what is timed, in a folder that `prepare` has filled for this many cases.
type Job = fn(&Path, usize) -> Result<()>;

const JOBS: [(&str, Job); 5] = [
    ("`check`, a file for each case", |folder, _| check(&folder.join("files"), None, "")),
    ("`check`, all cases in one file", |folder, _| check(&folder.join("cases"), None, "")),
    ("`check --dumps`, one file", |folder, _| {
        check(&folder.join("cases"), Some(folder.join("dumps")), "")
    }),
    ("`check --known-failures`, every case listed", |folder, count| {
        let list: String = (0..count).map(|index| format!("cases::all::case{index}\n")).collect();
        check(&folder.join("cases"), None, &list)
    }),
    ("`record`", |_, count| {
        Ok(record(recording(count), DOCUMENT, &mut Builtin::new(), std::io::sink())?)
    }),
];

fn main() -> Result<()> {
    // `cargo test` only sees that it runs.
    let small = if std::env::args().any(|word| word == "--bench") { 500 } else { 2 };
    let counts = [small, 10 * small];
    let folders = [prepare(counts[0])?, prepare(counts[1])?];
    println!(
        "| Work | {} cases | {} cases | Time | Memory |\n|---|--:|--:|--:|--:|",
        counts[0], counts[1]
    );
    // Only the allocations of one thread are counted, so that has to do all the work.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    for (name, job) in JOBS {
        let mut best = [(Duration::MAX, 0); 2];
        for side in (0..2).cycle().take(2 * TURNS) {
            let (start, mut result) = (Instant::now(), Ok(()));
            let work = || result = job(folders[side].path(), counts[side]);
            let memory = pool.install(|| allocation_counter::measure(work));
            best[side] = (best[side].0.min(start.elapsed()), memory.bytes_max);
            result?;
        }
        let [few, many] = best.map(|(time, bytes)| {
            format!("{:.2} s, {:.1} MB", time.as_secs_f64(), bytes as f64 / 1e6)
        });
        let (time, memory) =
            (best[1].0.div_duration_f64(best[0].0), best[1].1 as f64 / best[0].1 as f64);
        println!("| {name} | {few} | {many} | {time:.1}× | {memory:.1}× |");
    }
    Ok(())
}

/// Cases of two seconds each, which come to some 8 KB of samples.
fn recording(count: usize) -> Recording {
    let kind = CaseKind::Animation { skin: None, animation: "sway".into(), duration: 2.0 };
    let mut recording = Recording::new("lamp", "../lamp.obone");
    recording.cases.extend((0..count).map(|index| Case::new(format!("case{index}"), kind.clone())));
    recording
}

fn prepare(count: usize) -> Result<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    let write = |path: String, bytes: &[u8]| {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| fs::write(path, bytes))
    };
    let [mut one, mut all] = [Vec::new(), Vec::new()];
    record(recording(1), DOCUMENT, &mut Builtin::new(), &mut one)?;
    record(recording(count), DOCUMENT, &mut Builtin::new(), &mut all)?;
    write("lamp.obone".into(), DOCUMENT)?;
    write("cases/all.json".into(), &all)?;
    write("dumps/all.json".into(), &all)?;
    (0..count).try_for_each(|index| write(format!("files/{index}.json"), &one))?;
    Ok(folder)
}

fn check(suite: &Path, dumps: Option<PathBuf>, known_failures: &str) -> Result<()> {
    let cases = Suite::open(suite)?.cases()?;
    let mut options = Options::new(Level::Tolerance);
    options.known_failures = KnownFailures::from_bytes(known_failures.as_bytes(), &cases)?;
    let subject = dumps.map_or(Subject::Port(PortSpec::Builtin), Subject::Dumps);
    let report = check::run(&cases, &subject, &options, &|_| {})?;
    ensure!(report.is_success() == known_failures.is_empty(), "{}", report.verdict());
    Ok(())
}
