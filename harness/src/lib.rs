//! Checks OpenBone runtimes against recordings and against each other.
//!
//! ```text
//! recording ──lower──▶ plan ──▶ port ──▶ samples ──compare──▶ differences ──explain──▶ report
//! ```

pub mod bench;
pub mod check;
pub mod compare;
pub mod conditioning;
mod explain;
pub mod feature;
pub mod fuzz_port;
pub mod generate;
pub mod hunt;
mod json;
pub mod plan;
pub mod port;
pub mod record;
pub mod recording;
pub mod report;
pub mod suite;
pub mod summary;
pub mod validate;
pub mod vectors;
