//! Reads a texture along a row of pixels: filtering, wrapping and atlas rectangles.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, mask32x8, u32x8, u64x4};
use openbone_runtime::scene::Pixels;
use openbone_runtime::{Filter, Texture};

use super::axis::{Axis, Cursor, Fixed, ONE, fixed, is_in_reach};
use super::pixel::{Channels, GROUP, Pixel, per_pixel, spread};

/// The most samples along each axis of a pixel that stand in for a mipmap. Their sum fits a channel's 16 bits.
const MAX_TAPS: f64 = 16.0;

pub(crate) struct Sampler<'a> {
    texels: &'a [Pixel],
    width: usize,
    height: usize,
    axes: [Axis; 2],
    min_filter: Filter,
    mag_filter: Filter,
}

/// How the rows of one triangle are read.
pub(super) struct Walk<S: Simd> {
    is_nearest: bool,
    /// What one pixel to the right adds along each axis.
    step: [Fixed; 2],
    ramp: [Cursor<S>; 2],
    /// From a pixel's centre to each of its samples. Empty where the centre is the only one.
    taps: Vec<[Fixed; 2]>,
}

impl<'a> Sampler<'a> {
    pub fn new(image: &'a Pixels, texture: &Texture, [left, top, right, bottom]: [u16; 4]) -> Self {
        Self {
            texels: image.rgba.as_chunks().0,
            width: image.width as usize,
            height: image.height as usize,
            axes: [
                Axis::new(image.width, [left, right], texture.wrap_x),
                Axis::new(image.height, [top, bottom], texture.wrap_y),
            ],
            min_filter: texture.min_filter,
            mag_filter: texture.mag_filter,
        }
    }

    #[inline(always)]
    fn in_texels(&self, [u, v]: [f64; 2]) -> [f64; 2] {
        [u * self.width as f64, v * self.height as f64]
    }

    /// Takes the uv's change per pixel right and down.
    #[inline(always)]
    pub(super) fn walk<S: Simd>(&self, simd: S, [right, down]: [[f64; 2]; 2]) -> Walk<S> {
        let steps = [self.in_texels(right), self.in_texels(down)];
        let footprint = steps.map(|[x, y]| (x * x + y * y).sqrt());
        // The slack keeps rounding noise from choosing the filter of an image drawn at its own size.
        let shrunk = footprint[0].max(footprint[1]) > 1.001;
        let filter = if shrunk { self.min_filter } else { self.mag_filter };
        let is_averaged = shrunk && !matches!(filter, Filter::Nearest | Filter::Linear);
        let step = [0, 1].map(|i| if self.axes[i].is_even() { 0 } else { fixed(steps[0][i]) });
        Walk {
            is_nearest: filter.is_nearest() && !is_averaged,
            step,
            ramp: [Cursor::ramp(simd, step[0]), Cursor::ramp(simd, step[1])],
            taps: if is_averaged { taps(steps, footprint) } else { Vec::new() },
        }
    }

    /// Fills `row` with the samples from `uv` on.
    #[inline(always)]
    pub(super) fn sample_row<S: Simd>(
        &self,
        walk: &Walk<S>,
        uv: [f64; 2],
        row: &mut [Channels<S>],
    ) {
        let [x, y] = self.in_texels(uv);
        // Filtering counts from the texels' centres, and rounds to 256ths.
        let shift = if walk.is_nearest { 0 } else { ONE / 512 - ONE / 2 };
        let [x, y] = [fixed(x).wrapping_add(shift), fixed(y).wrapping_add(shift)];
        let different = if walk.step == [0; 2] { 1 } else { row.len() };
        let (sampled, alike) = row.split_at_mut(different);
        let taps = if walk.taps.is_empty() { &[[0; 2]] } else { &walk.taps[..] };
        for (index, &[dx, dy]) in taps.iter().enumerate() {
            self.read_row(walk, [x.wrapping_add(dx), y.wrapping_add(dy)], sampled, index > 0);
        }
        if taps.len() > 1 {
            let (half, inverse) =
                (taps.len() as u32 / 2, (1_u32 << 24).div_ceil(taps.len() as u32));
            for sums in &mut *sampled {
                for sum in sums.as_mut_slice() {
                    *sum = (((u32::from(*sum) + half) * inverse) >> 24) as u16;
                }
            }
        }
        alike.fill(sampled[0]);
    }

