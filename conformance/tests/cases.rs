//! One test for each conformance case, named `suite::file::case`, on our runtime and by bits, on each
//! instruction set that the processor has.
//!
//! It runs our own suite, and those that `OPENBONE_SUITE` lists, or else those in `../shared/suites`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use openbone_harness::check::{Status, check_case};
use openbone_harness::compare::Level;
use openbone_harness::port::Builtin;
use openbone_harness::report::describe;
use openbone_harness::suite::{Suite, SuiteCase};
use openbone_runtime::InstructionSet;

const HOW_TO_GET_UPSTREAM: &str =
    "clone github.com/UXCentury/open-bone and set OPENBONE_SUITE to its folder";

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    let mut trials = trials_of(&openbone_conformance::suite(), &arguments);
    match other_suites().as_slice() {
        [] => trials.push(upstream_is_absent()),
        paths => match Suite::open_all(paths) {
            Ok(suites) => {
                trials.extend(suites.iter().flat_map(|suite| trials_of(suite, &arguments)))
            }
            // As a failing test, this would be hidden by any filter.
            Err(error) => {
                eprintln!("error: cannot open the suites (see OPENBONE_SUITE): {error}");
                return ExitCode::FAILURE;
            }
        },
    }
    libtest_mimic::run(&arguments, trials).exit_code()
}

/// Relative paths count from the workspace, where cargo is run, and not from this crate, where it runs the test.
fn other_suites() -> Vec<PathBuf> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    match env::var_os("OPENBONE_SUITE").filter(|list| !list.is_empty()) {
        Some(list) => env::split_paths(&list)
            .filter(|path| path != Path::new(""))
            .map(|path| workspace.join(path))
            .collect(),
        None => Vec::from_iter(
            Some(workspace.join("../shared/suites")).filter(|shared| shared.is_dir()),
        ),
    }
}

/// A test whose name is the advice, since the harness prints no reason for an ignored one.
fn upstream_is_absent() -> Trial {
    let name = format!("upstream::to run its suite, {HOW_TO_GET_UPSTREAM}");
    let ignore = || Ok(libtest_mimic::Completion::ignored_with(HOW_TO_GET_UPSTREAM));
    Trial::ignorable_test(name, ignore).with_ignored_flag(true)
}

fn trials_of(suite: &Suite, arguments: &Arguments) -> Vec<Trial> {
    // cargo-nextest starts a process for each test, which should not read every recording.
    let wanted = arguments.filter.as_ref().filter(|_| arguments.exact);
    let mut trials = Vec::new();
    for path in suite.recordings() {
        let file = format!("{}::{}", suite.name(), path.file_stem().unwrap_or_default().display());
        if wanted.is_some_and(|name| !name.starts_with(&file)) {
            continue;
        }
        match suite.cases_of(path) {
            Ok(cases) => trials.extend(
                cases
                    .into_iter()
                    .map(|case| Trial::test(case.id().to_string(), move || run(&case))),
            ),
            Err(error) => trials.push(Trial::test(file, move || Err(error.into()))),
        }
    }
    trials
}

fn run(case: &SuiteCase) -> Result<(), Failed> {
    for set in InstructionSet::supported() {
        set.force();
        let result = check_case(case, &mut Builtin::new(), Level::Exact)?;
        if result.status != Status::Passed {
            return Err(format!("{}\non the instruction set {set:?}", describe(&result)).into());
        }
    }
    Ok(())
}
