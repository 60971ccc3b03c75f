//! Copies the sources of the runtime and the session to where `src/lib.rs` includes them from.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets this")).join("src");
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    copy(&package("RUNTIME", "../../runtime").join("src"), &out)?;
    copy(&package("SESSION", "../session").join("src/playing"), &out.join("playing"))?;

    // An included file can have no inner attributes, which the crate's documentation is. The hooks are this crate's.
    let root = fs::read_to_string(out.join("lib.rs"))?;
    let is_kept =
        |line: &&str| !line.starts_with("//!") && !["#[macro_use]", "mod hooks;"].contains(line);
    let items: Vec<_> = root.lines().filter(is_kept).collect();
    fs::write(out.join("lib.rs"), items.join("\n") + "\nmod playing;\n")?;

    println!("cargo::rustc-cfg=probe");
    println!("cargo::rustc-cfg=feature=\"scripting\"");
    println!("cargo::rustc-check-cfg=cfg(feature, values(any()))");
    Ok(())
}

/// The folder of a dependency: `in_repository`, or where its build script says that Cargo has unpacked it.
///
/// Cargo keeps what a build script said when a checkout is moved or copied, so there that path can be another's.
fn package(name: &str, in_repository: &str) -> PathBuf {
    if env::current_dir().is_ok_and(|here| here.ends_with("harness/probe")) {
        return in_repository.into();
    }
    let prefix = format!("DEP_OPENBONE_{name}_");
    let mut variables = env::vars_os();
    let root = variables.find(|(key, _)| key.to_string_lossy().starts_with(&prefix));
    root.expect("the dependency has a `links` key and a build script").1.into()
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={}", from.display());
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        // Unlike `fs::copy`, this leaves a copy writable if the source is not.
        if from.is_dir() { copy(&from, &to)? } else { fs::write(to, fs::read(from)?)? }
    }
    Ok(())
}
