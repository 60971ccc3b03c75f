//! An animation's timelines, laid out for the sampler.
//!
//! A timeline's *rhythm* is the times and curves of its keys. About half of a character's timelines have that of another,
//! as the x and the y of a bone often do. So each rhythm is searched and eased once, and a timeline adds only its values.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use foldhash::HashMap;

use super::timeline::{Curve, Key, KeyRange};
use crate::math::lerp;

#[derive(Debug, Default)]
pub(crate) struct Rhythms {
    pub sections: Vec<Section>,
    /// By timeline.
    pub strands: Vec<Strand>,
    pub ramps: Vec<Ramp>,
}

/// Timelines that follow each other, and the keys of each rhythm among them.
#[derive(Debug, Default)]
pub(crate) struct Section {
    pub timelines: Range<usize>,
    pub rhythms: Vec<KeyRange>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Strand {
    /// A place in [`Section::rhythms`].
    pub rhythm: u8,
    /// Where its ramps start. It has one for the time before its first key, and one from each key on.
    pub ramps: u32,
}

/// What a timeline's number does from one key to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ramp {
    from: f64,
    rise: f64,
}

impl Ramp {
    fn flat(value: f64) -> Self {
        // Of the two zeros, only this one leaves every number as it is.
        Self { from: value, rise: -0.0 }
    }

    /// What [`lerp`] gives. On a flat ramp `t` must be 1.
    #[inline(always)]
    pub fn at(self, t: f64) -> f64 {
        probed!(_ = lerp(self.from, self.from, t));
        self.from + self.rise * t
    }
}

impl Section {
    pub const MOST_RHYTHMS: usize = 64;
}

impl Rhythms {
    pub fn new(timelines: &[KeyRange], keys: &[Key]) -> Self {
        let (mut sections, mut section) = (Vec::new(), Section::default());
        let mut strands = Vec::with_capacity(timelines.len());
        let mut ramps = Vec::with_capacity(timelines.len() + keys.len());
        let mut known = HashMap::default();
        for (index, &range) in timelines.iter().enumerate() {
            if section.rhythms.len() == Section::MOST_RHYTHMS {
                let next = Section { timelines: index..index, rhythms: Vec::new() };
                sections.push(std::mem::replace(&mut section, next));
                known.clear();
            }
            let keys = &keys[range.indices()];
            let rhythm = *known.entry(Rhythm(keys)).or_insert_with(|| {
                section.rhythms.push(range);
                section.rhythms.len() as u8 - 1
            });
            section.timelines.end += 1;
            strands.push(Strand { rhythm, ramps: ramps.len() as u32 });
            ramps.push(Ramp::flat(keys[0].value));
            ramps.extend(keys.windows(2).map(|pair| match pair[0].curve {
                Curve::Stepped => Ramp::flat(pair[0].value),
                _ => Ramp { from: pair[0].value, rise: pair[1].value - pair[0].value },
            }));
            ramps.push(Ramp::flat(keys[keys.len() - 1].value));
        }
        sections.extend((!section.rhythms.is_empty()).then_some(section));
        Self { sections, strands, ramps }
    }
}

/// Keys that compare by the bits of their times and curves.
struct Rhythm<'a>(&'a [Key]);

impl Rhythm<'_> {
    fn beats(&self) -> impl Iterator<Item = (u64, bool, Option<[u64; 4]>)> {
        self.0.iter().map(|key| {
            let handles = match key.curve {
                Curve::Bezier(handles) => Some(handles.map(f64::to_bits)),
                Curve::Stepped | Curve::Linear => None,
            };
            (key.time.to_bits(), matches!(key.curve, Curve::Stepped), handles)
        })
    }
}

impl PartialEq for Rhythm<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.beats().eq(other.beats())
    }
}

impl Eq for Rhythm<'_> {}

impl Hash for Rhythm<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.beats().for_each(|beat| beat.hash(state));
    }
}
