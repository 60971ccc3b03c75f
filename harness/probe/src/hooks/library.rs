//! Imitates another maths library, whose sines and the like differ from the reference's in their last bit.
//!
//! Like a real library, an imitated one is a function of the arguments, has each function's symmetries and range, and
//! is right wherever the true result is a double or within a hundredth of a bit of one.

use std::f64::consts::{FRAC_PI_2, PI};
use std::num::NonZeroU64;

/// The square of this is less than a hundredth of the last bit of 1.
const TINY: f64 = 1.0 / (1u64 << 30) as f64;

/// What `library` gives for a `Math` function, where the reference gives `reference`.
pub(super) fn result(
    library: NonZeroU64,
    function: &str,
    arguments: &[f64],
    reference: f64,
) -> f64 {
    if reference == 0.0 || !reference.is_finite() {
        return reference;
    }
    let (x, y) = (arguments[0], arguments.get(1).copied().unwrap_or(0.0));
    let (small, large) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
    let key = match function {
        "sin" | "cos" | "tan" | "hypot" => [small, large],
        "atan2" => [x.abs(), y],
        _ => [x, y],
    };
    let choice = choose(library, function, key);
    // V8's `hypot` is itself up to two bits off, so most libraries are near the true length instead.
    let is_true_length = function == "hypot" && choice != 3;
    let size = if is_true_length { libm::hypot(x, y) } else { reference.abs() };
    let is_exact = match function {
        "sin" => x.abs() < TINY || (size == 1.0 && libm::cos(x).abs() < TINY),
        "cos" => size == 1.0 && libm::sin(x).abs() < TINY,
        "tan" => x.abs() < TINY,
        "exp" => x.abs() < TINY * TINY,
        // Libraries return constants for these, as C requires of `atan2` on the axes.
        "acos" => x == 0.0 || x == -1.0,
        "atan2" => [FRAC_PI_2, PI].contains(&size) && small <= large * TINY * TINY,
        "hypot" => {
            small < large * TINY
                || ([x, y, size].into_iter().all(is_short) && x * x + y * y == size * size)
        }
        // The rest are scripts' alone: `pow(2, 3)`, `log2(8)`, `pow(x, 1)`.
        _ => is_short(size) || size == x.abs(),
    };
    let limit = match function {
        "sin" | "cos" | "tanh" => 1.0,
        "asin" | "atan" => FRAC_PI_2,
        "acos" | "atan2" => PI,
        _ => f64::MAX,
    };
    let size = match choice {
        0 if !is_exact => size.next_up(),
        1 if !is_exact => size.next_down(),
        _ => size,
    };
    let least = if function == "hypot" { large } else { 0.0 };
    size.clamp(least, limit).copysign(reference)
}

/// Whether the lower half of the digits are zeros, which makes the square exact, and is next to never so by rounding.
fn is_short(x: f64) -> bool {
    x.to_bits().trailing_zeros() >= 27
}

/// One of four outcomes, evenly.
fn choose(library: NonZeroU64, function: &str, arguments: [f64; 2]) -> u64 {
    let words = function.bytes().map(u64::from).chain(arguments.map(f64::to_bits));
    let mix = |hash: u64, word: u64| {
        let hash = (hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        hash ^ (hash >> 32)
    };
    mix(words.fold(mix(0, library.get()), mix), 0) >> 62
}
