//! `js` against what V8 computed. `generate.mjs` made `vectors.json`.
//!
//! Edge cases are spelled out. Random samples are drawn here as they were there, and compared by digest.

use std::collections::HashMap;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::sync::LazyLock;

use openbone_runtime::js;
use serde::Deserialize;

#[derive(Deserialize)]
struct Vectors {
    samples: usize,
    edges: Vec<String>,
    /// A text, its `Number` and its `parseInt`.
    texts: Vec<(String, String, String)>,
    functions: HashMap<String, Results>,
}

#[derive(Deserialize)]
struct Results {
    /// For each edge, with 3 as the second argument.
    edges: Vec<String>,
    /// The digest for every pair of edges.
    pairs: u32,
    /// By range of inputs.
    digests: HashMap<String, u32>,
}

static VECTORS: LazyLock<Vectors> =
    LazyLock::new(|| serde_json::from_str(include_str!("vectors.json")).unwrap());

struct Xorshift(u32);

impl Xorshift {
    fn word(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0
    }

    fn double(&mut self, lowest: i32, exponents: u32) -> f64 {
        let exponent = (1023 + lowest) as u32 + self.word() % exponents;
        let high = (self.word() & 0x800F_FFFF) | (exponent << 20);
        f64::from_bits(u64::from(high) << 32 | u64::from(self.word()))
    }

    fn draw(&mut self, range: &str) -> f64 {
        match range {
            "ordinary" => self.double(-6, 14),
            "large" => self.double(8, 50),
            "any" => self.double(-1023, 2047),
            "degrees" => (f64::from(self.word() % 14_400) / 4.0 - 1800.0) * (PI / 180.0),
            "nearEighthTurns" => f64::from(self.word() % 160) * FRAC_PI_4 + self.double(-56, 50),
            "farQuarterTurns" => f64::from(self.word() >> (self.word() % 24)) * FRAC_PI_2,
            "ties" => {
                (f64::from(self.word() % 200_001) - 100_000.0) / f64::from(1 << (self.word() % 12))
            }
            _ => panic!("unknown range {range}"),
        }
    }
}

fn show(x: f64) -> String {
    if x == 0.0 && x.is_sign_negative() { "-0".to_owned() } else { js::number_to_string(x) }
}

fn digest(results: impl Iterator<Item = String>) -> u32 {
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    results.fold(0x811C_9DC5, |hash, text| mix(text.bytes().fold(hash, mix), b' '))
}

fn check(name: &str, function: impl Fn(f64, f64) -> String) {
    let (function, expected) = (&function, &VECTORS.functions[name]);
    let edges: Vec<f64> = VECTORS.edges.iter().map(|edge| edge.parse().unwrap()).collect();
    assert_eq!(edges.iter().map(|&a| function(a, 3.0)).collect::<Vec<_>>(), expected.edges);
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| function(a, b)));
    assert_eq!(digest(pairs), expected.pairs, "pairs of edge cases");

    let mut differing = expected.digests.clone();
    differing.retain(|range, expected| {
        let mut random = Xorshift(0x9E37_79B9);
        digest((0..VECTORS.samples).map(|_| function(random.draw(range), random.draw(range))))
            != *expected
    });
    assert!(differing.is_empty(), "{name} differs from V8's in the ranges {:?}", differing.keys());
}

fn digits(x: f64) -> usize {
    js::to_uint32(x) as usize % 100
}

macro_rules! matches_v8 {
    ($($test:ident: $name:literal => $function:expr,)*) => {$(
        #[test]
        fn $test() {
            check($name, $function);
        }
    )*};
}

matches_v8! {
    sin: "sin" => |a, _| show(js::sin(a)),
    cos: "cos" => |a, _| show(js::cos(a)),
    tan: "tan" => |a, _| show(js::tan(a)),
    acos: "acos" => |a, _| show(js::acos(a)),
    exp: "exp" => |a, _| show(js::exp(a)),
    round: "round" => |a, _| show(js::round(a)),
    atan2: "atan2" => |a, b| show(js::atan2(a, b)),
    hypot: "hypot" => |a, b| show(js::hypot(a, b)),
    min: "min" => |a, b| show(js::min(a, b)),
    max: "max" => |a, b| show(js::max(a, b)),
    or: "or" => |a, b| show(js::or(a, b)),
    to_uint32: "toUint32" => |a, _| js::to_uint32(a).to_string(),
    number_to_string: "toString" => |a, _| js::number_to_string(a),
    to_fixed: "toFixed" => |a, b| js::to_fixed(a, digits(b)),
    to_two_decimals: "toFixed2" => |a, _| js::to_fixed(a, 2),
    to_precision: "toPrecision" => |a, b| js::to_precision(a, digits(b) + 1),
    to_four_digits: "toPrecision4" => |a, _| js::to_precision(a, 4),
}

#[test]
fn texts_parse() {
    for (text, number, hexadecimal) in &VECTORS.texts {
        assert_eq!(&show(js::string_to_number(text)), number, "Number({text:?})");
        assert_eq!(&show(js::parse_hex_prefix(text)), hexadecimal, "parseInt({text:?}, 16)");
    }
}
