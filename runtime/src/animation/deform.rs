//! Blends the keys of a deform timeline into a mesh's offsets.

use fearless_simd::{Simd, f64x8};

use crate::math::lerp;
use crate::pose::slots::Deform;
use crate::rig::coordinates::{Coordinates, Row};
use crate::sampling::sampler::Sample;
use crate::simd::{Number, Vector, first_lanes};

/// It leaves as many offsets as the keys have, or `kept` if that is more. What a key lacks is 0.
#[inline(always)]
pub(super) fn write<S: Simd>(
    simd: S,
    deform: &mut Deform,
    keys: &[Coordinates],
    sample: Sample,
    alpha: f64,
    kept: usize,
) {
    let (from, to) = (&keys[sample.key], &keys[sample.next_key(keys.len())]);
    let len = if sample.t.is_some() { from.len().max(to.len()) } else { from.len() };
    rule!("mesh.deform");
    rule!("mesh.deform", if sample.t.is_some());
    rule!("mesh.deform", if sample.t.is_some() && from.len() != to.len());
    rule!("mesh.deform.mix", if alpha < 1.0);
    rule!("mesh.deform.mix", if alpha < 1.0 && deform.is_keyed);
    rule!("mesh.deform.mix", if alpha < 1.0 && !deform.is_keyed);
    rule!("mesh.deform.mix", if alpha < 1.0 && deform.is_keyed && deform.offsets.len() != len);
    rule!("mesh.deform.mix", if alpha >= 1.0 && deform.is_keyed);
    let (len, was_keyed) = (len.max(kept), std::mem::replace(&mut deform.is_keyed, true));
    let rows = deform.offsets.resize(len);
    let (shared, rest) = rows.split_at_mut(rows.len().min(from.rows().len()).min(to.rows().len()));
    for (Row(row), (Row(from), Row(to))) in shared.iter_mut().zip(from.rows().iter().zip(to.rows()))
    {
        blend(simd, row, ([from, to], sample.t), alpha, was_keyed);
    }
    for (Row(row), index) in rest.iter_mut().zip(shared.len()..) {
        blend(simd, row, ([from.row(index), to.row(index)], sample.t), alpha, was_keyed);
    }
    if let Some(Row(last)) = rows.last_mut() {
        let (offsets, listed) = (f64x8::load(simd, last), (len - 1) % last.len() + 1);
        f64x8::pick(first_lanes::<_, f64x8<_>>(simd, listed), offsets, offsets.constant(0.0))
            .store(last);
    }
}

#[inline(always)]
fn blend<S: Simd>(
    simd: S,
    row: &mut [f64; 8],
    ([from, to], t): ([&[f64; 8]; 2], Option<f64>),
    alpha: f64,
    was_keyed: bool,
) {
    let mut offsets = f64x8::load(simd, from);
    if let Some(t) = t {
        offsets = lerp(offsets, f64x8::load(simd, to), t);
    }
    if alpha < 1.0 {
        offsets =
            if was_keyed { lerp(f64x8::load(simd, row), offsets, alpha) } else { offsets * alpha };
    }
    offsets.store(row);
}
