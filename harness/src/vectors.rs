//! Test vectors for the primitives that every pose depends on, which a port's author can check first.

use std::f64::consts::{PI, TAU};

use openbone_runtime::js;
use openbone_runtime::primitives::Rng;
use openbone_words::excerpt;
use serde_json::{Value, json};

use crate::compare::Level;
use crate::json;
use crate::port::{Builtin, Port};
use crate::recording::number::{self, to_value as number};

/// How many random inputs follow the chosen ones.
const RANDOM_INPUTS: usize = 200;
/// The error that the default level allows, as a share of a result, or of 1 if that is less. Any maths library keeps it.
const TOLERANCE: f64 = 1e-14;

/// The arguments of one call.
type Input = Vec<Value>;

/// A primitive, and what to try it on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Vectors {
    /// Its name in the protocol and as a file.
    pub name: &'static str,
    /// The rule that defines it.
    pub rule: &'static str,
    description: &'static str,
    inputs: Vec<Input>,
}

/// Every primitive that has vectors.
pub fn all() -> Vec<Vectors> {
    let angles = [
        0.0,
        1e-9,
        0.3,
        0.78125,
        PI / 4.0,
        PI / 2.0,
        PI,
        -PI,
        TAU,
        100.0,
        1e6,
        1e22,
        f64::INFINITY,
    ];
    let pairs = [
        [0.0, 0.0],
        [3.0, 4.0],
        [0.0, -1.0],
        [-1.0, 0.0],
        [1e200, 1e200],
        [1e-200, 1e-200],
        [f64::NAN, 1.0],
    ];
    let pairs =
        || pairs.into_iter().chain(random(300.0)).map(|pair| pair.map(number).into()).collect();
    let halves = [0.5, 1.5, 2.5, -1.5, -2.5, 0.499_999_999_999_999_94];
    let fixed = texts().flat_map(|x| [0, 1, 2, 6].map(|digits| vec![number(x), digits.into()]));
    let seeds = [0, 1, 42, 0x7fff_ffff, 0x8000_0000, u32::MAX].map(|seed| vec![seed.into()]);
    let names =
        ["", "a", "slot_1", "sparks", "étincelle", "火花", "🔥9"].map(|text| vec![text.into()]);
    let new = |name, rule, description, inputs| Vectors { name, rule, description, inputs };
    vec![
        new("sin", "number.sin-cos", "Math.sin(x)", unary(&angles, 10.0)),
        new("cos", "number.sin-cos", "Math.cos(x)", unary(&angles, 10.0)),
        new("tan", "number.functions", "Math.tan(x)", unary(&angles, 10.0)),
        new("acos", "number.functions", "Math.acos(x)", unary(&[-1.0, 0.0, 0.5, 1.0, 1.5], 1.0)),
        new("exp", "number.functions", "Math.exp(x)", unary(&[0.0, 1.0, -750.0, 710.0], 10.0)),
        new("round", "number.double", "Math.round(x)", unary(&halves, 10.0)),
        new("atan2", "number.functions", "Math.atan2(y, x)", pairs()),
        new("hypot", "number.hypot", "Math.hypot(x, y)", pairs()),
        new(
            "number-to-string",
            "number.decimal",
            "String(x)",
            texts().map(|x| vec![number(x)]).collect(),
        ),
        new("to-fixed", "number.decimal", "x.toFixed(digits)", fixed.collect()),
        new(
            "rng",
            "particles.random",
            "The first eight draws of mulberry32 from a seed",
            seeds.into(),
        ),
        new(
            "hash",
            "particles.random",
            "The 32-bit FNV-1a hash of a string's UTF-16 units",
            names.into(),
        ),
        new(
            "curve",
            "timeline.bezier",
            "The value at t of the curve [x1, y1, x2, y2], by 24 bisections",
            curves().collect(),
        ),
        new(
            "triangulate",
            "shape.triangles",
            "The triangles of the polygon [x0, y0, x1, y1, ...]",
            stars().collect(),
        ),
    ]
}

