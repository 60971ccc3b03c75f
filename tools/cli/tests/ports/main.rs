//! Ports that misbehave, or only seem to. Started with `--mock QUIRK`, this program is such a port.

mod causes;
mod mock;
#[allow(dead_code)]
#[path = "../harness/sandbox.rs"]
mod sandbox;
mod verdicts;

use std::env;
use std::fs::{File, TryLockError};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use sandbox::{DOCUMENT, Output, RECORDING, Sandbox};

/// Quirks that are no failure.
const HARMLESS: [&str; 5] = ["banner", "impatient", "windows", "chatter", "linger"];

/// Faults in one case, and what the report has to say of each.
const FAULTS: [(&str, &str); 8] = [
    ("crash", "| index out of bounds"),
    ("exit", "exited before its reply"),
    ("hang", "did not come within 3 s"),
    ("garbage", r"\u{1b}[31mplaying…"),
    ("indented", "each reply on one line"),
    ("error", "null pointer"),
    ("two-replies", "one line for each request"),
    ("endless-line", "endless line"),
];

fn main() -> ExitCode {
    if let [_, flag, quirk] = &Vec::from_iter(env::args())[..]
        && flag == "--mock"
    {
        mock::run(quirk);
        return ExitCode::SUCCESS;
    }
    let mut trials = vec![
        trial("a_slow_start_does_not_count_against_a_case", slow_start),
        trial("a_port_that_has_hung_is_waited_for_less", hangs),
        trial("a_decimal_comma_is_blamed_on_the_locale", decimal_comma),
        trial("a_bare_sample_is_named", bare_sample),
        trial("a_port_that_does_not_start_fails_its_cases", bad_starts),
        trial("what_a_port_lacks_is_unsupported", unsupported),
        trial("a_port_without_detail_is_compared_on_the_rest", no_features),
        trial("a_crash_is_not_a_refusal", refusals),
    ];
    trials.extend(verdicts::TESTS.map(|(name, test)| trial(&format!("verdicts::{name}"), test)));
    trials.extend(causes::TESTS.map(|(name, test)| trial(&format!("causes::{name}"), test)));
    #[cfg(unix)]
    trials.push(trial("ending_the_harness_ends_the_port", interrupted));
    trials.extend(
        HARMLESS.map(|quirk| trial(&format!("harmless::{quirk}"), move || harmless(quirk))),
    );
    trials.extend(
        FAULTS.map(|(quirk, cause)| trial(&format!("fault::{quirk}"), move || fault(quirk, cause))),
    );
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: &str, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn port(quirk: &str) -> String {
    format!("\"{}\" --mock {quirk}", env::current_exe().unwrap().display())
}

#[track_caller]
fn check(sandbox: &Sandbox, status: i32, quirk: &str, more: &[&str]) -> Output {
    let output = sandbox
        .run(status, &[&["check", "suite", "--exact", "--port", &port(quirk)], more].concat());
    assert_helper_ends(sandbox);
    output
}

fn harmless(quirk: &str) {
    check(&Sandbox::new(), 0, quirk, &[]).ends("3 passed, 0 failed");
}

fn fault(quirk: &str, cause: &str) {
    let timeout = if quirk == "hang" { "3" } else { "60" };
    let output = check(&Sandbox::new(), 1, quirk, &["--timeout", timeout]);
    output
        .says("FAIL suite::lamp::animation")
        .says(cause)
        .says("| my last words")
        .ends("2 passed, 1 failed");
}

fn slow_start() {
    check(&Sandbox::new(), 0, "slow-start", &["--timeout", "3"]).ends("3 passed, 0 failed");
}

fn hangs() {
    let options = ["--timeout", "6", "--jobs", "1", "--verbose"];
    check(&Sandbox::new(), 1, "never-samples", &options)
        .says("did not come within 6 s")
        .says("It had hung before, so it did not get the whole 6 s")
        .ends("0 passed, 3 failed");
}

fn decimal_comma() {
    check(&Sandbox::new(), 1, "decimal-comma", &[]).says("locale").ends("0 passed, 3 failed");
}

fn bare_sample() {
    check(&Sandbox::new(), 1, "bare-sample", &[]).says("wrap it").ends("0 passed, 3 failed");
}

fn bad_starts() {
    let sandbox = Sandbox::new();
    check(&sandbox, 1, "fail-once", &[])
        .says("exited before the handshake")
        .ends("2 passed, 1 failed");
    check(&sandbox, 1, "broken-build", &[]).says("';' expected").ends("0 passed, 3 failed");
    check(&sandbox, 1, "mute", &["--start-timeout", "0.2"])
        .says("flush")
        .ends("0 passed, 3 failed");
    check(&sandbox, 2, "future", &[]).says("speaks protocol 2");
    if cfg!(unix) {
        sandbox.run(2, &["check", "suite", "--port", "./no-such-port"]).says("no-such-port");
    }
}

fn unsupported() {
    let sandbox = Sandbox::new();
    check(&sandbox, 0, "no-machines", &[])
        .says("call `useStateMachine`")
        .ends("1 unsupported\n2 passed, 0 failed");
    check(&sandbox, 1, "no-calls", &[])
        .says("no sample could be compared")
        .ends("3 unsupported\n0 passed, 0 failed");
    sandbox
        .run(2, &["record", DOCUMENT, "--port", &port("no-machines")])
        .says("call `useStateMachine`");
    sandbox
        .run(2, &["bench", DOCUMENT, "--animation", "nod", "--port", &port("no-machines")])
        .says("call `bench`");
}

fn no_features() {
    let sandbox = Sandbox::new();
    let output = check(&sandbox, 0, "no-features", &[]);
    output
        .says("3 cases compared without the detail fields")
        .says("\"telepathy\"")
        .ends("3 passed, 0 failed");
    sandbox.run(0, &["convert", DOCUMENT, "suite/lamp.obonb", "--float64"]);
    sandbox.edit(RECORDING, |recording| recording["document"] = "lamp.obonb".into());
    check(&sandbox, 1, "no-features", &[])
        .says("feature `binary`")
        .ends("3 unsupported\n0 passed, 0 failed");
}

fn refusals() {
    let sandbox = Sandbox::new();
    check(&sandbox, 1, "refuse", &[]).says("refused: not today").ends("2 passed, 1 failed");
    sandbox.edit(RECORDING, |recording| {
        let call = serde_json::json!({ "call": "play", "animation": "nobody", "loop": true, "fails": true });
        recording["cases"] = serde_json::json!([{ "name": "unknown", "kind": "calls", "calls": [call] }]);
    });
    check(&sandbox, 0, "refuse", &[]).ends("1 passed, 0 failed");
    check(&sandbox, 1, "crash", &[]).ends("0 passed, 1 failed");
}

#[cfg(unix)]
fn interrupted() {
    let sandbox = Sandbox::new();
    let mut harness =
        sandbox.command(&["check", "suite", "--port", &port("hang")]).spawn().unwrap();
    eventually("the port starts", || helper_lives(&sandbox));
    std::process::Command::new("sh")
        .args(["-c", &format!("kill {}", harness.id())])
        .status()
        .unwrap();
    assert_eq!(harness.wait().unwrap().code(), Some(130));
    assert_helper_ends(&sandbox);
}

/// Whether a process that the port started is alive.
fn helper_lives(sandbox: &Sandbox) -> bool {
    File::open(sandbox.path(mock::HELPER_LOCK))
        .is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}

fn assert_helper_ends(sandbox: &Sandbox) {
    eventually("the port's own child ends", || !helper_lives(sandbox));
}

fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let waited = (0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        condition()
    });
    assert!(waited, "gave up waiting until {what}");
}
