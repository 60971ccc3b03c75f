//! Lists the suite's files for `include_bytes!`, so that a new case needs no registration.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What is in this folder for the sake of the crate or of renderers, and not for the suite's.
const NOT_SUITE: [&str; 6] = ["pictures", "src", "tests", "target", "build.rs", "README.md"];

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let root = variable("CARGO_MANIFEST_DIR");
    println!("cargo::rerun-if-changed=.");
    let mut files = Vec::new();
    for name in names(&root)? {
        if !NOT_SUITE.contains(&name.as_str()) && !name.starts_with("Cargo.") {
            collect(&root, name, &mut files)?;
        }
    }
    let entry = |path: &String| {
        let (name, file) = (format!("conformance/{path}"), format!("/{path}"));
        format!("({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {file:?}))),\n")
    };
    fs::write(
        variable("OUT_DIR").join("files.rs"),
        format!("&[\n{}]", files.iter().map(entry).collect::<String>()),
    )
}

fn collect(root: &Path, path: String, files: &mut Vec<String>) -> io::Result<()> {
    if !root.join(&path).is_dir() {
        files.push(path);
        return Ok(());
    }
    names(&root.join(&path))?
        .iter()
        .try_for_each(|name| collect(root, format!("{path}/{name}"), files))
}

fn names(folder: &Path) -> io::Result<Vec<String>> {
    let names =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}
