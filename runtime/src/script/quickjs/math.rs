//! `Math` with the bits of the reference's sandbox.

use rquickjs::function::{Opt, Rest};
use rquickjs::{Coerced, Ctx, Function, Object, Value};

use super::musl::{cbrt, cosh, exp, sinh};
use crate::hooks::last_bit;

type Unary = fn(f64) -> f64;

/// The engine would call the platform's C library for these. The reference's has musl compiled in, and
/// the `libm` crate is a port of musl.
const UNARY: &[(&str, Unary)] = &[
    ("acos", libm::acos),
    ("acosh", libm::acosh),
    ("asin", libm::asin),
    ("asinh", libm::asinh),
    ("atan", libm::atan),
    ("atanh", libm::atanh),
    ("cbrt", cbrt),
    ("cos", libm::cos),
    ("cosh", cosh),
    ("exp", exp),
    ("expm1", libm::expm1),
    ("log", libm::log),
    ("log10", libm::log10),
    ("log1p", libm::log1p),
    ("log2", libm::log2),
    ("sin", libm::sin),
    ("sinh", sinh),
    ("tan", libm::tan),
    ("tanh", libm::tanh),
];

pub(super) fn replace_functions<'js>(math: &Object<'js>) -> rquickjs::Result<()> {
    type Argument = Opt<Coerced<f64>>;
    let number = |argument: Argument| argument.0.map_or(f64::NAN, |number| number.0);
    let replace = |name, length, function: Function<'js>| {
        math.set(name, function.with_name(name)?.with_length(length)?)
    };
    let ctx = || math.ctx().clone();

    // Results go through `new_float`, because the usual conversion loses the sign of a zero.
    for &(name, function) in UNARY {
        replace(
            name,
            1,
            Function::new(ctx(), move |ctx: Ctx<'js>, x| {
                let x = number(x);
                Value::new_float(ctx, last_bit(name, &[x], function(x)))
            })?,
        )?;
    }
    for (name, function) in [("atan2", libm::atan2 as fn(f64, f64) -> f64), ("pow", pow)] {
        let binary = move |ctx: Ctx<'js>, a, b| {
            let (a, b) = (number(a), number(b));
            Value::new_float(ctx, last_bit(name, &[a, b], function(a, b)))
        };
        replace(name, 2, Function::new(ctx(), binary)?)?;
    }
    let hypot = |sides: Rest<Coerced<f64>>| {
        let hypot = |a, b| last_bit("hypot", &[a, b], libm::hypot(a, b));
        sides.iter().map(|side| side.0.abs()).reduce(hypot).unwrap_or(0.0)
    };
    replace("hypot", 2, Function::new(ctx(), hypot)?)
}

/// Unlike C, JavaScript has no value for ±1 to a power that is not finite.
fn pow(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { libm::pow(base, exponent) }
}
