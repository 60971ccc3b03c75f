//! Checks OpenBone runtimes against recordings and against each other.
//!
//! ```text
//! recording ──lower──▶ plan ──▶ port ──▶ samples ──compare──▶ differences ──diagnose──▶ causes ──▶ report
//! ```

pub mod adapter;
mod awkward;
pub mod bench;
pub mod check;
pub mod compare;
pub mod conditioning;
mod diagnose;
mod explain;
pub mod feature;
pub mod fuzz_port;
pub mod generate;
pub mod hunt;
mod json;
mod judge;
pub mod plan;
pub mod port;
pub mod record;
pub mod recording;
pub mod report;
mod result;
pub mod suite;
pub mod vectors;

pub use openbone_validate as validate;
