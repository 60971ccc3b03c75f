//! The stretch of a timeline that a time falls in.

use super::curve::ease;
use crate::js;
use crate::math::along;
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
    /// Those of a Bézier curve.
    pub handles: [f64; 4],
    /// How many keys lie before it.
    pub passed: u32,
    pub way: Way,
}

/// What a timeline's number does across a span.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ramp {
    from: f64,
    rise: f64,
}

impl Ramp {
    /// The number at the eased fraction `t`, which must be 1 where the value holds.
    #[inline(always)]
    pub fn at(self, t: f64) -> f64 {
        along(self.from, self.rise, t)
    }
}

impl Span {
    /// The key whose value and curve apply.
    pub fn key(&self) -> usize {
        self.passed.saturating_sub(1) as usize
    }

    /// How far `time` is from the start to the end, before any curve.
    #[inline(always)]
    pub fn fraction([start, end]: [f64; 2], time: f64) -> f64 {
        (time - start) / js::or(end - start, 1.0)
    }

    /// That of a timeline with these keys.
    #[inline(always)]
    pub fn ramp(&self, keys: &[Key]) -> Ramp {
        let from = keys[self.key()].value;
        // Of the two zeros, only this one leaves every number as it is.
        let rise =
            if self.way == Way::Hold { -0.0 } else { keys[self.passed as usize].value - from };
        Ramp { from, rise }
    }

    /// The number at a time within the span. The [sampler](super::sampler) gives the same for many spans at once.
    pub fn value(&self, keys: &[Key], time: f64) -> f64 {
        let fraction = Self::fraction(self.times, time);
        self.ramp(keys).at(match self.way {
            Way::Hold => 1.0,
            Way::Linear => fraction,
            Way::Bezier => ease(self.handles, fraction),
        })
    }

    /// There must be a key.
    #[inline(always)]
    pub fn find(keys: &[Key], time: f64) -> Self {
        let hold = |passed: usize, times| Self {
            times,
            handles: [0.0; 4],
            passed: passed as u32,
            way: Way::Hold,
        };
        let (mut low, mut high) = (0, keys.len() - 1);
        if time <= keys[low].time {
            return hold(0, [f64::NEG_INFINITY, keys[low].time]);
        }
        if time >= keys[high].time {
            return hold(keys.len(), [keys[high].time, f64::INFINITY]);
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
        Self::between(low, &keys[low], &keys[high])
    }

    /// [`Self::find`] among sorted keys, if the time is inside the span after that which has `passed` so many.
    #[inline(always)]
    pub fn next(keys: &[Key], time: f64, passed: u32) -> Option<Self> {
        let [from, to] = keys.get(passed as usize..)?.first_chunk()?;
        (from.time < time && time < to.time).then(|| Self::between(passed as usize, from, to))
    }

    #[inline(always)]
    fn between(key: usize, from: &Key, to: &Key) -> Self {
        let (way, handles) = match from.curve {
            Curve::Stepped => (Way::Hold, [0.0; 4]),
            Curve::Linear => (Way::Linear, [0.0; 4]),
            Curve::Bezier(handles) => (Way::Bezier, handles),
        };
        Self { times: [from.time, to.time], handles, passed: key as u32 + 1, way }
    }
}
