//! A temporary folder to run `obone` in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const OBONE: &str = env!("CARGO_BIN_EXE_obone");
pub const DOCUMENT: &str = "suite/conformance/fixtures/lamp.obone";
pub const RECORDING: &str = "suite/conformance/expected/lamp.json";

pub struct Sandbox(TempDir);

pub struct Output {
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// A folder with a suite named `suite`: one document, and our runtime's exact recording of its three cases.
    pub fn new() -> Self {
        let sandbox = Self(tempfile::Builder::new().prefix("é obone ").tempdir().unwrap());
        sandbox.write(DOCUMENT, include_str!("../data/lamp.obone"));
        sandbox.run(0, &["record", DOCUMENT, "--exact", "--detail", "-o", RECORDING]);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes a changed copy of the recording.
    pub fn edit(&self, name: &str, change: impl FnOnce(&mut Value)) {
        let mut recording = serde_json::from_str(&self.read(RECORDING)).unwrap();
        change(&mut recording);
        self.write(name, recording.to_string());
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(OBONE);
        command.args(args).current_dir(self.0.path());
        command
    }

    /// Runs `obone`, which has to exit with `status`.
    #[track_caller]
    pub fn run(&self, status: i32, args: &[&str]) -> Output {
        let output = self.command(args).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "obone {args:?}\n{stdout}\n{stderr}");
        Output { stdout, stderr }
    }

    /// Runs a check in all four forms of report, which have to agree with `status` and give `reason`. So does the command
    /// that reruns the first case that fails the run. Returns the text.
    #[track_caller]
    pub fn verdict(&self, status: i32, args: &[&str], reason: &str) -> Output {
        let text = self.run(status, &[args, &["--html", "verdict.html"]].concat());
        text.says(if status == 0 { "\nThe run passes: " } else { "\nThe run fails: " })
            .says(reason);
        let page = self.read("verdict.html");
        assert!(
            page.contains(&format!("\"success\":{}", status == 0)) && page.contains(reason),
            "the page"
        );

        let report = self.run(status, &[args, &["--format", "json"]].concat()).json();
        assert_eq!(report["success"], status == 0);
        assert!(report["reason"].as_str().unwrap().contains(reason), "{}", report["reason"]);
        text.ends(&format!("{} passed, {} failed", report["passed"], report["failed"]));

        let junit = self.run(status, &[args, &["--format", "junit"]].concat()).stdout;
        let junit = roxmltree::Document::parse(&junit).unwrap();
        let failures = junit.descendants().filter(|it| it.has_tag_name("failure")).count() as u64;
        assert_eq!(failures, report["failed"].as_u64().unwrap().max(status as u64));
        assert!(
            junit
                .descendants()
                .any(|it| it.attribute("value").is_some_and(|it| it.contains(reason)))
        );

        let failing =
            report["cases"].as_array().unwrap().iter().find(|case| case["failsRun"] == true);
        if let Some(case) = failing.filter(|_| cfg!(unix)) {
            let rerun =
                case["rerun"].as_str().unwrap().replacen("obone", "\"$0\"", 1) + " --format json";
            let again = Command::new("sh")
                .args(["-c", &rerun, OBONE])
                .current_dir(self.0.path())
                .output()
                .unwrap();
            let cases = serde_json::from_slice::<Value>(&again.stdout).unwrap()["cases"].take();
            assert_eq!(
                (again.status.code(), cases.as_array().unwrap().len()),
                (Some(1), 1),
                "{rerun}"
            );
            assert_eq!(cases[0]["status"], case["status"], "{rerun}");
        }
        text
    }
}

impl Output {
    /// Asserts that standard output ends with these lines.
    #[track_caller]
    pub fn ends(&self, lines: &str) -> &Self {
        assert!(
            self.stdout.ends_with(&format!("\n{lines}\n")),
            "expected {lines:?} to end:\n{}",
            self.stdout
        );
        self
    }

    /// Asserts that either stream has this text.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        let Self { stdout, stderr } = self;
        assert!(
            stdout.contains(text) || stderr.contains(text),
            "expected {text:?} in:\n{stdout}\n{stderr}"
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// The command that runs our runtime as a port.
pub fn serve() -> String {
    format!("\"{OBONE}\" serve")
}

/// Moves the arm in the second sample of the animation.
pub fn move_arm(recording: &mut Value, by: f64) {
    let x = &mut recording["cases"][1]["samples"][1]["bones"][1][4];
    *x = (x.as_f64().unwrap() + by).into();
}
