//! The runtime as a WebAssembly module: the core of the web player, and a port for the harness.
//!
//! JavaScript and this module exchange JSON (see `js/runtime.js`), except for files and vertices, which stay bytes.

mod abi;
mod manifest;
mod player;
mod port;
mod sandbox;
mod scene;
mod speaker;
