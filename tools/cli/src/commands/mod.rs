//! One module a subcommand. Each has `Args`, whose comment is its help, and `run`, whose error exits with 2.

pub mod adapter;
pub mod bench;
pub mod check;
pub mod completions;
pub mod convert;
pub mod diff;
pub mod explain;
#[cfg(feature = "media")]
pub mod export;
pub mod fuzz_port;
pub mod hunt;
#[cfg(feature = "media")]
pub mod import;
pub mod inspect;
#[cfg(not(feature = "media"))]
pub mod left_out;
#[cfg(feature = "media")]
pub mod play;
pub mod record;
#[cfg(feature = "media")]
pub mod render;
pub mod serve;
pub mod suite;
#[cfg(feature = "media")]
pub mod validate;
pub mod vectors;

#[cfg(not(feature = "media"))]
pub use self::{
    left_out as export, left_out as import, left_out as play, left_out as render,
    left_out as validate,
};
