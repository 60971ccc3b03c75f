//! The easing of a key in a JSON file.

use kurbo::{CubicBez, ParamCurve, Point};

use super::field::points;
use super::{Field, Reader};
use crate::model::Tween;
use crate::report::Result;

impl Reader<'_> {
    /// The tween of a key that lasts `frames`.
    pub(super) fn tween(&mut self, key: Field, frames: u32) -> Result<Tween> {
        if frames == 0 {
            return Ok(Tween::Hold);
        }
        let curve = key.get("curve");
        let numbers = curve.numbers()?;
        if numbers.is_empty() {
            return Ok(key.get("tweenEasing").number()?.map_or(Tween::Hold, easing));
        }

        let count = frames as usize + 1;
        self.spend(curve, count, 16)?;
        let segments = segments(&numbers).ok_or_else(|| {
            curve.error(format_args!("{} numbers make no curve: 4, 10, 16… do", numbers.len()))
        })?;
        Ok(Tween::Curve {
            samples: sample(&segments, count).collect(),
            handles: numbers.try_into().ok(),
        })
    }
}

/// One number holds both the kind and the strength, which counts in hundredths.
fn easing(number: f64) -> Tween {
    let hundredths = |strength: f64| (strength * 100.0).round() / 100.0;
    match number {
        -2.0 => Tween::Hold,
        0.0 => Tween::Linear,
        ..0.0 => Tween::In(hundredths(-number)),
        ..=1.0 => Tween::Out(hundredths(number)),
        _ => Tween::InOut(hundredths(number - 1.0)),
    }
}

/// The Bézier segments of a curve, each with the time up to which it is used.
fn segments(numbers: &[f64]) -> Option<Vec<(f64, CubicBez)>> {
    let (start, end) = (Point::ZERO, Point::new(1.0, 1.0));
    let ends_implied = numbers.len() % 6 == 4;
    let knots = match numbers.len() % 6 {
        4 => [&[start], &points(numbers)[..], &[end]].concat(),
        2 if numbers.len() > 2 => points(numbers),
        _ => return None,
    };
    let last = knots.len() / 3 - 1;
    let segments = knots.windows(4).step_by(3).enumerate().map(|(index, p)| {
        // The official runtime runs the first and the last segment from (0, 0) to (1, 1), whatever
        // their own ends are. That is how such a rig has always moved in games, so it is kept.
        let stretched = ends_implied && (index == 0 || index == last);
        let (from, to) = if stretched { (start, end) } else { (p[0], p[3]) };
        (p[3].x, CubicBez::new(from, p[1], p[2], to))
    });
    Some(segments.collect())
}

/// The curve's height at `count` evenly spaced times strictly between 0 and 1.
fn sample(segments: &[(f64, CubicBez)], count: usize) -> impl Iterator<Item = f64> {
    let mut current = 0;
    (1..=count).map(move |i| {
        let time = i as f64 / (count + 1) as f64;
        while current + 1 < segments.len() && segments[current].0 < time {
            current += 1;
        }
        // Fourteen halvings and four decimals: the precision that rigs were made to look right at.
        let (mut middle, mut step, mut point) = (0.5, 0.25, Point::ZERO);
        for _ in 0..14 {
            point = segments[current].1.eval(middle);
            middle += if point.x < time { step } else { -step };
            step /= 2.0;
        }
        (point.y * 1e4).round() / 1e4
    })
}
