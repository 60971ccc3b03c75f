//! Arithmetic on premultiplied pixels, a group at a time. It is all integer, and rounds to nearest.
//!
//! Whatever handles a vector is inlined, so that it is compiled for the instruction set of its caller.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16, u16x32, u32x8};
use openbone_runtime::Blend;

/// Red, green, blue and alpha.
pub(crate) type Pixel = [u8; 4];

/// How many pixels are worked on at once.
pub(super) const GROUP: usize = 8;

/// A group with 16 bits for each channel: every pixel's red and blue, and then every pixel's green and alpha.
pub(super) type Channels<S> = u16x32<S>;

/// How much of each pixel of a group is covered.
pub(super) type Covered = [u8; GROUP];

#[inline(always)]
pub(super) fn spread<S: Simd>(pixels: u32x8<S>) -> Channels<S> {
    let pairs: u16x16<S> = pixels.bitcast();
    (pairs & 255).combine(pairs >> 8)
}

/// The inverse of [`spread`].
#[inline(always)]
fn pack<S: Simd>(channels: Channels<S>) -> u8x32<S> {
    let (low, high) = channels.split();
    (low | high << 8).bitcast()
}

/// A group of one colour.
#[inline(always)]
pub(super) fn plain<S: Simd>(simd: S, color: Pixel) -> Channels<S> {
    spread(u32x8::splat(simd, u32::from_le_bytes(color)))
}

/// Gives all four channels of each pixel its one value, which is below 2¹⁶.
#[inline(always)]
pub(super) fn per_pixel<S: Simd>(values: u32x8<S>) -> Channels<S> {
    let pairs: u16x16<S> = (values | values << 16).bitcast();
    pairs.combine(pairs)
}

#[inline(always)]
fn alpha<S: Simd>(channels: Channels<S>) -> Channels<S> {
    per_pixel(channels.split().1.bitcast::<u32x8<S>>() >> 16)
}

/// `255 − value`.
#[inline(always)]
fn rest<S: Simd>(value: Channels<S>) -> Channels<S> {
    value ^ 255
}

/// `value / 255`, for a value up to 255².
#[inline(always)]
fn div255<S: Simd>(value: Channels<S>) -> Channels<S> {
    let value = value + 128;
    (value + (value >> 8)) >> 8
}

/// The two-colour tint: `dark + (light − dark) × texel`, with the light colour's alpha.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tint {
    pub light: Pixel,
    pub dark: Pixel,
}

impl Tint {
    const NONE: Self = Self { light: [255; 4], dark: [0; 4] };

    #[inline(always)]
    pub(super) fn apply<S: Simd>(self, simd: S, row: &mut [Channels<S>]) {
        if self != Self::NONE {
            let (light, dark) = (plain(simd, self.light), plain(simd, self.dark));
            for texels in row {
                // Premultiplied, `1 − texel` is `alpha − texel`.
                *texels = div255(light * *texels + dark * alpha(*texels).saturating_sub(*texels));
            }
        }
    }
}

/// That of the group with this index in a row. Nothing past the row's end is covered.
#[inline(always)]
pub(super) fn covered(row: &[u8], group: usize) -> Covered {
    let rest = &row[group * GROUP..];
    match rest.first_chunk() {
        Some(whole) => *whole,
        None => rest.iter().rfold(0, |all, &byte| all << 8 | u64::from(byte)).to_le_bytes(),
    }
}

/// Scales each pixel by its coverage.
#[inline(always)]
pub(super) fn attenuate<S: Simd>(source: Channels<S>, covered: Covered) -> Channels<S> {
    if covered == [255; GROUP] {
        return source;
    }
    div255(source * per_pixel(u32x8::from_fn(source.simd, |lane| covered[lane].into())))
}

/// Blends `source` onto the first pixels of `target`, which may be fewer than a group. A clear pixel changes nothing.
#[inline(always)]
pub(super) fn blend<S: Simd>(target: &mut [Pixel], source: Channels<S>, mode: Blend) {
    let target = target.as_flattened_mut();
    let below = match target.first_chunk() {
        Some(whole) => u8x32::load_array_ref(source.simd, whole),
        None => u8x32::load_array(source.simd, padded(target)),
    };
    let result = pack(blended(source, spread(below.bitcast()), mode));
    match target.first_chunk_mut() {
        Some(whole) => result.store_array(whole),
        None => cut_short(target, result.to_array()),
    }
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; 4 * GROUP] {
    let mut group = [0; 4 * GROUP];
    group[..bytes.len()].copy_from_slice(bytes);
    group
}

#[cold]
fn cut_short(bytes: &mut [u8], group: [u8; 4 * GROUP]) {
    bytes.copy_from_slice(&group[..bytes.len()]);
}

/// The source `s` over the destination `d`, as a 2D canvas blends them. Every formula holds for alpha too.
#[inline(always)]
fn blended<S: Simd>(s: Channels<S>, d: Channels<S>, mode: Blend) -> Channels<S> {
    match mode {
        Blend::Additive => (s + d).min(255),
        Blend::Screen => s + div255(d * rest(s)),
        // The middle term keeps the source where nothing is below it.
        Blend::Multiply => {
            let sum = (s * d).saturating_add(s * rest(alpha(d))).saturating_add(d * rest(alpha(s)));
            div255(sum.min(255 * 255))
        }
        _ => (s + div255(d * rest(alpha(s)))).min(255),
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn every_product_rounds_to_nearest() {
        for (a, b) in (0..=255).flat_map(|a| (0..=255).map(move |b| (a, b))) {
            let (color, mut row) = ([a, 255 - a, 0, 255], [[0; 4]; 3]);
            dispatch!(Level::new(), simd => {
                blend(&mut row, attenuate(plain(simd, color), covered(&[255, b], 0)), Blend::Normal);
            });
            let exact = |a: u8| (f64::from(a) * f64::from(b) / 255.0).round() as u8;
            assert_eq!(row, [color, color.map(exact), [0; 4]]);
        }
    }
}
