//! The `.obone` encoding, read as `JSON.parse` reads it and written as `JSON.stringify` writes it.
//!
//! `serde_json` would refuse two things that the reference plays: lone surrogates, and numbers such as `1e999`.

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;
