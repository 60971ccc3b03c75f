//! The stretch of a timeline that a time falls in.

use super::curve::ease;
use crate::js;
use crate::math::lerp;
use crate::rig::timeline::{Curve, Key};

/// How a value gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Hold,
    Linear,
    Bezier,
}

/// Two neighbouring keys, or all the time before the first key or after the last.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub times: [f64; 2],
    pub values: [f64; 2],
    /// Those of a Bézier curve.
    pub handles: [f64; 4],
    /// The key whose value and curve apply.
    pub key: u32,
    pub way: Way,
}

impl Span {
    /// The number at a time within the span. The [sampler](super::sampler) gives the same for many spans at once.
    pub fn value(&self, time: f64) -> f64 {
        let Self { times: [start, end], values: [from, to], handles, way, .. } = *self;
        let fraction = (time - start) / js::or(end - start, 1.0);
        match way {
            Way::Hold => from,
            Way::Linear => lerp(from, to, fraction),
            Way::Bezier => lerp(from, to, ease(handles, fraction)),
        }
    }

    /// There must be a key. Among sorted keys, a right `guess` at the span's own saves the search.
    #[inline(always)]
    pub fn find(keys: &[Key], time: f64, guess: Option<usize>) -> Self {
        let span = |key: usize, times, to, (way, handles)| Self {
            times,
            values: [keys[key].value, to],
            handles,
            key: key as u32,
            way,
        };
        let hold = (Way::Hold, [0.0; 4]);
        let (mut low, mut high) = (0, keys.len() - 1);
        if time <= keys[low].time {
            return span(low, [f64::NEG_INFINITY, keys[low].time], 0.0, hold);
        }
        if time >= keys[high].time {
            return span(high, [keys[high].time, f64::INFINITY], 0.0, hold);
        }
        if let Some(key) = guess.filter(|&key| key < high)
            && (keys[key].time..keys[key + 1].time).contains(&time)
        {
            (low, high) = (key, key + 1);
        }
        // With unsorted keys the result depends on exactly which ones are probed, so this is no library search.
        while high - low > 1 {
            let middle = low.midpoint(high);
            (low, high) = std::hint::select_unpredictable(
                keys[middle].time <= time,
                (middle, high),
                (low, middle),
            );
        }
        let curve = match keys[low].curve {
            Curve::Stepped => hold,
            Curve::Linear => (Way::Linear, [0.0; 4]),
            Curve::Bezier(handles) => (Way::Bezier, handles),
        };
        span(low, [keys[low].time, keys[high].time], keys[high].value, curve)
    }
}