impl Vectors {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.inputs.len()
    }

    /// The inputs, with our runtime's results.
    fn with_results(&self) -> impl Iterator<Item = (&Input, Value)> {
        let mut ours = Builtin::new();
        self.inputs
            .iter()
            .map(move |it| (it, ours.vector(self.name, it).expect("the input is ours")))
    }

    /// A JSON file of them, with its path.
    pub fn file(&self) -> (String, String) {
        let Self { name, description, .. } = self;
        let header = json!({ "format": 1, "name": name, "description": description, "recordedBy": Builtin::NAME });
        let lines = self
            .with_results()
            .map(|(input, out)| json::to_string(&json!({ "in": input, "out": out })));
        let (header, lines) = (json::to_string(&header), Vec::from_iter(lines).join(",\n"));
        (
            format!("vectors/{name}.json"),
            format!("{},\"vectors\":[\n{lines}\n]}}\n", header.trim_end_matches('}')),
        )
    }

    /// Tries them on a port, and describes each that it gets wrong. It gives up on a port that breaks down.
    pub fn check(&self, port: &mut dyn Port, level: Level) -> Vec<String> {
        let show = |value: &Value| excerpt(&json::to_string(value), 200);
        let mut wrong = Vec::new();
        for (input, expected) in self.with_results() {
            let call =
                || format!("{}({})", self.name, Vec::from_iter(input.iter().map(show)).join(", "));
            match port.vector(self.name, input) {
                Ok(actual) if agree(&expected, &actual, level) => {}
                Ok(actual) => wrong.push(format!(
                    "{}: expected {}, got {}",
                    call(),
                    show(&expected),
                    show(&actual)
                )),
                Err(error) => {
                    return [format!("{}: {error}", call())].into_iter().chain(wrong).collect();
                }
            }
        }
        wrong
    }
}

fn agree(expected: &Value, actual: &Value, level: Level) -> bool {
    match (expected, actual) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b, level))
        }
        (Value::Number(_), Value::Number(_)) => {
            let share = if level == Level::Exact { 0.0 } else { TOLERANCE };
            let numbers = number::from_value(expected).zip(number::from_value(actual));
            numbers.is_some_and(|(a, b)| (a - b).abs() <= share * a.abs().max(1.0))
        }
        _ => expected == actual,
    }
}

/// The same numbers between `-limit` and `limit` in every run.
fn random<const N: usize>(limit: f64) -> impl Iterator<Item = [f64; N]> {
    let mut rng = Rng::new(1);
    (0..RANDOM_INPUTS)
        .map(move |_| std::array::from_fn(|_| (rng.next_unit() * 2.0 - 1.0) * limit / 1.000_1))
}

fn unary(chosen: &[f64], limit: f64) -> Vec<Input> {
    chosen.iter().copied().chain(random(limit).map(|[x]| x)).map(|x| vec![number(x)]).collect()
}

/// Ties, near ties, and both sides of where the exponent form starts.
fn texts() -> impl Iterator<Item = f64> {
    let chosen = [
        0.0,
        0.5,
        1.5,
        2.5,
        -2.5,
        0.125,
        1.005,
        -0.001,
        0.1 + 0.2,
        1e-6,
        1e-7,
        1e20,
        1e21,
        5e-324,
        f64::NAN,
    ];
    chosen.into_iter().chain(random(1000.0).take(50).map(|[x]| x))
}

fn curves() -> impl Iterator<Item = Input> {
    let curves = [
        [0.42, 0.0, 0.58, 1.0],
        [0.25, 0.1, 0.25, 1.0],
        [0.3, -0.6, 0.6, 1.7],
        [1.0, 0.0, 0.0, 1.0],
    ];
    curves.into_iter().flat_map(|curve| {
        let times = [0.0, 0.25, 0.5, 1.0]
            .into_iter()
            .chain(random(1.0).take(20).map(|[t]: [f64; 1]| t.abs()));
        times.map(move |t| vec![json!(curve), number(t)])
    })
}

/// Stars of 3 to 12 points, in both windings.
fn stars() -> impl Iterator<Item = Input> {
    random::<12>(40.0).take(40).enumerate().map(|(index, radii)| {
        let count = 3 + index % 10;
        let turn = if index < 20 { TAU } else { -TAU } / count as f64;
        let point = |at: usize| {
            [js::cos, js::sin].map(|f| js::round((60.0 + radii[at]) * f(turn * at as f64)))
        };
        vec![(0..count).flat_map(point).collect()]
    })
}
