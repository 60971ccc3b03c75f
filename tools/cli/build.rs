//! Embeds the web player. In a checkout where it has not been built, that is an empty file.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const PLAYER: &str = "openbone-player.js";

fn main() -> io::Result<()> {
    let dist = Path::new("../web/dist");
    let player = if dist.is_dir() {
        // Cargo would rebuild every time for a file that does not exist.
        println!("cargo::rerun-if-changed={}", dist.display());
        match fs::read(dist.join(PLAYER)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read?,
        }
    } else {
        println!("cargo::rerun-if-changed={PLAYER}");
        fs::read(PLAYER)
            .expect("a packaged crate holds the player if tools/release/crates.sh made it")
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join(PLAYER), player)
}
