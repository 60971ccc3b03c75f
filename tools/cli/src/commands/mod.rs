//! One module a subcommand. Each has `Args`, whose comment is its help, and `run`, whose error exits with 2.

pub mod adapter;
pub mod bench;
pub mod check;
pub mod convert;
pub mod diff;
pub mod explain;
pub mod export;
pub mod fuzz_port;
pub mod hunt;
pub mod import;
pub mod inspect;
pub mod play;
pub mod record;
pub mod render;
pub mod serve;
pub mod suite;
pub mod validate;
pub mod vectors;