    /// Puts one sample for each pixel in `row`, or `adds` it to what is there.
    #[inline(always)]
    fn read_row<S: Simd>(
        &self,
        walk: &Walk<S>,
        start: [Fixed; 2],
        row: &mut [Channels<S>],
        adds: bool,
    ) {
        let ([dx, dy], count) = (walk.step, row.len() * GROUP);
        let is_near = is_in_reach(start[0], dx, count) && is_in_reach(start[1], dy, count);
        let (mut x, mut y) = (walk.ramp[0].moved(start[0]), walk.ramp[1].moved(start[1]));
        for (index, group) in row.iter_mut().enumerate() {
            let (mut u, mut v) = (x.coarse, y.coarse);
            if !is_near {
                let [across, down] = self.brought_near(start, walk.step, index * GROUP);
                (u, v) = (across.simd_into(u.simd), down.simd_into(u.simd));
            }
            let sample = if walk.is_nearest { self.nearest(u, v) } else { self.linear(u, v) };
            *group = if adds { *group + sample } else { sample };
            x = x.moved(dx.wrapping_mul(GROUP as Fixed));
            y = y.moved(dy.wrapping_mul(GROUP as Fixed));
        }
    }

    #[cold]
    fn brought_near(&self, start: [Fixed; 2], step: [Fixed; 2], pixel: usize) -> [[i32; GROUP]; 2] {
        let at = |i: usize| start[i].wrapping_add(step[i].wrapping_mul(pixel as Fixed));
        [0, 1].map(|i| self.axes[i].brought_near(at(i), step[i]))
    }

    /// `u` and `v` are in 256ths of a texel.
    #[inline(always)]
    fn nearest<S: Simd>(&self, u: i32x8<S>, v: i32x8<S>) -> Channels<S> {
        spread(self.singles(self.axes[0].resolve(u >> 8), self.axes[1].resolve(v >> 8)))
    }

    /// The four nearest texels, weighted in 256ths as a GPU does.
    #[inline(always)]
    fn linear<S: Simd>(&self, u: i32x8<S>, v: i32x8<S>) -> Channels<S> {
        let ([across, down], x, y) = (self.axes, u >> 8, v >> 8);
        let [a, b, c, d] = if (across.holds_pairs(x) & down.holds_pairs(y)).all_true() {
            self.squares(y * self.width as i32 + x)
        } else {
            let (left, right) = (across.resolve(x), across.resolve(x + 1));
            let (top, bottom) = (down.resolve(y), down.resolve(y + 1));
            [
                self.singles(left, top),
                self.singles(right, top),
                self.singles(left, bottom),
                self.singles(right, bottom),
            ]
        };
        mix(mix(spread(a), spread(b), u), mix(spread(c), spread(d), u), v)
    }

    /// The texels at [resolved](Axis::resolve) places.
    #[inline(always)]
    fn singles<S: Simd>(
        &self,
        (x, x_shows): (i32x8<S>, mask32x8<S>),
        (y, y_shows): (i32x8<S>, mask32x8<S>),
    ) -> u32x8<S> {
        let (indices, mut texels) = ((y * self.width as i32 + x).cast_unsigned(), [0; GROUP]);
        for (texel, &index) in texels.iter_mut().zip(indices.as_slice()) {
            *texel = u32::from_le_bytes(self.texels[index as usize]);
        }
        u32x8::load_array(x.simd, texels) & (x_shows & y_shows).to_vector().cast_unsigned()
    }

    /// The texels at `indices`, those to their right, and the same a row further down. Two are read at a time.
    #[inline(always)]
    fn squares<S: Simd>(&self, indices: i32x8<S>) -> [u32x8<S>; 4] {
        let (mut upper, mut lower) = ([0; GROUP], [0; GROUP]);
        let pair = |[a, b]: [Pixel; 2]| {
            u64::from(u32::from_le_bytes(a)) | u64::from(u32::from_le_bytes(b)) << 32
        };
        let below = &self.texels[self.width..];
        let above = &self.texels[..below.len()];
        for (lane, &index) in indices.cast_unsigned().as_slice().iter().enumerate() {
            let index = index as usize;
            lower[lane] = pair([below[index], below[index + 1]]);
            upper[lane] = pair([above[index], above[index + 1]]);
        }
        let ((a, b), (c, d)) = (unzip(indices.simd, upper), unzip(indices.simd, lower));
        [a, b, c, d]
    }
}

