//! Puts pictures on a sheet.

use super::layout::{Rect, Size};
use super::picture::Picture;

/// How far colour spreads, in pixels. One serves bilinear filtering, and four two levels of mipmaps.
const BLEED: u8 = 4;
const UNREACHED: u8 = u8::MAX;

/// The sheet's pixels, with straight alpha.
pub fn sheet<'a>(size: Size, placed: impl Iterator<Item = (&'a Picture, Rect)>) -> Vec<[u8; 4]> {
    let mut pixels = vec![[0; 4]; size.w as usize * size.h as usize];
    placed.for_each(|(picture, rect)| picture.copy_to(&mut pixels, size.w, rect));
    bleed(&mut pixels, size.w as usize);
    pixels
}

/// Gives transparent pixels the colour of the visible ones nearby, and leaves them transparent.
/// An engine that filters straight alpha would otherwise mix their black into every edge.
fn bleed(pixels: &mut [[u8; 4]], width: usize) {
    let height = pixels.len() / width;
    let neighbours = |index: usize| {
        let (x, y) = (index % width, index / width);
        let rows = y.saturating_sub(1)..(y + 2).min(height);
        rows.flat_map(move |y| y * width + x.saturating_sub(1)..y * width + (x + 2).min(width))
    };
    let mut distance: Vec<_> =
        pixels.iter().map(|pixel| if pixel[3] > 0 { 0 } else { UNREACHED }).collect();
    let mut front = shore(&distance, width);
    for ring in 1..=BLEED {
        let mut reached = Vec::new();
        for index in front {
            neighbours(index as usize).for_each(|near| {
                if distance[near] == UNREACHED {
                    distance[near] = ring;
                    reached.push(near as u32);
                }
            });
        }
        for index in reached.iter().map(|&index| index as usize) {
            let nearer = neighbours(index).filter(|&near| distance[near] < ring);
            pixels[index] = transparent_mean(nearer.map(|near| pixels[near]));
        }
        front = reached;
    }
}

/// The visible pixels that are beside, above or below a transparent one. All of the first ring touches one of them.
fn shore(distance: &[u8], width: usize) -> Vec<u32> {
    /// Most stretches of this many pixels have no edge, which one comparison tells.
    const STRETCH: usize = 64;
    let mut shore = Vec::new();
    for start in (0..distance.len()).step_by(STRETCH) {
        let end = distance.len().min(start + STRETCH);
        let is_edge = |index: usize, step: usize| {
            let others = [index.wrapping_sub(step), index + step];
            others.into_iter().any(|other| distance.get(other) == Some(&UNREACHED))
        };
        let is_like = |step: usize| {
            [start.wrapping_sub(step), start + step].into_iter().all(|other| {
                distance.get(other..).and_then(|it| it.get(..end - start))
                    == Some(&distance[start..end])
            })
        };
        if !(is_like(1) && is_like(width)) {
            let visible = (start..end).filter(|&index| distance[index] == 0);
            shore.extend(
                visible.filter(|&it| is_edge(it, 1) || is_edge(it, width)).map(|it| it as u32),
            );
        }
    }
    shore
}

fn transparent_mean(pixels: impl Iterator<Item = [u8; 4]>) -> [u8; 4] {
    let add = |[r, g, b, count]: [u32; 4], pixel: [u8; 4]| {
        let [red, green, blue, _] = pixel.map(u32::from);
        [r + red, g + green, b + blue, count + 1]
    };
    let [r, g, b, count] = pixels.fold([0; 4], add);
    [r, g, b, 0].map(|sum| (sum / count.max(1)) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colour_spreads_a_few_pixels_and_alpha_does_not() {
        let (red, blue) = ([200, 0, 0, 255], [0, 0, 100, 1]);
        let mut row = [[0; 4]; 8];
        (row[0], row[2]) = (red, blue);
        bleed(&mut row, 8);
        let faint = [0, 0, 100, 0];
        assert_eq!(row, [red, [100, 0, 50, 0], blue, faint, faint, faint, faint, [0; 4]]);
    }

    #[test]
    fn colour_spreads_as_far_on_every_side_of_a_large_shape() {
        let distance = |index: usize| {
            let outside = |at: usize, low: usize, high: usize| at.abs_diff(at.clamp(low, high));
            outside(index % 300, 64, 255).max(outside(index / 300, 6, 11))
        };
        let pixel = |reach: usize, index: usize| match distance(index) {
            0 => [9; 4],
            far if far <= reach => [9, 9, 9, 0],
            _ => [0; 4],
        };
        let mut pixels = Vec::from_iter((0..6000).map(|index| pixel(0, index)));
        bleed(&mut pixels, 300);
        assert!(pixels.into_iter().eq((0..6000).map(|index| pixel(BLEED.into(), index))));
    }

    #[test]
    fn colour_does_not_wrap_around_the_edge() {
        let mut rows = [[0; 4]; 16];
        rows[7] = [9; 4];
        bleed(&mut rows, 8);
        assert_eq!((rows[14], rows[8]), ([9, 9, 9, 0], [0; 4]));
    }
}
