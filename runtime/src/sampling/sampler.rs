//! Finds where each timeline of an animation stands at a given time.

use super::block::{Block, Timelines};
use super::curve::Column;
use super::span::{Ramp, Way};
use crate::cache::prefetch;
use crate::ids::AnimationId;
use crate::rig::rhythm::{Rhythms, Section};
use crate::rig::timeline::Key;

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
    /// By animation.
    pairs: Vec<[Sampler; 2]>,
    /// The choices of this frame.
    chosen: Vec<Choice>,
}

impl Samplers {
    pub fn new(animations: usize) -> Self {
        Self { pairs: vec![Default::default(); animations], chosen: Vec::new() }
    }

    /// Those of the last frame.
    pub fn prefetch(&self) {
        for choice in &self.chosen {
            let sampler = &self.pairs[choice.animation][usize::from(choice.is_second)];
            sampler.blocks.iter().for_each(Block::prefetch);
            prefetch(&sampler.ramps);
        }
    }

    pub fn begin_frame(&mut self) {
        for choice in self.chosen.drain(..) {
            self.pairs[choice.animation][0].is_chosen = false;
        }
    }

    /// Which sampler the animation is to use next.
    #[inline]
    pub fn choose(&mut self, animation: AnimationId) -> Choice {
        let is_second = std::mem::replace(&mut self.pairs[animation][0].is_chosen, true);
        self.chosen.push(Choice { animation, is_second });
        Choice { animation, is_second }
    }

    #[inline]
    pub fn get(&mut self, Choice { animation, is_second }: Choice) -> &mut Sampler {
        &mut self.pairs[animation][usize::from(is_second)]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    animation: AnimationId,
    is_second: bool,
}

/// Cursors into the keys of one animation.
///
/// It keeps the span of each [rhythm](crate::rig::rhythm) for as long as the time stays inside it. Most frames
/// therefore search nothing, and work down a few columns of numbers with vector instructions. What it holds never changes a
/// result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sampler {
    /// By section.
    blocks: Vec<Block>,
    /// By timeline.
    ramps: Vec<Ramp>,
    is_chosen: bool,
}

impl Sampler {
    /// Samples the timelines in order, and hands them to `visit` in sections, each with the index of its first.
    #[inline]
    pub fn sample(
        &mut self,
        Rhythms { sections, places }: &Rhythms,
        keys: &[Key],
        time: f64,
        mut visit: impl FnMut(usize, &Samples<'_>),
    ) {
        if self.blocks.is_empty() {
            self.blocks = sections.iter().map(|it| Block::new(it.rhythms.len())).collect();
            self.ramps.resize(places.len(), Ramp::default());
        }
        let t = &mut Column::ZEROS.clone();
        for (block, Section { timelines, rhythms }) in self.blocks.iter_mut().zip(sections) {
            block.sample(&mut Timelines { rhythms, keys, ramps: &mut self.ramps }, time, t);
            let (places, ramps) = (&places[timelines.clone()], &self.ramps[timelines.clone()]);
            visit(timelines.start, &Samples { block, t, places, ramps });
        }
    }
}

/// Where the timelines of one section stand.
pub(crate) struct Samples<'a> {
    block: &'a Block,
    /// By lane, the eased way through its span.
    t: &'a Column,
    places: &'a [u8],
    ramps: &'a [Ramp],
}

impl Samples<'_> {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// The number of each timeline, in order.
    #[inline]
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.places
            .iter()
            .zip(self.ramps)
            .map(|(&place, ramp)| ramp.at(self.t[self.block.lane(place.into())]))
    }

    #[inline(always)]
    pub fn get(&self, timeline: usize) -> Sample {
        let lane = self.block.lane(self.places[timeline].into());
        let (span, t) = (self.block.span(lane), self.t[lane]);
        Sample {
            key: span.key(),
            t: (span.way != Way::Hold).then_some(t),
            number: self.ramps[timeline].at(t),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::ids::Id;
    use crate::math::lerp;
    use crate::rig::timeline::{Curve, KeyRange};
    use crate::sampling::curve::{LANES, ease};
    use crate::sampling::span::Span;
    use crate::simd::InstructionSet;

    /// What the sampler has to give: one search and one curve at a time, with nothing remembered.
    fn plain(keys: &[Key], time: f64) -> (usize, u64) {
        let span = Span::find(keys, time);
        let (from, fraction) = (keys[span.key()].value, Span::fraction(span.times, time));
        let number = match span.way {
            Way::Hold => from,
            Way::Linear => lerp(from, keys[span.key() + 1].value, fraction),
            Way::Bezier => lerp(from, keys[span.key() + 1].value, ease(span.handles, fraction)),
        };
        (span.key(), number.to_bits())
    }

    /// Few distinct times, so that keys coincide with each other and with samples.
    fn time() -> impl Strategy<Value = f64> + Clone {
        prop_oneof![(-1..10).prop_map(|step| f64::from(step) / 4.0), -0.5..2.5]
    }

    fn rhythm() -> impl Strategy<Value = Vec<Key>> {
        let bezier = [0.0..1.0, -1.0..2.0, 0.0..1.0, -1.0..2.0].prop_map(Curve::Bezier);
        let curve = prop_oneof![1 => Just(Curve::Stepped), 1 => Just(Curve::Linear), 3 => bezier];
        let key = (time(), curve).prop_map(|(time, curve)| Key { time, value: 0.0, curve });
        (prop::collection::vec(key, 1..6), prop::bool::weighted(0.98)).prop_map(
            |(mut keys, is_sorted)| {
                if is_sorted {
                    keys.sort_by(|a, b| a.time.total_cmp(&b.time));
                }
                keys
            },
        )
    }

    fn value() -> impl Strategy<Value = f64> {
        prop_oneof![8 => -9.0..9.0, 1 => Just(-0.0), 1 => Just(f64::MAX)]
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
            rhythms in prop::collection::vec(rhythm(), 1..2 * LANES),
            timelines in prop::collection::vec((any::<Index>(), prop::array::uniform5(value())), 1..3 * LANES),
            times in prop::collection::vec(time(), 12),
        ) {
            let (mut keys, mut ranges) = (Vec::new(), Vec::new());
            for (rhythm, values) in &timelines {
                let start = keys.len();
                keys.extend(rhythm.get(&rhythms).iter().zip(*values).map(|(&key, value)| Key { value, ..key }));
                ranges.push(KeyRange::new(&keys, start));
            }
            let rhythms = Rhythms::new(&ranges, &keys);
            for set in InstructionSet::supported() {
                set.force();
                let mut sampler = Sampler::default();
                for &time in &times {
                    let mut sampled = Vec::new();
                    sampler.sample(&rhythms, &keys, time, |first, samples| {
                        assert_eq!(first, sampled.len());
                        sampled.extend(samples.numbers().enumerate().map(|(at, it)| (samples.get(at).key, it.to_bits())));
                    });
                    prop_assert_eq!(sampled, Vec::from_iter(ranges.iter().map(|it| plain(&keys[it.indices()], time))));
                }
            }
        }
    }
}
