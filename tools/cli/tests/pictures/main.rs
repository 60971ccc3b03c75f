//! `obone render`, `obone play` and `obone export`, as a user runs them.

mod defaults;
mod export;
mod files;
mod play;
mod render;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// A folder that holds `demo.obone`.
struct Folder(TempDir);

/// What a command printed.
struct Printed {
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::copy(
            concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/demo.obone"),
            folder.path("demo.obone"),
        )
        .unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The width and height in a PNG file's header.
    fn size_of(&self, name: &str) -> [u32; 2] {
        let file = self.read(name);
        [16, 20].map(|at| u32::from_be_bytes(file[at..at + 4].try_into().unwrap()))
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_obone"));
        command.args(line.split(' ')).current_dir(self.0.path()).env_remove("DISPLAY");
        command
    }

    #[track_caller]
    fn run(&self, line: &str, status: i32) -> Printed {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}: {stderr}");
        Printed { stdout, stderr }
    }

    /// A small picture of the demo.
    #[track_caller]
    fn picture(&self, options: &str) -> Vec<u8> {
        self.run(&format!("render demo.obone --size 160x120 {options} -o picture.png"), 0);
        self.read("picture.png")
    }
}
