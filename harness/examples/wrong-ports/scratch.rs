//! A copy of the workspace with every mistake patched in, each behind a switch, so that one build serves them all.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Result;
use crate::mistakes::{ANOTHER_SINE, MISTAKES, Patch};

/// The environment variable that names the mistake to make.
pub const SWITCH: &str = "OPENBONE_MISTAKE";

const SERVER: &str = "//! The patched runtime as a port.
fn main() -> std::io::Result<()> {
    use openbone_harness::port::{Builtin, serve};
    serve(&mut Builtin::new(), std::io::stdin().lock(), std::io::stdout().lock())
}";

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the harness is in the workspace")
}

/// Builds the copy under `target/wrong-ports`, in this program's own profile, and returns its port.
pub fn build() -> Result<PathBuf> {
    let (profile, folder) =
        if cfg!(debug_assertions) { ("dev", "debug") } else { ("release", "release") };
    let target = cargo(&["build", "--example", "wrong-port", "--profile", profile])?;
    Ok(target.join(format!("{folder}/examples/wrong-port{}", env::consts::EXE_SUFFIX)))
}

/// Brings the copy up to date, runs Cargo in it, and returns its target folder.
fn cargo(args: &[&str]) -> Result<PathBuf> {
    let scratch = workspace().join("target/wrong-ports");
    copy(Path::new(""), &scratch)?;
    write_if_changed(&scratch.join("harness/examples/wrong-port.rs"), SERVER.as_bytes())?;
    let status = Command::new(env!("CARGO"))
        .args(args)
        // A target folder of its own keeps the mistakes out of every real build.
        .args(["--target-dir", "target"])
        .current_dir(&scratch)
        .status()?;
    if !status.success() {
        return Err(
            "the patched copy does not build: bring mistakes.rs up to date with the runtime".into(),
        );
    }
    Ok(scratch.join("target"))
}

/// Copies what is at `path` in the workspace, and patches it on the way.
fn copy(path: &Path, scratch: &Path) -> Result<()> {
    let source = workspace().join(path);
    if let Ok(file) = path.strip_prefix("runtime/src")
        && file.extension().is_some_and(|extension| extension == "rs")
    {
        return write_if_changed(&scratch.join(path), patched(file)?.as_bytes());
    }
    if source.is_file() {
        return write_if_changed(&scratch.join(path), &fs::read(source)?);
    }
    for entry in fs::read_dir(source)? {
        let name = entry?.file_name();
        if !["target", "node_modules", ".git"].iter().any(|skipped| name == *skipped) {
            copy(&path.join(name), scratch)?;
        }
    }
    Ok(())
}

/// Leaves an unchanged file alone, so that cargo does not build it again.
fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(fs::write(path, bytes)?)
}

fn patches() -> impl Iterator<Item = (&'static str, &'static Patch)> {
    let all = MISTAKES.iter().chain([&ANOTHER_SINE]);
    all.flat_map(|mistake| mistake.patches.iter().map(|patch| (mistake.name, patch)))
}

/// The text of a file under `runtime/src`, with its patches. A spot that is not there exactly once is an error.
fn patched(path: &Path) -> Result<String> {
    let mut text = fs::read_to_string(workspace().join("runtime/src").join(path))?;
    for (name, patch) in patches() {
        let (&Patch::Function { file, signature: spot, code }
        | &Patch::Before { file, statement: spot, code }) = patch;
        if Path::new(file) != path {
            continue;
        }
        let [(mut at, _)] = text.match_indices(spot).collect::<Vec<_>>()[..] else {
            return Err(
                format!("{name}: runtime/src/{file} does not have `{spot}` exactly once").into()
            );
        };
        if matches!(patch, Patch::Function { .. }) {
            at += text[at..].find('{').ok_or("a function without a body")? + 1;
        }
        text.insert_str(at, &format!(" if *crate::MISTAKE == {name:?} {{ {code} }} "));
    }
    if path == Path::new("lib.rs") {
        text += &format!(
            "static MISTAKE: std::sync::LazyLock<String> =
                std::sync::LazyLock::new(|| std::env::var({SWITCH:?}).unwrap_or_default());"
        );
    }
    Ok(text)
}

/// Building and running them all is too slow for CI, but this says at once when the runtime has moved.
#[test]
fn every_patch_finds_its_spot_and_compiles() {
    for (name, Patch::Function { file, .. } | Patch::Before { file, .. }) in patches() {
        assert!(patched(Path::new(file)).unwrap().contains(&format!("{name:?}")));
    }
    cargo(&["check", "--quiet", "-p", "openbone-runtime", "--no-default-features"]).unwrap();
}
