//! Writes each Rust block of the pages as a `block!`, which `src/lib.rs` makes a function of.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut pages = vec![PathBuf::from("../../README.md"), "released.md".into()];
    for entry in fs::read_dir("../../docs")? {
        pages.extend(Some(entry?.path()).filter(|path| path.extension() == Some("md".as_ref())));
    }
    // The crates in `engines/` compile their own pages.
    pages.retain(|page| !page.ends_with("wgpu.md") && !page.ends_with("bevy.md"));
    pages.sort();
    println!("cargo::rerun-if-changed=../../docs");

    let (mut code, mut names) = (String::new(), Vec::new());
    for page in &pages {
        println!("cargo::rerun-if-changed={}", page.display());
        let stem = page.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let text = fs::read_to_string(page)?;
        let mut lines = text.lines().zip(1..);
        while let Some((_, number)) = lines.find(|(line, _)| opens_rust(line)) {
            let block = lines.by_ref().take_while(|(line, _)| line.trim() != "```");
            let name = format!("page_{stem}_line_{number}");
            code += &format!("block!({name}, rig, hero, instance, bytes, dt, {{\n");
            // The compiler quotes a line in its message, so each says where it is from.
            block.for_each(|(line, number)| code += &format!("{line} // {stem}:{number}\n"));
            code += "});\n";
            names.push(name);
        }
    }
    code += &format!("const BLOCKS: &[&str] = &{names:?};\n");
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("Cargo sets this")).join("blocks.rs"), code)
}

fn opens_rust(line: &str) -> bool {
    let language = line.trim().strip_prefix("```").and_then(|info| info.split([',', ' ']).next());
    matches!(language, Some("rust" | "rs"))
}