/// The low halves and the high ones.
#[inline(always)]
fn unzip<S: Simd>(simd: S, pairs: [u64; GROUP]) -> (u32x8<S>, u32x8<S>) {
    let first: u32x8<S> = u64x4::from_slice(simd, &pairs[..4]).bitcast();
    first.deinterleave(u64x4::from_slice(simd, &pairs[4..]).bitcast::<u32x8<S>>())
}

/// From one group to another, by the low byte of each `position`.
#[inline(always)]
fn mix<S: Simd>(from: Channels<S>, to: Channels<S>, position: i32x8<S>) -> Channels<S> {
    // The terms wrap around, and their sum does not.
    ((from << 8) + (to - from) * per_pixel(position.cast_unsigned() & 255) + 128) >> 8
}

/// Samples for the mean over a pixel's footprint: what a mipmap approximates, without its bleeding between the images of a page.
fn taps(steps: [[f64; 2]; 2], footprint: [f64; 2]) -> Vec<[Fixed; 2]> {
    let [across, down] =
        footprint.map(|texels| ((texels - 0.001).min(MAX_TAPS).ceil() as u32).max(1));
    let offset = |tap: u32| {
        let centred = |index: u32, of: u32| (f64::from(index) + 0.5) / f64::from(of) - 0.5;
        let (s, t) = (centred(tap % across, across), centred(tap / across, down));
        [0, 1].map(|i| fixed(s * steps[0][i] + t * steps[1][i]))
    };
    (0..across * down).map(offset).collect()
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use openbone_runtime::Wrap;

    use super::*;

    /// The red of a texel in an image of 5 x 3, without vectors.
    fn red(wrap: Wrap, x: i64, y: i64) -> u8 {
        let place = |at: i64, length: i64| match wrap {
            Wrap::Clamp => at.clamp(0, length - 1),
            Wrap::MirroredRepeat if at.div_euclid(length) % 2 != 0 => (-1 - at).rem_euclid(length),
            _ => at.rem_euclid(length),
        };
        (place(x, 5) * 40 + place(y, 3).pow(2) * 20) as u8
    }

    fn filtered(wrap: Wrap, [x, y]: [f64; 2]) -> f64 {
        let along = |at: f64| {
            let (texel, share) = ((at - 0.5).floor() as i64, (at - 0.5).rem_euclid(1.0));
            [(texel, 1.0 - share), (texel + 1, share)]
        };
        let row =
            |y| along(x).map(|(x, share)| f64::from(red(wrap, x, y)) * share).iter().sum::<f64>();
        along(y).map(|(y, share)| row(y) * share).iter().sum()
    }

    #[test]
    fn every_instruction_set_filters_and_wraps_near_and_far() {
        let texels =
            Vec::from_iter((0..15).map(|at| [red(Wrap::Clamp, at % 5, at / 5), 0, 0, 255]));
        let rows = [
            ([1.3, 1.1], [0.03, 0.01]),
            ([-9.2, 7.7], [0.71, -0.43]),
            ([3e7 + 0.4, -2e8 - 0.3], [0.37, 0.21]),
            ([0.8, 0.9], [1e6 + 0.25, 0.0]),
        ];
        for wrap in [Wrap::Clamp, Wrap::Repeat, Wrap::MirroredRepeat] {
            let sampler = Sampler {
                texels: &texels,
                width: 5,
                height: 3,
                axes: [5, 3].map(|length| Axis::new(length, [0; 2], wrap)),
                min_filter: Filter::Linear,
                mag_filter: Filter::Linear,
            };
            for (start, step) in rows {
                let uv = |[x, y]: [f64; 2]| [x / 5.0, y / 3.0];
                let [best, least] = [Level::new(), Level::baseline()].map(|level| {
                    dispatch!(level, simd => {
                        let mut row = [Channels::splat(simd, 0); 4];
                        sampler.sample_row(&sampler.walk(simd, [uv(step), [0.0; 2]]), uv(start), &mut row);
                        row.map(|group| group.to_array())
                    })
                });
                assert_eq!(best, least);
                for pixel in 0..4 * GROUP {
                    let exact = filtered(wrap, [0, 1].map(|i| start[i] + step[i] * pixel as f64));
                    let found = f64::from(best[pixel / GROUP][pixel % GROUP * 2]);
                    assert!((found - exact).abs() < 1.5, "{wrap:?}, {start:?}, {pixel}: {found}");
                }
            }
        }
    }
}
