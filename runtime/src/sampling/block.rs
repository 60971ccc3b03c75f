//! The present span of each rhythm in one section of an animation.

use std::hint::select_unpredictable;

use super::curve::{Column, Curves, LANES};
use super::span::{Ramp, Span, Way};
use crate::cache::prefetch;
use crate::rig::rhythm::{Member, Rhythm, Section};
use crate::rig::timeline::Key;
use crate::simd::{self, set_bits};

const _: () = assert!(LANES == Section::MOST_RHYTHMS);
/// Loops over lanes go this many at a time, which leaves them no scalar tail.
const GROUP: usize = 8;

/// What the search of one section reads and writes.
pub(super) struct Timelines<'a> {
    pub rhythms: &'a [Rhythm],
    pub keys: &'a [Key],
    pub ramps: &'a mut [Ramp],
}

/// The spans of as many rhythms as have their curves solved together.
///
/// Each rhythm has a lane. Those on a Bézier curve have the first lanes, so nothing has to be gathered for the solver.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Block {
    len: usize,
    curved: usize,
    /// Whether the spans say nothing about another time: before the first sample, and among unsorted keys.
    must_search: bool,
    ways: [Way; LANES],
    /// The rhythm in each lane, and the lane of each rhythm.
    rhythms: [u8; LANES],
    lanes: [u8; LANES],
    passed: [u32; LANES],
    starts: Column,
    ends: Column,
    curves: Curves,
}

impl Block {
    pub fn new(len: usize) -> Self {
        let in_order = std::array::from_fn(|lane| lane as u8);
        Self {
            len,
            curved: 0,
            must_search: true,
            ways: [Way::Hold; LANES],
            rhythms: in_order,
            lanes: in_order,
            passed: [0; LANES],
            starts: Column([f64::NEG_INFINITY; LANES]),
            ends: Column([f64::INFINITY; LANES]),
            curves: Curves::new(),
        }
    }

    pub fn prefetch(&self) {
        let Curves { x1, y1, x2, y2 } = &self.curves;
        prefetch(&self.lanes);
        prefetch(&self.passed[..self.len]);
        [&self.starts, &self.ends].iter().for_each(|column| prefetch(&column[..self.len]));
        [x1, y1, x2, y2].iter().for_each(|column| prefetch(&column[..self.curved]));
    }

    /// Writes the eased way through each span to `t`, or 1 where the value holds.
    pub fn sample(&mut self, timelines: &mut Timelines<'_>, time: f64, t: &mut Column) {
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
                    self.search(expired, timelines, time);
                }
                for lane in 0..lanes {
                    let fraction = Span::fraction([self.starts[lane], self.ends[lane]], time);
                    t[lane] = select_unpredictable(self.ways[lane] == Way::Hold, 1.0, fraction);
                }
            },
        );
        self.curves.solve(self.curved, t);
    }

    /// Finds new spans for the lanes whose bit is set in `expired`.
    #[inline(never)]
    fn search(&mut self, expired: u64, timelines: &mut Timelines<'_>, time: f64) {
        let in_use = u64::MAX >> (LANES - self.len);
        let lanes = if self.must_search { in_use } else { expired & in_use };
        // Rhythms change lanes below, so first find out which they are.
        let rhythms = set_bits(lanes).fold(0, |set, lane| set | 1 << self.rhythms[lane]);
        self.must_search = false;
        for rhythm in set_bits(rhythms) {
            let Rhythm { first, others } = &timelines.rhythms[rhythm];
            let (keys, is_sorted) = (&timelines.keys[first.keys.indices()], first.keys.is_sorted);
            self.must_search |= !is_sorted;
            let next = Span::next(keys, time, self.passed[self.lane(rhythm)]).filter(|_| is_sorted);
            let span = next.unwrap_or_else(|| Span::find(keys, time));
            self.store(rhythm, &span);
            timelines.ramps[first.timeline as usize] = span.ramp(keys);
            for Member { timeline, keys } in others {
                timelines.ramps[*timeline as usize] = span.ramp(&timelines.keys[keys.indices()]);
            }
        }
    }

    /// That of a rhythm. The remainders spare the bounds checks.
    #[inline(always)]
    pub fn lane(&self, rhythm: usize) -> usize {
        usize::from(self.lanes[rhythm % LANES]) % LANES
    }

    #[inline(always)]
    fn store(&mut self, rhythm: usize, span: &Span) {
        let (old, is_curved) = (self.lane(rhythm), span.way == Way::Bezier);
        let mut lane = old;
        if is_curved != (old < self.curved) {
            // It crosses the border after the curves, by trading places with the rhythm at that border.
            lane = if is_curved { self.curved } else { self.curved - 1 };
            self.curved = if is_curved { lane + 1 } else { lane };
            self.put(old, self.rhythms[lane].into(), &self.span(lane));
        }
        self.put(lane, rhythm, span);
    }

    #[inline(always)]
    pub fn span(&self, lane: usize) -> Span {
        Span {
            times: [self.starts[lane], self.ends[lane]],
            handles: self.curves.handles(lane),
            passed: self.passed[lane],
            way: self.ways[lane],
        }
    }

    #[inline(always)]
    fn put(&mut self, lane: usize, rhythm: usize, span: &Span) {
        if span.way == Way::Bezier {
            self.curves.set_handles(lane, span.handles);
        }
        [self.starts[lane], self.ends[lane]] = span.times;
        (self.passed[lane], self.ways[lane]) = (span.passed, span.way);
        (self.rhythms[lane], self.lanes[rhythm]) = (rhythm as u8, lane as u8);
    }
}
