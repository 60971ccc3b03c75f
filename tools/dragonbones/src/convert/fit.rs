//! Finds few keys that follow a sampled value within a tolerance.
//!
//! The source's own keys and easings are tried first, so a value that OpenBone can key the same way
//! comes out as it went in. Only a span that they miss is cut up.

use std::collections::BTreeMap;

use openbone_runtime::primitives::ease;
use serde_json::{Value, json};

use super::json::rounded;
use crate::model::Tween;

/// The share of a fitted cubic that may go without a sample. Evenly spaced ones leave less.
const WIDE_GAP: f64 = 0.2;

#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// Seconds, as a key there would state them.
    pub time: f64,
    pub kind: SampleKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SampleKind {
    /// On a whole frame or a key.
    Frame,
    Between,
    /// The last moment before a key. The next sample is that key's.
    JustBefore,
}

impl SampleKind {
    /// How many times the tolerance of a whole frame is allowed here.
    pub fn slack(self) -> f64 {
        if self == Self::Frame { 1.0 } else { 3.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Curve {
    Stepped,
    Linear,
    Bezier([f64; 4]),
}

impl Curve {
    /// The nearest curve to `tween`: exact but for the cosine and for sampled curves.
    pub fn like(tween: &Tween) -> Self {
        /// The handles at which a Bézier is within 0.02% of half a cosine wave.
        const COSINE: f64 = 0.3643;
        match *tween {
            Tween::Hold => Self::Stepped,
            Tween::Linear | Tween::Curve { handles: None, .. } => Self::Linear,
            Tween::In(k) => Self::cubic((1.0 - k) / 3.0, (2.0 - k) / 3.0),
            Tween::Out(k) => Self::cubic((1.0 + k) / 3.0, (2.0 + k) / 3.0),
            Tween::InOut(k) => {
                let y = COSINE * (1.0 - k);
                Self::Bezier([COSINE, y, 1.0 - COSINE, 1.0 - y].map(|n| rounded(n, 5)))
            }
            Tween::Curve { handles: Some([x1, y1, x2, y2]), .. } => {
                Self::Bezier([x1.clamp(0.0, 1.0), y1, x2.clamp(0.0, 1.0), y2])
            }
        }
    }

    /// With its handles at the thirds, a Bézier is a cubic polynomial of the time.
    fn cubic(y1: f64, y2: f64) -> Self {
        Self::Bezier([1.0 / 3.0, y1, 2.0 / 3.0, y2].map(|n| rounded(n, 5)))
    }

    fn progress(self, t: f64) -> f64 {
        match self {
            Self::Stepped => f64::from(t >= 1.0),
            Self::Linear => t,
            Self::Bezier(handles) => ease(handles, t),
        }
    }

    fn to_json(self) -> Value {
        match self {
            Self::Stepped => json!("stepped"),
            Self::Linear => json!("linear"),
            Self::Bezier(handles) => json!(handles),
        }
    }
}

/// A key of the source.
#[derive(Clone, Copy)]
pub(super) struct Hint {
    pub sample: usize,
    pub curve: Curve,
}

/// A value of `width` numbers, at each of `samples`.
pub(super) struct Channel<'a> {
    pub samples: &'a [Sample],
    pub values: Vec<f64>,
    pub width: usize,
    /// How far any of the numbers may be off on a whole frame.
    pub tolerance: f64,
}

impl Channel<'_> {
    /// The keys of its timeline, each value written by `write`. None if it never leaves `setup`.
    pub fn keys(
        &self,
        hints: &[Hint],
        setup: &[f64],
        write: impl Fn(&[f64]) -> Value,
    ) -> Vec<Value> {
        let stays = (0..self.samples.len()).all(|i| self.is_same(self.value(i), setup));
        let keys = if stays { Vec::new() } else { self.fit(hints) };
        let keys = keys.into_iter().map(|Hint { sample, curve }| {
            let mut key = json!({ "time": self.samples[sample].time });
            key["value"] = write(self.value(sample));
            key["curve"] = curve.to_json();
            key
        });
        keys.collect()
    }

    fn value(&self, sample: usize) -> &[f64] {
        &self.values[sample * self.width..][..self.width]
    }

    /// Equal, but for a difference far too small to be meant.
    fn is_same(&self, a: &[f64], b: &[f64]) -> bool {
        a.iter().zip(b).all(|(a, b)| (a - b).abs() <= self.tolerance / 20.0)
    }

    fn fit(&self, hints: &[Hint]) -> Vec<Hint> {
        let last = self.samples.len() - 1;
        let jumps_at = |i: usize| {
            self.samples[i - 1].kind == SampleKind::JustBefore
                && !self.is_same(self.value(i - 1), self.value(i))
        };
        let ends = [0, last].into_iter().chain((1..=last).filter(|&i| jumps_at(i)));
        let mut stops: BTreeMap<_, _> = ends.map(|sample| (sample, Curve::Linear)).collect();
        stops.extend(hints.iter().map(|hint| (hint.sample, hint.curve)));

        let mut keys = Vec::new();
        for ((&from, &hinted), &to) in stops.iter().zip(stops.keys().skip(1)) {
            if !jumps_at(to) {
                self.fit_span(from, to, hinted, &mut keys);
            } else if self.follows(from, to, Curve::Stepped) {
                keys.push(Hint { sample: from, curve: Curve::Stepped });
            } else {
                self.fit_span(from, to - 1, hinted, &mut keys);
                keys.push(Hint { sample: to - 1, curve: Curve::Stepped });
            }
        }
        keys.push(Hint { sample: last, curve: Curve::Linear });
        self.without_idle_keys(&keys)
    }

    /// Adds the keys from `from` up to, but not including, `to`.
    fn fit_span(&self, mut from: usize, to: usize, hinted: Curve, keys: &mut Vec<Hint>) {
        let hinted =
            if self.is_same(self.value(from), self.value(to)) { Curve::Linear } else { hinted };
        if self.follows(from, to, hinted) {
            return keys.push(Hint { sample: from, curve: hinted });
        }
        while from < to {
            let (end, curve) = self.longest_step(from, to);
            keys.push(Hint { sample: from, curve });
            from = end;
        }
    }

    /// How far one key at `from` gets towards `to`: doubles the stride, then halves it.
    fn longest_step(&self, from: usize, to: usize) -> (usize, Curve) {
        let (mut best, mut stride, mut growing) = ((from + 1, Curve::Linear), 8, true);
        while stride > 0 && best.0 < to {
            let end = to.min(best.0 + stride);
            match self.curve_for(from, end) {
                Some(curve) => best = (end, curve),
                None => growing = false,
            }
            stride = if growing { stride * 2 } else { stride / 2 };
        }
        best
    }

    fn curve_for(&self, from: usize, to: usize) -> Option<Curve> {
        if self.follows(from, to, Curve::Linear) {
            return Some(Curve::Linear);
        }
        (self.least_squares(from, to))
            .filter(|&curve| self.follows(from, to, curve) && self.bridges_gaps(from, to, curve))
    }

    /// Samples crowd around a flip, and a cubic through the crowd can swing wide in the gaps beside
    /// it. A gap was left because the value runs straight there.
    fn bridges_gaps(&self, from: usize, to: usize, curve: Curve) -> bool {
        (from..to).all(|sample| {
            let (start, end) =
                (self.fraction(from, to, sample), self.fraction(from, to, sample + 1));
            let sides = self.value(sample).iter().zip(self.value(sample + 1));
            let halfway = sides.map(|(a, b)| a.midpoint(*b));
            let progress = || curve.progress(start.midpoint(end));
            end - start <= WIDE_GAP
                || self.meets(from, to, progress(), halfway, SampleKind::Between)
        })
    }

    /// Whether the value is near enough to `wanted` when it has come `progress` of the way.
    fn meets(
        &self,
        from: usize,
        to: usize,
        progress: f64,
        wanted: impl Iterator<Item = f64>,
        kind: SampleKind,
    ) -> bool {
        let allowed = self.tolerance * kind.slack();
        let ends = self.value(from).iter().zip(self.value(to));
        ends.zip(wanted).all(|((a, b), wanted)| (a + (b - a) * progress - wanted).abs() <= allowed)
    }

    fn fraction(&self, from: usize, to: usize, sample: usize) -> f64 {
        let time = |sample: usize| self.samples[sample].time;
        (time(sample) - time(from)) / (time(to) - time(from))
    }

    fn follows(&self, from: usize, to: usize, curve: Curve) -> bool {
        (from + 1..to).all(|sample| {
            let progress = curve.progress(self.fraction(from, to, sample));
            let wanted = self.value(sample).iter().copied();
            self.meets(from, to, progress, wanted, self.samples[sample].kind)
        })
    }

    /// The cubic that is nearest to the samples, if there are enough of them to trust it.
    fn least_squares(&self, from: usize, to: usize) -> Option<Curve> {
        let change =
            |sample: usize| self.value(sample).iter().zip(self.value(from)).map(|(v, a)| v - a);
        let along = |sample: usize| change(sample).zip(change(to)).map(|(a, b)| a * b).sum::<f64>();
        let whole = along(to);
        let [mut aa, mut ab, mut bb, mut ar, mut br] = [0.0; 5];
        for sample in from + 1..to {
            let t = self.fraction(from, to, sample);
            let (a, b) = (3.0 * t * (1.0 - t) * (1.0 - t), 3.0 * t * t * (1.0 - t));
            let rest = along(sample) / whole - t * t * t;
            [aa, ab, bb, ar, br] =
                [aa + a * a, ab + a * b, bb + b * b, ar + a * rest, br + b * rest];
        }
        let determinant = aa * bb - ab * ab;
        let (y1, y2) = ((ar * bb - br * ab) / determinant, (br * aa - ar * ab) / determinant);
        (to - from > 5 && y1.abs() <= 8.0 && y2.abs() <= 8.0).then(|| Curve::cubic(y1, y2))
    }

    /// Drops the keys inside a stretch of one value, and those that only repeat it at the end.
    fn without_idle_keys(&self, keys: &[Hint]) -> Vec<Hint> {
        let mut kept: Vec<Hint> = Vec::new();
        for (index, key) in keys.iter().enumerate() {
            let is_idle = kept.last().is_some_and(|previous| {
                let repeats =
                    |key: &Hint| self.is_same(self.value(previous.sample), self.value(key.sample));
                let both_hold = previous.curve == Curve::Stepped && key.curve == Curve::Stepped;
                repeats(key) && (both_hold || keys.get(index + 1).is_none_or(repeats))
            });
            if !is_idle {
                kept.push(*key);
            }
        }
        kept
    }
}

/// The times at which a value that only switches does so. None if it never leaves `setup`.
pub(super) fn switches<T: PartialEq>(
    samples: &[Sample],
    setup: &T,
    value: impl Fn(usize) -> T,
) -> Vec<(f64, T)> {
    let on_keys = samples.iter().enumerate().filter(|(_, sample)| sample.kind == SampleKind::Frame);
    let mut switches: Vec<(f64, T)> = Vec::new();
    for (index, sample) in on_keys {
        let value = value(index);
        if switches.last().is_none_or(|(_, last)| *last != value) {
            switches.push((sample.time, value));
        }
    }
    if matches!(&switches[..], [(_, only)] if only == setup) { Vec::new() } else { switches }
}

pub(super) fn stepped_keys<T>(switches: &[(f64, T)], write: impl Fn(&T) -> Value) -> Vec<Value> {
    let key = |(time, value): &(f64, T)| json!({ "time": time, "value": write(value), "curve": "stepped" });
    switches.iter().map(key).collect()
}
