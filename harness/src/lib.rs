//! Checks OpenBone runtimes against recordings and against each other.
//!
//! ```text
//! recording ──lower──▶ plan ──▶ port ──▶ samples ──compare──▶ differences ──explain──▶ report
//! ```
//!
//! The modules that these pages leave out are the insides of single `obone` commands, and may change in any release.

pub mod check;
pub mod compare;
mod explain;
pub mod feature;
pub mod generate;
mod json;
pub mod plan;
pub mod port;
pub mod record;
pub mod recording;
pub mod report;
pub mod suite;

pub use openbone_validate as validate;

#[doc(hidden)]
mod awkward;
pub mod bench;
#[doc(hidden)]
pub mod conditioning;
#[doc(hidden)]
pub mod fuzz_port;
#[doc(hidden)]
pub mod hunt;
#[doc(hidden)]
pub mod vectors;
