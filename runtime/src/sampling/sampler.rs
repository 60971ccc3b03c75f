//! Finds where each timeline of an animation stands at a given time.

use std::hint::select_unpredictable;

use super::curve::Batch;
use super::span::{Span, Way};
use crate::cache::prefetch;
use crate::ids::AnimationId;
use crate::js;
use crate::math::lerp;
use crate::rig::animation::Animation;
use crate::rig::timeline::{Key, KeyRange};
use crate::simd::{self, set_bits};

const LANES: usize = Batch::LANES;
/// Loops over lanes go this many at a time, which leaves them no scalar tail.
const GROUP: usize = 8;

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

impl Sample {
    /// Among so many keys. A time of NaN lies "between" a lone key and itself.
    pub fn next_key(&self, keys: usize) -> usize {
        shared!("the key after a span", "timeline.color" "mesh.deform" "timeline.dark");
        (self.key + 1).min(keys - 1)
    }
}

/// An instance's samplers. A fade or a second track can play one animation at two times, so each has two, which would
/// otherwise take each other's spans away in every frame.
#[derive(Clone, Debug)]
pub(crate) struct Samplers {
    /// By animation, with the last frame that used them.
    pairs: Vec<([Sampler; 2], u32)>,
    frame: u32,
}

impl Samplers {
    pub fn new(animations: usize) -> Self {
        Self { pairs: vec![Default::default(); animations], frame: 1 }
    }

    /// Those of the last frame.
    pub fn prefetch(&self) {
        let used = self.pairs.iter().filter(|(_, frame)| *frame == self.frame);
        used.for_each(|([first, _], _)| prefetch(&first.blocks));
    }

    pub fn begin_frame(&mut self) {
        self.frame = self.frame.wrapping_add(1);
    }

    /// Which sampler the animation is to use next.
    #[inline]
    pub fn choose(&mut self, animation: AnimationId) -> Choice {
        let last_frame = std::mem::replace(&mut self.pairs[animation].1, self.frame);
        Choice { animation, is_second: last_frame == self.frame }
    }

    #[inline]
    pub fn get(&mut self, Choice { animation, is_second }: Choice) -> &mut Sampler {
        &mut self.pairs[animation].0[usize::from(is_second)]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Choice {
    animation: AnimationId,
    is_second: bool,
}

/// Cursors into the keys of one animation.
///
/// It keeps each timeline's [`Span`] for as long as the time stays inside it. Most frames therefore search nothing, and
/// work down a few columns of numbers with vector instructions. What it holds never changes a result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sampler {
    blocks: Vec<Block>,
}

impl Sampler {
    /// Samples [`Animation::ranges`] in order, and hands them to `visit` in blocks, each with the index of its first.
    #[inline]
    pub fn sample(
        &mut self,
        animation: &Animation,
        time: f64,
        mut visit: impl FnMut(usize, &Block),
    ) {
        let chunks = animation.ranges.chunks(LANES);
        if self.blocks.is_empty() {
            self.blocks = chunks.clone().map(|ranges| Block::new(ranges.len())).collect();
        }
        for (index, (block, ranges)) in self.blocks.iter_mut().zip(chunks).enumerate() {
            block.sample(ranges, &animation.keys, time);
            visit(index * LANES, block);
        }
    }
}

/// The spans of as many timelines as have their curves solved together.
///
/// Each timeline has a lane. Those on a Bézier curve have the first lanes, so nothing has to be gathered for the solver.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    curves: Batch,
    starts: [f64; LANES],
    ends: [f64; LANES],
    froms: [f64; LANES],
    tos: [f64; LANES],
    /// How far the time is through each span, before any curve, and the number that this leads to.
    fractions: [f64; LANES],
    numbers: [f64; LANES],
    keys: [u32; LANES],
    ways: [Way; LANES],
    /// The timeline in each lane, and the lane of each timeline.
    timelines: [u8; LANES],
    lanes: [u8; LANES],
    len: usize,
    curved: usize,
    /// Whether the spans say nothing about another time: before the first sample, and among unsorted keys.
    must_search: bool,
}

