//! Checks OpenBone runtimes against recordings and against each other.
//!
//! ```text
//! recording ──lower──▶ plan ──▶ port ──▶ samples ──compare──▶ differences ──▶ report
//! ```

pub mod compare;
pub mod generate;
mod json;
pub mod plan;
pub mod port;
pub mod recording;
