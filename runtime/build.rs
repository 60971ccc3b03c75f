//! Tells `openbone-probe`, which compiles these sources a second time, where they are.

fn main() {
    let root = std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets this");
    println!("cargo::metadata=root={root}");
    println!("cargo::rerun-if-changed=build.rs");
}