impl Block {
    fn new(len: usize) -> Self {
        let (zeros, in_order) = ([0.0; LANES], std::array::from_fn(|lane| lane as u8));
        Self {
            curves: Batch::new(),
            starts: [f64::NEG_INFINITY; LANES],
            ends: [f64::INFINITY; LANES],
            froms: zeros,
            tos: zeros,
            fractions: zeros,
            numbers: zeros,
            keys: [0; LANES],
            ways: [Way::Hold; LANES],
            timelines: in_order,
            lanes: in_order,
            len,
            curved: 0,
            must_search: true,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The number of each timeline, in order.
    #[inline]
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.lanes[..self.len].iter().map(|&lane| self.numbers[usize::from(lane) % LANES])
    }

    #[inline]
    pub fn get(&self, timeline: usize) -> Sample {
        let lane = usize::from(self.lanes[timeline]);
        let t = match self.ways[lane] {
            Way::Hold => None,
            Way::Linear => Some(self.fractions[lane]),
            Way::Bezier => Some(self.curves.t[lane]),
        };
        Sample { key: self.keys[lane] as usize, t, number: self.numbers[lane] }
    }

    fn sample(&mut self, ranges: &[KeyRange], keys: &[Key], time: f64) {
        simd::dispatch(
            #[inline(always)]
            || {
                let lanes = self.len.next_multiple_of(GROUP).min(LANES);
                let mut expired = 0;
                for lane in 0..lanes {
                    let is_inside = (self.starts[lane] < time) & (time < self.ends[lane]);
                    expired |= u64::from(!is_inside) << lane;
                }
                if expired != 0 || self.must_search {
                    self.search(expired, ranges, keys, time);
                }
                for lane in 0..lanes {
                    self.curves.t[lane] = (time - self.starts[lane])
                        / js::or(self.ends[lane] - self.starts[lane], 1.0);
                    self.fractions[lane] = self.curves.t[lane];
                }
                self.curves.solve(self.curved);
                for lane in 0..lanes {
                    let (way, from) = (self.ways[lane], self.froms[lane]);
                    let fraction = select_unpredictable(
                        way == Way::Bezier,
                        self.curves.t[lane],
                        self.fractions[lane],
                    );
                    self.numbers[lane] = select_unpredictable(
                        way == Way::Hold,
                        from,
                        lerp(from, self.tos[lane], fraction),
                    );
                }
            },
        );
    }

    /// Finds new spans for the lanes whose bit is set in `expired`.
    #[inline(never)]
    fn search(&mut self, expired: u64, ranges: &[KeyRange], keys: &[Key], time: f64) {
        let in_use = u64::MAX >> (LANES - self.len);
        let lanes = if self.must_search { in_use } else { expired & in_use };
        // Timelines change lanes below, so first find out which they are.
        let timelines = set_bits(lanes).fold(0, |set, lane| set | 1 << self.timelines[lane]);
        self.must_search = false;
        for timeline in set_bits(timelines) {
            let (range, lane) = (&ranges[timeline], usize::from(self.lanes[timeline]));
            self.must_search |= !range.is_sorted;
            let next_key = range.is_sorted.then_some(self.keys[lane] as usize + 1);
            self.store(timeline, &Span::find(&keys[range.indices()], time, next_key));
        }
    }

    fn store(&mut self, timeline: usize, span: &Span) {
        let (old, is_curved) = (usize::from(self.lanes[timeline]), span.way == Way::Bezier);
        let mut lane = old;
        if is_curved != (old < self.curved) {
            // It crosses the border after the curves, by trading places with the timeline at that border.
            lane = if is_curved { self.curved } else { self.curved - 1 };
            self.curved = if is_curved { lane + 1 } else { lane };
            self.put(old, self.timelines[lane].into(), &self.span(lane));
        }
        self.put(lane, timeline, span);
    }

    #[inline]
    fn span(&self, lane: usize) -> Span {
        let Batch { x1, y1, x2, y2, .. } = &self.curves;
        Span {
            times: [self.starts[lane], self.ends[lane]],
            values: [self.froms[lane], self.tos[lane]],
            handles: [x1[lane], y1[lane], x2[lane], y2[lane]],
            key: self.keys[lane],
            way: self.ways[lane],
        }
    }

    #[inline]
    fn put(&mut self, lane: usize, timeline: usize, span: &Span) {
        let Batch { x1, y1, x2, y2, .. } = &mut self.curves;
        [x1[lane], y1[lane], x2[lane], y2[lane]] = span.handles;
        [self.starts[lane], self.ends[lane]] = span.times;
        [self.froms[lane], self.tos[lane]] = span.values;
        (self.keys[lane], self.ways[lane]) = (span.key, span.way);
        (self.timelines[lane], self.lanes[timeline]) = (timeline as u8, lane as u8);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::ids::Id;
    use crate::rig::timeline::Curve;
    use crate::simd::InstructionSet;

    /// What the sampler has to give: one search and one curve at a time, with nothing remembered.
    fn plain(keys: &[Key], time: f64) -> (usize, f64) {
        let span = Span::find(keys, time, None);
        (span.key as usize, span.value(time))
    }

    /// Few distinct times, so that keys coincide with each other and with samples.
    fn time() -> impl Strategy<Value = f64> + Clone {
        prop_oneof![(-1..10).prop_map(|step| f64::from(step) / 4.0), -0.5..2.5]
    }

    fn timeline() -> impl Strategy<Value = Vec<Key>> {
        let bezier = [0.0..1.0, -1.0..2.0, 0.0..1.0, -1.0..2.0].prop_map(Curve::Bezier);
        let curve = prop_oneof![1 => Just(Curve::Stepped), 1 => Just(Curve::Linear), 3 => bezier];
        let key =
            (time(), -9.0..9.0, curve).prop_map(|(time, value, curve)| Key { time, value, curve });
        (prop::collection::vec(key, 1..6), prop::bool::weighted(0.98)).prop_map(
            |(mut keys, is_sorted)| {
                if is_sorted {
                    keys.sort_by(|a, b| a.time.total_cmp(&b.time));
                }
                keys
            },
        )
    }

    #[test]
    fn only_an_animation_that_plays_twice_in_a_frame_uses_its_second_sampler() {
        let mut samplers = Samplers::new(2);
        for _ in 0..2 {
            let uses = [0, 1, 0].map(|id| samplers.choose(AnimationId::at(id)).is_second);
            assert_eq!(uses, [false, false, true]);
            samplers.begin_frame();
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_path_gives_the_plain_result_whatever_came_before(
            timelines in prop::collection::vec(timeline(), 1..=LANES),
            times in prop::collection::vec(time(), 12),
        ) {
            let (mut keys, mut ranges) = (Vec::new(), Vec::new());
            for timeline in &timelines {
                keys.extend_from_slice(timeline);
                ranges.push(KeyRange::new(&keys, keys.len() - timeline.len()));
            }
            for set in InstructionSet::supported() {
                set.force();
                let mut block = Block::new(ranges.len());
                for &time in &times {
                    block.sample(&ranges, &keys, time);
                    for (index, (timeline, number)) in timelines.iter().zip(block.numbers()).enumerate() {
                        prop_assert_eq!((block.get(index).key, number), plain(timeline, time));
                    }
                }
            }
        }
    }
}
