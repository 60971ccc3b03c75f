//! The imitated maths libraries, and that nothing in the runtime gets past them.

use std::collections::BTreeSet;
use std::f64::consts::{FRAC_PI_2, PI};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use openbone_probe::{js, watch};

/// The distinct results of `work` in 64 libraries, as bits from the reference's result.
fn errors(work: impl Fn() -> f64) -> Vec<i64> {
    let bits = |library| watch(NonZeroU64::new(library), &mut Vec::new(), &work).to_bits() as i64;
    BTreeSet::from_iter((1..=64).map(|library| bits(library) - bits(0))).into_iter().collect()
}

#[test]
fn an_inexact_result_is_off_by_a_bit_either_way() {
    let results: [fn() -> f64; 10] = [
        || js::sin(0.1),
        || js::sin(PI),
        || js::cos(2.0),
        || js::tan(0.4),
        || js::exp(1.0),
        || js::acos(0.3),
        || js::atan2(1.0, 3.0),
        || js::atan2(1.0, 1e-17),
        || js::hypot(1.0, 1.0),
        // This rounds to 1.
        || js::hypot(0.6, 0.8),
    ];
    for (index, result) in results.into_iter().enumerate() {
        assert_eq!(errors(result), [-1, 0, 1], "result {index}");
    }
    // V8 is a bit above the true length here.
    assert_eq!(errors(|| js::hypot(2.0, 3.0)), [-2, -1, 0]);
}

#[test]
fn a_result_stays_in_the_range_of_its_function() {
    assert_eq!(errors(|| js::cos(5e-9)), [-1, 0]);
    assert_eq!(errors(|| js::atan2(1e-16, -1.0)), [-1, 0]);
    assert_eq!(errors(|| js::hypot(1.0, 5e-9)), [0, 1]);
}

#[test]
fn an_exact_result_stays() {
    let results: [fn() -> f64; 10] = [
        || js::sin(0.0),
        || js::sin(1e-20),
        || js::sin(FRAC_PI_2),
        || js::cos(0.0),
        || js::exp(0.0),
        || js::acos(-1.0),
        || js::atan2(2.0, 0.0),
        || js::atan2(0.0, -2.0),
        || js::hypot(7.3, 0.0),
        || js::hypot(3.0, 4.0),
    ];
    for (index, result) in results.into_iter().enumerate() {
        assert_eq!(errors(result), [0], "result {index}");
    }
}

#[test]
fn a_library_is_a_function_of_the_arguments() {
    assert_eq!(errors(|| js::sin(0.7) + js::sin(-0.7)), [0]);
    assert_eq!(errors(|| js::hypot(0.1, 0.7) - js::hypot(-0.7, 0.1)), [0]);
    // The reference's results are the same.
    assert_ne!(errors(|| js::atan2(1.0, 3.0) - js::atan2(3.0, 9.0)), [0]);
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn the_runtime_reaches_a_maths_library_only_through_the_hook() {
    /// These call the hook, but for the picture of a particle, which is in no sample.
    const ALLOWED: [&str; 4] =
        ["js", "script/quickjs/math.rs", "script/quickjs/musl.rs", "rig/texture.rs"];
    const METHODS: &str = "sin cos tan sin_cos asin acos atan atan2 sinh cosh tanh exp exp2 exp_m1 ln ln_1p log2 \
        log10 powf powi cbrt hypot";
    let root = Path::new(env!("OUT_DIR")).join("src");
    let sources = files(&root);
    assert!(sources.len() > 50);
    for path in sources.iter().filter(|path| !path.ends_with("tests.rs")) {
        let source = std::fs::read_to_string(path).unwrap();
        let code = source.split("#[cfg(test)]").next().unwrap().lines();
        let code: String = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        let is_allowed = ALLOWED.iter().any(|allowed| path.starts_with(root.join(allowed)));
        assert!(is_allowed || !code.contains("libm"), "{path:?} uses libm: use `js`");
        for method in METHODS.split_whitespace() {
            let forms = [format!(".{method}("), format!("f64::{method}"), format!("f32::{method}")];
            let is_used = forms.iter().any(|form| code.contains(form));
            assert!(!is_used, "{path:?} uses the platform's {method}: use `js`");
        }
        // A fused product serves only to guess where a curve's bisection ends, which is then checked.
        for (call, place) in [("mul_add", "simd/number.rs"), (".estimate(", "sampling/replay.rs")] {
            assert!(!code.contains(call) || *path == root.join(place), "{path:?} uses {call}");
        }
    }
}
