//! Our runtime's answers to the protocol's `vector` request.

use openbone_runtime::js;
use openbone_runtime::primitives::{self, Rng};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::recording::number::{from_value, to_value};

type Primitive = fn(&[Value]) -> Option<Value>;

const PRIMITIVES: [(&str, Primitive); 14] = [
    ("sin", |input| unary(js::sin, input)),
    ("cos", |input| unary(js::cos, input)),
    ("tan", |input| unary(js::tan, input)),
    ("acos", |input| unary(js::acos, input)),
    ("exp", |input| unary(js::exp, input)),
    ("round", |input| unary(js::round, input)),
    ("atan2", |input| numbers(input).map(|[y, x]| to_value(js::atan2(y, x)))),
    ("hypot", |input| numbers(input).map(|[x, y]| to_value(js::hypot(x, y)))),
    ("number-to-string", |input| numbers(input).map(|[x]| js::number_to_string(x).into())),
    ("to-fixed", |input| {
        let [x, digits] = numbers(input).filter(|[_, digits]| (0.0..=100.0).contains(digits))?;
        Some(js::to_fixed(x, digits as usize).into())
    }),
    ("rng", |input| {
        let mut rng = numbers(input).map(|[seed]| Rng::new(js::to_uint32(seed)))?;
        Some((0..8).map(|_| rng.next_unit()).collect())
    }),
    ("hash", |input| Some(primitives::hash(input.first()?.as_str()?).into())),
    ("curve", |input| {
        let curve = Deserialize::deserialize(input.first()?).ok()?;
        Some(to_value(primitives::ease(curve, from_value(input.get(1)?)?)))
    }),
    ("triangulate", |input| {
        let flat = Vec::<f64>::deserialize(input.first()?).ok().filter(|it| it.len() <= 1000)?;
        Some(json!(primitives::triangulate(flat.as_chunks().0)))
    }),
];

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    PRIMITIVES.iter().map(|(name, _)| *name)
}

/// `None` if there is no such primitive, or it takes other arguments.
pub(super) fn evaluate(name: &str, input: &[Value]) -> Option<Value> {
    PRIMITIVES.iter().find(|(known, _)| *known == name)?.1(input)
}

fn numbers<const N: usize>(input: &[Value]) -> Option<[f64; N]> {
    input.iter().map(from_value).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn unary(function: fn(f64) -> f64, input: &[Value]) -> Option<Value> {
    numbers(input).map(|[x]| to_value(function(x)))
}
