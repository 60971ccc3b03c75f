//! Compiles every Rust block in the README and in `docs/`, and those of the last release's guide. None is run.
//!
//! A block is the body of a function that can use `?`. It has all of `openbone_runtime` in scope, a few types of
//! `openbone_render`, and the variables that `block!` lists.

#![cfg(test)]
#![allow(unused, clippy::all, reason = "an example leaves things out")]

use openbone_render::{Area, Assets, Fit, Renderer, View};
use openbone_runtime::*;

macro_rules! block {
    ($name:ident, $rig:ident, $hero:ident, $instance:ident, $bytes:ident, $dt:ident, $body:block) => {
        fn $name(
            $rig: Rig,
            mut $hero: Instance,
            mut $instance: Instance,
            $bytes: Vec<u8>,
            $dt: f64,
        ) -> Result<(), Box<dyn std::error::Error>> {
            $body;
            Ok(())
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/blocks.rs"));

#[test]
fn the_blocks_were_found() {
    for page in ["readme", "runtime", "released"] {
        assert!(BLOCKS.iter().any(|name| name.starts_with(&format!("page_{page}_"))), "{page}");
    }
}
