//! The runtime as a WebAssembly module: the core of the web player, and a port for the harness.
//!
//! JavaScript and this module exchange JSON (see `js/runtime.js`), except for files and what every frame needs.

mod abi;
mod manifest;
mod player;
#[cfg(feature = "port")]
mod port;
mod sandbox;
mod scene;
mod speaker;
