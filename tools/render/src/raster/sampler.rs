//! Reads a texture along a row of pixels: filtering, wrapping and atlas rectangles.

use openbone_runtime::scene::Pixels;
use openbone_runtime::{Filter, Texture, Wrap};

use super::pixel::{HALVES, LANES, Pixel, gather, spread};

/// Texel coordinates are fixed point, with this many bits of fraction.
const FRACTION: u32 = 32;
const ONE: i64 = 1 << FRACTION;
/// The most samples along each axis of a pixel that stand in for a mipmap.
const MAX_TAPS: f64 = 16.0;

/// The texels that may be read along one axis, and what lies past them.
#[derive(Clone, Copy)]
struct Axis {
    first: i64,
    last: i64,
    wrap: Wrap,
    /// The texels are one image of several, which ends where its rectangle does.
    packed: bool,
}

impl Axis {
    /// `low` and `high` are those of a vertex's window.
    fn new(texels: u32, [low, high]: [u16; 2], wrap: Wrap) -> Self {
        let end = i64::from(texels) - 1;
        let texel = |fraction: u16| (i64::from(fraction) * i64::from(texels) + 32_767) / 65_535;
        let first = texel(low).min(end);
        let last = if high == 0 { end } else { first.max(texel(high) - 1) };
        Self { first, last, wrap, packed: high != 0 }
    }

    /// The texel to read for `index`; `None` for a transparent one.
    #[inline(always)]
    fn resolve(self, index: i64) -> Option<usize> {
        let length = self.last + 1;
        let texel = match self.wrap {
            Wrap::Repeat => index.rem_euclid(length),
            Wrap::MirroredRepeat => {
                let folded = index.rem_euclid(2 * length);
                folded.min(2 * length - 1 - folded)
            }
            // One texel of slack repeats the edge, so that it filters as a loose image's does.
            _ if self.packed && !(self.first - 1..=self.last + 1).contains(&index) => return None,
            _ => index.clamp(self.first, self.last),
        };
        Some(texel as usize)
    }
}

pub(crate) struct Sampler<'a> {
    texels: &'a [Pixel],
    width: usize,
    height: usize,
    axes: [Axis; 2],
    min_filter: Filter,
    mag_filter: Filter,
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

    /// Fills `row` with the samples from `uv` on. `steps` is the uv's change per pixel right and down.
    pub(super) fn sample_row(&self, row: &mut [Pixel], uv: [f64; 2], steps: [[f64; 2]; 2]) {
        let in_texels = |[u, v]: [f64; 2]| [u * self.width as f64, v * self.height as f64];
        let (start, steps) = (in_texels(uv), steps.map(in_texels));
        let footprint = steps.map(|[x, y]| (x * x + y * y).sqrt());
        // The slack keeps rounding noise from choosing the filter of an image drawn at its own size.
        let shrunk = footprint[0].max(footprint[1]) > 1.001;
        let filter = if shrunk { self.min_filter } else { self.mag_filter };
        if shrunk && !matches!(filter, Filter::Nearest | Filter::Linear) {
            self.averaged_row(row, start, steps, footprint);
        } else if filter.is_nearest() {
            walk(row, start, steps[0], |at| self.nearest(at));
        } else {
            walk(row, start, steps[0], |at| self.linear(at));
        }
    }

    /// The mean over each pixel's footprint: what a mipmap approximates, without its bleeding
    /// between the images of a page.
    fn averaged_row(
        &self,
        row: &mut [Pixel],
        start: [f64; 2],
        steps: [[f64; 2]; 2],
        footprint: [f64; 2],
    ) {
        let [across, down] =
            footprint.map(|texels| ((texels - 0.001).min(MAX_TAPS).ceil() as u32).max(1));
        let taps = across * down;
        let offset = |tap: u32| {
            let centred = |index: u32, of: u32| (f64::from(index) + 0.5) / f64::from(of) - 0.5;
            let (s, t) = (centred(tap % across, across), centred(tap / across, down));
            [0, 1].map(|i| fixed(s * steps[0][i] + t * steps[1][i]))
        };
        let offsets: Vec<[i64; 2]> = (0..taps).map(offset).collect();
        walk(row, start, steps[0], |[x, y]| {
            let mut sum = [taps / 2; 4];
            for &[dx, dy] in &offsets {
                let sample = self.linear([x.wrapping_add(dx), y.wrapping_add(dy)]);
                sum = std::array::from_fn(|c| sum[c] + u32::from(sample[c]));
            }
            sum.map(|channel| (channel / taps) as u8)
        });
    }

    #[inline(always)]
    fn texel(&self, x: Option<usize>, y: Option<usize>) -> Pixel {
        match (x, y) {
            (Some(x), Some(y)) => self.texels[y * self.width + x],
            _ => [0; 4],
        }
    }

    #[inline(always)]
    fn nearest(&self, [x, y]: [i64; 2]) -> Pixel {
        self.texel(self.axes[0].resolve(x >> FRACTION), self.axes[1].resolve(y >> FRACTION))
    }

    /// The four nearest texels, weighted in 256ths as a GPU does.
    ///
    /// Most of a frame's time is spent here. `array::map` is avoided since it is not inlined.
    #[inline(always)]
    fn linear(&self, [x, y]: [i64; 2]) -> Pixel {
        let from_centre = |value: i64| value.wrapping_add(ONE / 512 - ONE / 2) >> (FRACTION - 8);
        let (u, v) = (from_centre(x), from_centre(y));
        let (x, y) = (u >> 8, v >> 8);
        let [across, down] = &self.axes;
        let inside =
            (across.first..across.last).contains(&x) && (down.first..down.last).contains(&y);
        let (a, b, c, d) = if inside {
            let width = self.width;
            let texels = &self.texels[y as usize * width + x as usize..][..width + 2];
            (texels[0], texels[1], texels[width], texels[width + 1])
        } else {
            let (left, right) = (across.resolve(x), across.resolve(x + 1));
            let (top, bottom) = (down.resolve(y), down.resolve(y + 1));
            (
                self.texel(left, top),
                self.texel(right, top),
                self.texel(left, bottom),
                self.texel(right, bottom),
            )
        };
        gather(mix(mix(spread(a), spread(b), u), mix(spread(c), spread(d), u), v))
    }
}

/// From one spread pixel to another, by the low byte of `position`.
#[inline(always)]
fn mix(from: u64, to: u64, position: i64) -> u64 {
    let weight = position as u64 & 255;
    (from * (256 - weight) + to * weight + HALVES) >> 8 & LANES
}

fn fixed(texels: f64) -> i64 {
    (texels * ONE as f64) as i64
}

#[inline(always)]
fn walk(row: &mut [Pixel], start: [f64; 2], step: [f64; 2], sample: impl Fn([i64; 2]) -> Pixel) {
    let ([mut x, mut y], [dx, dy]) = (start.map(fixed), step.map(fixed));
    for pixel in row {
        *pixel = sample([x, y]);
        (x, y) = (x.wrapping_add(dx), y.wrapping_add(dy));
    }
}
