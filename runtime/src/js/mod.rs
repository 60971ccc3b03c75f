//! JavaScript's numerics, to the bit, as V8 computes them.
//!
//! The reference runtime is written in TypeScript, so its numbers are V8's. Rust's own `sin`, `hypot`,
//! `min`, `round` and number formatting all differ from those somewhere. The runtime uses these instead.
//!
//! ```
//! use openbone_runtime::js;
//!
//! assert_eq!(js::round(-2.5), -2.0);
//! assert!(js::max(f64::NAN, 1.0).is_nan());
//! assert_eq!(js::to_fixed(0.125, 2), "0.13");
//! assert_eq!(js::number_to_string(1e21), "1e+21");
//! ```

// The harness imitates other maths libraries. So every result that libraries differ on leaves this folder through
// `hooks::last_bit`, and the functions that compute it stay private.

mod atan;
mod float32;
mod format;
mod lanes;
mod math;
mod parse;
mod reduce;
mod tan;
mod trig;

pub(crate) use float32::seven_digits;
pub use format::{MAX_DIGITS, number_to_string, to_fixed, to_precision, write_number};
pub(crate) use format::{with_fixed, with_number};
pub(crate) use lanes::{LANES, angles, lengths, lengths_of, sin_cos_each, sin_cos_of};
pub use math::{acos, atan2, exp, hypot, max, min, or, round, to_uint32};
pub use parse::{parse_hex_prefix, string_to_number, trim};
pub use tan::tan;
pub use trig::{cos, sin, sin_cos};
