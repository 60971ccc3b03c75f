//! Finds where each timeline of an animation stands at a given time.

use super::curve::Batch;
use crate::math::lerp;
use crate::rig::animation::Animation;
use crate::rig::timeline::{Curve, Key, KeyRange};
use crate::{js, simd};

/// Where one timeline stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    /// The last key passed, counted within the timeline.
    pub key: usize,
    /// The eased way to the next key, unless the value of `key` holds.
    pub t: Option<f64>,
    /// The value, where the keys are numbers.
    pub number: f64,
}

/// An instance's key cursors for one animation.
///
/// It holds a copy of the two keys around each timeline's last time. Most frames therefore search nothing and read one
/// array from front to back. What it holds never changes a result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sampler {
    spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Way {
    Hold,
    Linear,
    Bezier,
}

#[derive(Clone, Copy, Debug)]
struct Span {
    times: [f64; 2],
    values: [f64; 2],
    handles: [f64; 4],
    key: u32,
    way: Way,
    /// False among unsorted keys, where the search for another time between the same two may end elsewhere.
    is_reusable: bool,
}

impl Span {
    const UNKNOWN: Self = Self {
        times: [0.0; 2],
        values: [0.0; 2],
        handles: [0.0; 4],
        key: 0,
        way: Way::Hold,
        is_reusable: false,
    };

    #[inline(always)]
    fn covers(&self, time: f64) -> bool {
        self.is_reusable & (self.times[0] < time) & (time < self.times[1])
    }

    #[inline(never)]
    fn find(all_keys: &[Key], range: KeyRange, time: f64) -> Self {
        let keys = &all_keys[range.start as usize..range.end as usize];
        let span = |key: usize, times, to, way, handles| Self {
            times,
            values: [keys[key].value, to],
            handles,
            key: key as u32,
            way,
            is_reusable: range.is_sorted,
        };
        let (mut low, mut high) = (0, keys.len() - 1);
        if time <= keys[low].time {
            return span(low, [f64::NEG_INFINITY, keys[low].time], 0.0, Way::Hold, [0.0; 4]);
        }
        if time >= keys[high].time {
            return span(high, [keys[high].time, f64::INFINITY], 0.0, Way::Hold, [0.0; 4]);
        }
        // With unsorted keys the result depends on exactly which ones are probed, so this is no library search.
        while high - low > 1 {
            let middle = low.midpoint(high);
            *if keys[middle].time <= time { &mut low } else { &mut high } = middle;
        }
        let (way, handles) = match keys[low].curve {
            Curve::Stepped => (Way::Hold, [0.0; 4]),
            Curve::Linear => (Way::Linear, [0.0; 4]),
            Curve::Bezier(handles) => (Way::Bezier, handles),
        };
        span(low, [keys[low].time, keys[high].time], keys[high].value, way, handles)
    }
}

impl Sampler {
    /// Calls `visit` with the index and the sample of each of [`Animation::ranges`], in order.
    #[inline(always)]
    pub fn sample(
        &mut self,
        animation: &Animation,
        time: f64,
        mut visit: impl FnMut(usize, Sample),
    ) {
        const BLOCK: usize = Batch::LANES;
        self.spans.resize(animation.ranges.len(), Span::UNKNOWN);
        let mut block = Block { curves: Batch::new(), fractions: [0.0; BLOCK] };
        for (index, (spans, ranges)) in
            self.spans.chunks_mut(BLOCK).zip(animation.ranges.chunks(BLOCK)).enumerate()
        {
            block.ease(spans, ranges, &animation.keys, time);
            for (offset, (span, &t)) in spans.iter().zip(&block.fractions).enumerate() {
                let ([from, to], moves) = (span.values, span.way != Way::Hold);
                let number = if moves { lerp(from, to, t) } else { from };
                visit(
                    index * BLOCK + offset,
                    Sample { key: span.key as usize, t: moves.then_some(t), number },
                );
            }
        }
    }
}

/// As many timelines as have their curves solved together.
struct Block {
    curves: Batch,
    fractions: [f64; Batch::LANES],
}

impl Block {
    /// Moves `spans` to `time`, and sets `fractions` to how far each has eased from its first key to its second.
    fn ease(&mut self, spans: &mut [Span], ranges: &[KeyRange], keys: &[Key], time: f64) {
        let Self { curves, fractions } = self;
        let (mut owners, mut count) = ([0_u8; Batch::LANES], 0);
        simd::dispatch(
            #[inline(always)]
            || {
                for (index, (span, fraction)) in (0..).zip(spans.iter_mut().zip(&mut *fractions)) {
                    if !span.covers(time) {
                        *span = Span::find(keys, ranges[usize::from(index)], time);
                    }
                    let [start, end] = span.times;
                    *fraction = (time - start) / js::or(end - start, 1.0);
                    // Every span is written to the next lane, and only a curve gets to keep it: no branch to mispredict.
                    [curves.x1[count], curves.y1[count], curves.x2[count], curves.y2[count]] =
                        span.handles;
                    (curves.t[count], owners[count]) = (*fraction, index);
                    count += usize::from(span.way == Way::Bezier);
                }
            },
        );
        if count > 0 {
            curves.solve(count);
            for (&owner, &eased) in owners[..count].iter().zip(&curves.t) {
                fractions[usize::from(owner)] = eased;
            }
        }
    }
}
