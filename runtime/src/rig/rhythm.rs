//! An animation's timelines, laid out for the sampler.
//!
//! A timeline's *rhythm* is the times and curves of its keys. About half of a character's timelines have that of another,
//! as the x and the y of a bone often do. So each rhythm is searched and eased once, and a timeline adds only its values.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use foldhash::HashMap;

use super::timeline::{Curve, Key, KeyRange};

#[derive(Debug, Default)]
pub(crate) struct Rhythms {
    pub sections: Vec<Section>,
    /// By timeline, a place in its section's [`rhythms`](Section::rhythms).
    pub places: Vec<u8>,
}

/// Timelines that follow each other, and the rhythms among them.
#[derive(Debug)]
pub(crate) struct Section {
    pub timelines: Range<usize>,
    pub rhythms: Vec<Rhythm>,
}

#[derive(Debug)]
pub(crate) struct Rhythm {
    /// The first timeline that has it, and its keys.
    pub first: Member,
    pub others: Vec<Member>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub timeline: u32,
    pub keys: KeyRange,
}

impl Section {
    pub const MOST_RHYTHMS: usize = 64;
}

impl Rhythms {
    pub fn new(timelines: &[KeyRange], keys: &[Key]) -> Self {
        let (mut sections, mut places) = (Vec::new(), Vec::with_capacity(timelines.len()));
        let mut known = HashMap::<Beats<'_>, usize>::default();
        while places.len() < timelines.len() {
            let (start, mut rhythms) = (places.len(), Vec::<Rhythm>::new());
            for (timeline, &range) in (start as u32..).zip(&timelines[start..]) {
                let member = Member { timeline, keys: range };
                let place = *known.entry(Beats(&keys[range.indices()])).or_insert(rhythms.len());
                match rhythms.get_mut(place) {
                    Some(rhythm) => rhythm.others.push(member),
                    None if place == Section::MOST_RHYTHMS => break,
                    None => rhythms.push(Rhythm { first: member, others: Vec::new() }),
                }
                places.push(place as u8);
            }
            sections.push(Section { timelines: start..places.len(), rhythms });
            known.clear();
        }
        Self { sections, places }
    }
}

/// Keys that compare by the bits of their times and curves.
struct Beats<'a>(&'a [Key]);

impl Beats<'_> {
    fn bits(&self) -> impl Iterator<Item = (u64, bool, Option<[u64; 4]>)> {
        self.0.iter().map(|key| {
            let handles = match key.curve {
                Curve::Bezier(handles) => Some(handles.map(f64::to_bits)),
                Curve::Stepped | Curve::Linear => None,
            };
            (key.time.to_bits(), matches!(key.curve, Curve::Stepped), handles)
        })
    }
}

impl PartialEq for Beats<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bits().eq(other.bits())
    }
}

impl Eq for Beats<'_> {}

impl Hash for Beats<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bits().for_each(|bits| bits.hash(state));
    }
}
