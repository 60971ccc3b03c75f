//! Arithmetic on rows of premultiplied pixels. It is all integer, and rounds to nearest.

use std::array;

use openbone_runtime::Blend;

/// Red, green, blue and alpha.
pub(crate) type Pixel = [u8; 4];

/// The low byte of each 16-bit lane of a [`spread`] pixel.
pub(super) const LANES: u64 = 0x00ff_00ff_00ff_00ff;
/// One half in each lane, where 256 is one.
pub(super) const HALVES: u64 = 0x0080_0080_0080_0080;

/// Gives each channel 16 bits, so that one multiplication scales all four.
#[inline]
pub(super) fn spread(pixel: Pixel) -> u64 {
    let bits = u64::from(u32::from_le_bytes(pixel));
    (bits | bits << 24) & LANES
}

/// The inverse of [`spread`].
#[inline]
pub(super) fn gather(lanes: u64) -> Pixel {
    ((lanes | lanes >> 24) as u32).to_le_bytes()
}

/// `pixel × factor / 255`.
#[inline]
fn scale(pixel: Pixel, factor: u8) -> Pixel {
    let product = spread(pixel) * u64::from(factor) + HALVES;
    gather((product + (product >> 8 & LANES)) >> 8 & LANES)
}

/// `value / 255`, for a value up to 255².
#[inline]
fn div255(value: u16) -> u8 {
    let value = value + 128;
    ((value + (value >> 8)) >> 8) as u8
}

#[inline]
fn product(a: u8, b: u8) -> u16 {
    u16::from(a) * u16::from(b)
}

#[inline]
fn add(a: Pixel, b: Pixel) -> Pixel {
    array::from_fn(|c| a[c].saturating_add(b[c]))
}

/// The two-colour tint: `dark + (light − dark) × texel`, with the light colour's alpha.
#[derive(Clone, Copy)]
pub(crate) struct Tint {
    pub light: Pixel,
    pub dark: Pixel,
}

impl Tint {
    pub(super) fn apply(self, row: &mut [Pixel]) {
        let Self { light, dark } = self;
        if dark != [0; 4] {
            for texel in row {
                // Premultiplied, `1 − texel` is `alpha − texel`.
                let shade = |c: usize| product(dark[c], texel[3].saturating_sub(texel[c]));
                *texel = array::from_fn(|c| div255(product(light[c], texel[c]) + shade(c)));
            }
        } else if light != [255; 4] {
            row.iter_mut()
                .for_each(|texel| *texel = array::from_fn(|c| div255(product(light[c], texel[c]))));
        }
    }
}

/// Scales each pixel by its coverage.
pub(super) fn attenuate(row: &mut [Pixel], coverage: &[u8]) {
    for (pixel, &covered) in row.iter_mut().zip(coverage) {
        if covered != 255 {
            *pixel = scale(*pixel, covered);
        }
    }
}

/// Normal blending of one colour under `coverage`, which is mostly long runs of all or nothing.
pub(super) fn fill_over(target: &mut [Pixel], color: Pixel, coverage: &[u8]) {
    const RUN: usize = 16;
    for (target, coverage) in target.chunks_mut(RUN).zip(coverage.chunks(RUN)) {
        if color[3] == 255 && *coverage == [255; RUN] {
            target.fill(color);
        } else if *coverage != [0; RUN] {
            for (below, &covered) in target.iter_mut().zip(coverage) {
                *below = over(scale(color, covered), *below);
            }
        }
    }
}

#[inline]
fn over(source: Pixel, below: Pixel) -> Pixel {
    match source {
        [0, 0, 0, 0] => below,
        [_, _, _, 255] => source,
        [_, _, _, alpha] => add(source, scale(below, 255 - alpha)),
    }
}

/// Blends `source` onto `target` as a 2D canvas does. Every formula holds for alpha too.
pub(super) fn blend(target: &mut [Pixel], source: &[Pixel], mode: Blend) {
    let pairs = target.iter_mut().zip(source);
    let channels = |target: &mut [Pixel], formula: fn(u8, u8) -> u8| {
        let pairs = target.as_flattened_mut().iter_mut().zip(source.as_flattened());
        pairs.for_each(|(d, &s)| *d = formula(s, *d));
    };
    match mode {
        Blend::Multiply => pairs.for_each(|(d, &s)| *d = multiply(s, *d)),
        Blend::Additive => channels(target, u8::saturating_add),
        Blend::Screen => channels(target, |s, d| s + div255(product(d, 255 - s))),
        _ => pairs.for_each(|(d, &s)| *d = over(s, *d)),
    }
}

/// `S·D + S·(1 − Da) + D·(1 − Sa)`. The middle term keeps the source where nothing is below it.
#[inline]
fn multiply(s: Pixel, d: Pixel) -> Pixel {
    array::from_fn(|c| {
        let sum = product(s[c], d[c]).saturating_add(product(s[c], 255 - d[3]));
        div255(sum.saturating_add(product(d[c], 255 - s[3])).min(255 * 255))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_product_rounds_to_nearest() {
        for (a, b) in (0..=255).flat_map(|a| (0..=255).map(move |b| (a, b))) {
            let exact = |a: u8| (f64::from(a) * f64::from(b) / 255.0).round() as u8;
            assert_eq!(div255(product(a, b)), exact(a));
            assert_eq!(scale([a, 255 - a, 0, 255], b), [exact(a), exact(255 - a), 0, b]);
        }
    }
}
