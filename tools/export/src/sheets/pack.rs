//! MaxRects packing, without rotation, on as many sheets as it takes.

use std::cmp::Reverse;

use openbone_render::MAX_PIXELS;

use super::layout::{Rect, Size};

#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub sheet: usize,
    pub rect: Rect,
}

pub struct Packing {
    /// Each no larger than what it holds.
    pub sheets: Vec<Size>,
    /// One for each size, in their order.
    pub places: Vec<Place>,
}

/// Places `sizes`, none of which may exceed `max_size` or [`MAX_PIXELS`], at least `padding` apart. No sheet exceeds them.
pub fn pack(sizes: &[Size], max_size: u32, padding: u32) -> Packing {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| Reverse((sizes[index].h, sizes[index].w)));
    let mut bins: Vec<Bin> = Vec::new();
    let mut places = vec![Place::default(); sizes.len()];
    for index in order {
        // Each takes its padding to the right and below, where the bin has that much to spare.
        let Size { w, h } = sizes[index];
        let padded = Size { w: w + padding, h: h + padding };
        let found = bins
            .iter()
            .enumerate()
            .find_map(|(sheet, bin)| Some((sheet, bin.find(sizes[index], padded)?)));
        let (sheet, [x, y]) = found.unwrap_or_else(|| {
            bins.push(Bin::new(max_size + padding));
            (bins.len() - 1, [0, 0])
        });
        let (bin, rect) = (&mut bins[sheet], Rect { x, y, w, h });
        bin.occupy(Rect { x, y, w: padded.w, h: padded.h });
        bin.used = bin.used.grown_to(rect);
        places[index] = Place { sheet, rect };
    }
    Packing { sheets: bins.iter().map(|bin| bin.used).collect(), places }
}

/// The side to pack within, so that sheets can grow to whole blocks: `max_size` rounded down, unless a frame needs more.
pub fn side_in_blocks(sizes: &[Size], max_size: u32) -> u32 {
    sizes.iter().map(|size| size.w.max(size.h)).fold(max_size / 4 * 4, u32::max)
}

/// `size` in whole blocks of 4 x 4 pixels, which GPUs compress by, as far as the limits allow.
pub fn in_blocks(size: Size, max_size: u32) -> Size {
    let [w, h] = [size.w, size.h].map(|side| side.next_multiple_of(4).min(max_size));
    Some(Size { w, h }).filter(|padded| padded.pixels() <= MAX_PIXELS).unwrap_or(size)
}

struct Bin {
    /// The maximal empty rectangles. They overlap, but none holds another.
    free: Vec<Rect>,
    used: Size,
}

impl Bin {
    fn new(side: u32) -> Self {
        Self { free: vec![Rect { x: 0, y: 0, w: side, h: side }], used: Size::default() }
    }

    /// The corner that keeps the contents closest to a square, so that a half-full sheet is small.
    fn find(&self, size: Size, Size { w, h }: Size) -> Option<[u32; 2]> {
        let grown = |free: &Rect| self.used.grown_to(Rect { w: size.w, h: size.h, ..*free });
        let roomy = (self.free.iter())
            .filter(|free| free.w >= w && free.h >= h && grown(free).pixels() <= MAX_PIXELS);
        let best = roomy.min_by_key(|free| ((free.x + w).max(free.y + h), free.y, free.x))?;
        Some([best.x, best.y])
    }

    fn occupy(&mut self, taken: Rect) {
        let hit = self.free.extract_if(.., |free| overlap(*free, taken));
        let mut pieces: Vec<_> = hit.flat_map(|free| around(free, taken)).collect();
        // A piece can only be held by one that is no smaller.
        pieces.sort_by_key(|piece| Reverse(piece.w * piece.h));
        for piece in pieces {
            if !self.free.iter().any(|free| holds(*free, piece)) {
                self.free.push(piece);
            }
        }
    }
}

/// What is left of `free` to each side of `taken`.
fn around(free: Rect, taken: Rect) -> impl Iterator<Item = Rect> {
    let sides = [
        Rect { w: taken.x.saturating_sub(free.x), ..free },
        Rect { h: taken.y.saturating_sub(free.y), ..free },
        Rect { x: taken.right(), w: free.right().saturating_sub(taken.right()), ..free },
        Rect { y: taken.bottom(), h: free.bottom().saturating_sub(taken.bottom()), ..free },
    ];
    sides.into_iter().filter(|side| side.w > 0 && side.h > 0)
}

fn overlap(a: Rect, b: Rect) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

fn holds(outer: Rect, inner: Rect) -> bool {
    outer.x <= inner.x
        && outer.y <= inner.y
        && inner.right() <= outer.right()
        && inner.bottom() <= outer.bottom()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn tiles_that_fill_a_sheet_exactly_need_no_second() {
        let tiles = [Size { w: 20, h: 20 }; 10];
        assert_eq!(pack(&tiles[..9], 64, 2).sheets, [Size { w: 64, h: 64 }]);
        assert_eq!(pack(&tiles, 64, 2).sheets, [Size { w: 64, h: 64 }, tiles[0]]);
        assert_eq!(pack(&tiles[..4], 2048, 2).sheets, [Size { w: 42, h: 42 }]);
    }

    #[test]
    fn a_sheet_may_be_long_but_not_larger_than_an_image_may_be() {
        let squares = [Size { w: 4096, h: 4096 }; 5];
        assert_eq!(pack(&squares, 16_384, 0).sheets, [Size { w: 8192, h: 8192 }, squares[0]]);
        let strips = [Size { w: 16_000, h: 1000 }; 4];
        assert_eq!(pack(&strips, 16_384, 0).sheets, [Size { w: 16_000, h: 4000 }]);
    }

    #[test]
    fn a_sheet_grows_to_whole_blocks_within_the_limits() {
        assert_eq!([24, 49].map(|w| side_in_blocks(&[Size { w, h: 1 }], 50)), [48, 49]);
        assert_eq!(in_blocks(Size { w: 41, h: 44 }, 2048), Size { w: 44, h: 44 });
        assert_eq!(in_blocks(Size { w: 49, h: 1 }, 50), Size { w: 50, h: 4 });
        assert_eq!(in_blocks(Size { w: 8193, h: 8191 }, 16_384), Size { w: 8193, h: 8191 });
    }

    #[test]
    fn small_frames_go_into_the_gaps_of_earlier_sheets() {
        let sizes = [(48, 48), (48, 48), (16, 40), (64, 16)].map(|(w, h)| Size { w, h });
        let sheets: Vec<_> = pack(&sizes, 64, 0).places.iter().map(|place| place.sheet).collect();
        assert_eq!(sheets, [0, 1, 0, 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn frames_stay_on_their_sheet_and_apart(
            sides in prop::collection::vec((1..=64u32, 1..=64u32), 1..40),
            max_size in 64..200u32,
            padding in 0..5u32,
        ) {
            let sizes: Vec<_> = sides.iter().map(|&(w, h)| Size { w, h }).collect();
            let Packing { sheets, places } = pack(&sizes, max_size, padding);
            let padded = |rect: Rect| Rect { w: rect.w + padding, h: rect.h + padding, ..rect };
            for (index, &Place { sheet, rect }) in places.iter().enumerate() {
                prop_assert_eq!(rect.size(), sizes[index]);
                prop_assert!(rect.right() <= sheets[sheet].w && rect.bottom() <= sheets[sheet].h);
                prop_assert!(sheets[sheet].longest() <= max_size);
                for other in places[..index].iter().filter(|other| other.sheet == sheet) {
                    prop_assert!(!overlap(padded(rect), padded(other.rect)));
                }
            }
        }
    }
}
