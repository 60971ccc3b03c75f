//! Embeds the web player if it has been built, and an empty file if not.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // Cargo would rebuild every time for a path that does not exist, and a packaged crate has no such folder.
    let dist = Path::new("../web/dist");
    println!(
        "cargo::rerun-if-changed={}",
        if dist.is_dir() { dist } else { Path::new("build.rs") }.display()
    );
    let player = match fs::read(dist.join("openbone-player.js")) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("openbone-player.js"), player)
}
