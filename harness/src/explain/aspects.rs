//! In what ways a bone or an emitter's particles are wrong, in the words of `spec/evidence.md`.

use serde_json::Value;

use crate::json::items;
use crate::recording::number;

/// An error this much smaller than the largest one is a by-product of it.
const MINOR: f64 = 0.1;
/// Errors below this are those of rounding.
const NOISE: f64 = 2e-4;

/// Empty where the error is too small to tell.
pub(crate) type Aspects = Vec<&'static str>;

type Matrix = [f64; 6];

/// `parent` is right. A turn within a stretched parent also changes lengths in the world, and the other way round, so a
/// length or a skew is wrong only if it is in both spaces.
pub(super) fn of_bone(expected: Matrix, actual: Matrix, parent: Option<Matrix>) -> Aspects {
    let mut errors = axis_errors(expected, actual);
    if let Some([a, b, c, d, ..]) = parent.filter(|[a, b, c, d, ..]| (a * d - b * c).abs() > 1e-9) {
        // Leaving out the determinant scales both sides alike.
        let local = |[p, q, r, s, ..]: Matrix| {
            [d * p - b * r, d * q - b * s, a * r - c * p, a * s - c * q, 0.0, 0.0]
        };
        let within = axis_errors(local(expected), local(actual));
        errors = [errors[0], errors[1].min(within[1]), errors[2].min(within[2])];
    }
    let shift = (expected[4] - actual[4]).hypot(expected[5] - actual[5]);
    if errors.iter().chain([&shift]).any(|error| !error.is_finite()) {
        return Vec::new();
    }
    let floor = errors.into_iter().fold(0.0, f64::max) * MINOR;
    let [turn, size, skew] = errors.map(|error| error > floor.max(NOISE));
    wrong([("position", shift > 10.0 * NOISE), ("turn", turn), ("size", size), ("skew", skew)])
}

/// The errors of the x axis's direction, of the axes' relative lengths, and of the angle between them.
fn axis_errors(expected: Matrix, actual: Matrix) -> [f64; 3] {
    let measures =
        |[a, b, c, d, ..]: Matrix| (c.atan2(a), d.atan2(b) - c.atan2(a), [a.hypot(c), b.hypot(d)]);
    let ((turn, skew, lengths), (other_turn, other_skew, others)) =
        (measures(expected), measures(actual));
    let apart = |a: f64, b: f64| (a - b).sin().atan2((a - b).cos()).abs();
    let share = |axis: usize| {
        (lengths[axis] - others[axis]).abs() / lengths[axis].max(others[axis]).max(1e-9)
    };
    [apart(turn, other_turn), share(0).max(share(1)), apart(skew, other_skew)]
}

/// Of two draw items, either of which may be null.
pub(super) fn of_particles(expected: &Value, actual: &Value) -> Aspects {
    let numbers = |item: &Value, field| -> Vec<f64> {
        items(&item[field]).iter().map(|it| number::from_value(it).unwrap_or(f64::NAN)).collect()
    };
    let [wanted, given] = [expected, actual].map(|item| numbers(item, "vertices"));
    if wanted.len() != given.len() {
        return vec!["count"];
    }
    let errors = Vec::from_iter(wanted.iter().zip(&given).map(|(a, b)| a - b));
    let (mut centers, mut corners) = (0.0_f64, 0.0_f64);
    for quad in errors.as_chunks::<8>().0 {
        let center = [0, 1].map(|axis| quad.iter().skip(axis).step_by(2).sum::<f64>() / 4.0);
        centers = centers.max(center[0].hypot(center[1]));
        corners = quad
            .iter()
            .zip(center.iter().cycle())
            .fold(corners, |worst, (a, b)| worst.max((a - b).abs()));
    }
    let colors = numbers(expected, "colors").into_iter().zip(numbers(actual, "colors"));
    let colors = colors.fold(0.0, |worst, (a, b)| (a - b).abs().max(worst));
    let floor = 10.0 * NOISE;
    wrong([("centers", centers > floor), ("corners", corners > floor), ("colors", colors > floor)])
}

fn wrong<const N: usize>(aspects: [(&'static str, bool); N]) -> Aspects {
    aspects.into_iter().filter_map(|(name, is_wrong)| is_wrong.then_some(name)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_turn_within_a_stretched_parent_is_only_a_turn() {
        let (parent, (sin, cos)) = ([3.0, 0.0, 0.0, 1.0, 0.0, 0.0], 0.5_f64.sin_cos());
        let turned = [3.0 * cos, -3.0 * sin, sin, cos, 0.0, 0.0];
        assert_eq!(of_bone(parent, turned, Some(parent)), ["turn"]);
        assert_eq!(of_bone(parent, turned, None), ["turn", "size", "skew"]);
        assert_eq!(
            of_bone(parent, [4.0, 0.0, 0.0, 1.0, 5.0, 0.0], Some(parent)),
            ["position", "size"]
        );
    }

    #[test]
    fn a_particle_that_is_too_large_is_in_the_right_place() {
        let square = |x: f64, half: f64| json!({ "vertices": [x - half, half, x + half, half, x + half, -half, x - half, -half] });
        assert_eq!(of_particles(&square(0.0, 1.0), &square(0.0, 2.0)), ["corners"]);
        assert_eq!(of_particles(&square(0.0, 1.0), &square(3.0, 1.0)), ["centers"]);
        assert_eq!(of_particles(&square(0.0, 1.0), &Value::Null), ["count"]);
    }
}
