//! The colours of a GIF's frame: choosing them, and finding the nearest.

use std::array;
use std::collections::BinaryHeap;

use fearless_simd::{Level, dispatch};

pub(super) type Rgb = [u8; 3];

/// The size of a palette, less the entry that stands for transparency.
pub(super) const COLORS: usize = 255;
/// About how many pixels a palette is chosen from.
const SAMPLES: usize = 1 << 15;
/// A [`Finder`] remembers two to the power of this many colours.
const MEMORY_BITS: u32 = 14;

pub(super) struct Palette {
    pub colors: Vec<Rgb>,
    /// Whether it has every colour that it was chosen for.
    pub is_exact: bool,
    /// For each entry, the factors of red, green, blue and 1 in a score that is the less the nearer the entry is. Its low
    /// byte is the entry's index.
    factors: [[i32; COLORS + 1]; 4],
}

impl Palette {
    pub fn choose(pixels: &[Rgb]) -> Self {
        let exact = distinct(pixels);
        let is_exact = exact.is_some();
        let colors = exact.unwrap_or_else(|| divide(&mut sample(pixels)));
        let mut factors = [[0; COLORS + 1]; 4];
        factors[3].fill(i32::MAX);
        for (index, color) in colors.iter().enumerate() {
            let color = color.map(i32::from);
            (0..3).for_each(|c| factors[c][index] = (-2 * color[c]) << 8);
            factors[3][index] = color.iter().map(|it| it * it).sum::<i32>() << 8 | index as i32;
        }
        Self { colors, is_exact, factors }
    }

    pub fn finder(&self) -> Finder<'_> {
        Finder { palette: self, known: vec![([0; 3], self.nearest([0; 3])); 1 << MEMORY_BITS] }
    }

    fn nearest(&self, color: Rgb) -> u8 {
        let ([r, g, b], [of_r, of_g, of_b, of_one]) = (color.map(i32::from), &self.factors);
        dispatch!(Level::new(), _ => {
            let mut least = i32::MAX;
            for i in 0..COLORS + 1 {
                let terms = [r.wrapping_mul(of_r[i]), g.wrapping_mul(of_g[i]), b.wrapping_mul(of_b[i])];
                least = least.min(terms.into_iter().fold(of_one[i], i32::wrapping_add));
            }
            least as u8
        })
    }
}

/// Finds the nearest entry of a palette, and remembers recent answers.
pub(super) struct Finder<'a> {
    palette: &'a Palette,
    known: Vec<(Rgb, u8)>,
}

impl Finder<'_> {
    #[inline]
    pub fn index_of(&mut self, color @ [r, g, b]: Rgb) -> u8 {
        let place = scramble(u32::from_le_bytes([r, g, b, 0])) >> (32 - MEMORY_BITS);
        let known = &mut self.known[place as usize];
        if known.0 != color {
            *known = (color, self.palette.nearest(color));
        }
        known.1
    }
}

/// Fibonacci hashing. The high bits are the good ones.
fn scramble(value: u32) -> u32 {
    value.wrapping_mul(0x9e37_79b9)
}

/// The different colours, if they fit.
fn distinct(pixels: &[Rgb]) -> Option<Vec<Rgb>> {
    let mut colors = Vec::new();
    for run in pixels.chunk_by(Rgb::eq) {
        if let Err(place) = colors.binary_search(&run[0]) {
            if colors.len() == COLORS {
                return None;
            }
            colors.insert(place, run[0]);
        }
    }
    Some(colors)
}

/// One pixel of each stretch, at places that do not line up in columns.
fn sample(pixels: &[Rgb]) -> Vec<Rgb> {
    let stretches = pixels.chunks(pixels.len().div_ceil(SAMPLES)).zip(0..);
    stretches.map(|(all, at)| all[((scramble(at) >> 16) as usize * all.len()) >> 16]).collect()
}

/// Splits the cluster of colours that its mean serves worst, until there are enough, and gives their means.
fn divide(pixels: &mut [Rgb]) -> Vec<Rgb> {
    let mut clusters = BinaryHeap::from([Cluster::of(pixels, 0, pixels.len())]);
    while clusters.len() < COLORS && clusters.peek().is_some_and(|worst| worst.error > 0) {
        let Cluster { start, end, channel, limit, .. } = clusters.pop().expect("it was peeked at");
        let mut middle = start;
        for index in start..end {
            let is_low = pixels[index][channel] <= limit;
            pixels.swap(middle, index);
            middle += usize::from(is_low);
        }
        clusters.extend([Cluster::of(pixels, start, middle), Cluster::of(pixels, middle, end)]);
    }
    clusters.into_iter().map(|cluster| cluster.mean).collect()
}

/// Some of the pixels, which are next to each other. Clusters are ordered by their error.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cluster {
    /// The sum of the squared distances to the mean, rounded up.
    error: u64,
    start: usize,
    end: usize,
    mean: Rgb,
    /// The channel that varies most, and its mean rounded down. If there is any error, there are pixels on either side.
    channel: usize,
    limit: u8,
}

impl Cluster {
    fn of(pixels: &[Rgb], start: usize, end: usize) -> Self {
        let (count, mut sums, mut squares) = ((end - start) as u64, [0; 3], [0; 3]);
        for pixel in &pixels[start..end] {
            for c in 0..3 {
                sums[c] += u64::from(pixel[c]);
                squares[c] += u64::from(pixel[c]).pow(2);
            }
        }
        let errors: [u64; 3] = array::from_fn(|c| squares[c] - sums[c] * sums[c] / count);
        let channel = (0..3).max_by_key(|&c| errors[c]).unwrap_or(0);
        let (mean, limit) =
            (sums.map(|sum| ((sum + count / 2) / count) as u8), sums[channel] / count);
        Self { error: errors.iter().sum(), start, end, mean, channel, limit: limit as u8 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entry_that_is_found_is_the_nearest() {
        let color = |seed: u32| *scramble(seed).to_be_bytes().first_chunk().unwrap();
        let palette = Palette::choose(&Vec::from_iter((0..5000).map(color)));
        assert_eq!((palette.colors.len(), palette.is_exact), (COLORS, false));
        let mut finder = palette.finder();
        for wanted in (0..40_000).map(|seed| color(seed % 25_000)) {
            let distance = |entry: &Rgb| -> u32 {
                (0..3).map(|c| u32::from(entry[c].abs_diff(wanted[c])).pow(2)).sum()
            };
            let found = &palette.colors[usize::from(finder.index_of(wanted))];
            assert_eq!(Some(distance(found)), palette.colors.iter().map(distance).min());
        }
    }

    #[test]
    fn a_small_patch_keeps_its_colour_beside_a_large_gradient() {
        let gradient = (0..200_000_u32).map(|at| [(at / 800) as u8, 0, (at % 100) as u8]);
        let palette = Palette::choose(&Vec::from_iter(gradient.chain([[0, 255, 0]; 20])));
        assert!(palette.colors.contains(&[0, 255, 0]));
    }
}
