//! The runtime and the session's playing, compiled a second time with the conformance harness's hooks.
//!
//! The hooks record which rules a run exercises, and imitate other maths libraries. As a Cargo feature they would reach
//! every build that has the harness in it, and so be shipped and timed. This crate is the harness's alone: use its
//! `port::Probed`.

// `cargo test --lib` and `--doc` override the manifest's `test = false` and `doctest = false`.
#![cfg(not(any(test, doctest)))]
#![allow(unused, clippy::all, reason = "the sources are linted where they come from")]

extern crate self as openbone_runtime;

#[macro_use]
#[warn(unused, clippy::all)]
mod hooks;

include!(concat!(env!("OUT_DIR"), "/src/lib.rs"));

pub use hooks::{Site, Subjects, watch};
pub use playing::open;
