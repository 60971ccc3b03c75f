//! Skinning: each vertex is the weighted sum of where its bones put it.

use fearless_simd::{Simd, SimdBase, f64x8};

use crate::Affine;
use crate::ids::BoneId;
use crate::math::narrow_row;
use crate::rig::coordinates::{Coordinates, Row};
use crate::rig::weights::{LANES, Place, Weights};
use crate::simd::Vector;

/// Writes every vertex, first moved by its offset in each bone's space. It gives what `plain` in the tests
/// below gives, for [`LANES`] vertices at once.
///
/// Without `offsets` no zero is added. That could only change the sign of a zero, which the sum loses anyway.
#[inline(always)]
pub(super) fn skin<S: Simd>(
    simd: S,
    weights: &Weights,
    worlds: &[Affine],
    slot_bone: BoneId,
    offsets: Option<&Coordinates>,
    out: &mut [[f32; 2]],
) {
    let (mut sum, pulls) = (f64x8::splat(simd, 0.0), weights.pulls.iter().zip(&weights.places));
    for (pull, Place { bone, vertices, is_last }) in pulls {
        let mut points = f64x8::load(simd, &pull.positions.0);
        if let Some(offsets) = offsets {
            let Row(shifts) = Row::of(vertices.map(|vertex| offsets.point(vertex.into())));
            points += f64x8::load(simd, &shifts);
        }
        let world = worlds.get(bone.index()).unwrap_or_else(|| stand_in(worlds, slot_bone));
        sum += world.apply_to_row(points) * f64x8::load(simd, &pull.weights.0);
        if *is_last {
            let points = narrow_row(std::mem::replace(&mut sum, f64x8::splat(simd, 0.0)));
            for lane in 0..LANES {
                out[usize::from(vertices[lane])] = points[lane];
            }
        }
    }
    for &vertex in &weights.loose {
        out[usize::from(vertex)] = [0.0; 2];
    }
}

/// What pulls in the place of a missing bone.
#[cold]
#[inline(always)]
fn stand_in(worlds: &[Affine], slot_bone: BoneId) -> &Affine {
    &worlds[slot_bone]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::ids::Id;
    use crate::math::narrow;
    use crate::rig::weights::Influence;
    use crate::simd::{InstructionSet, vectorize};

    const BONES: usize = 3;

    fn plain(influences: &[Influence], worlds: &[Affine], offset: [f64; 2]) -> [f32; 2] {
        narrow(influences.iter().fold([0.0; 2], |sum, &Influence { position, weight, bone }| {
            let [x, y] = worlds[bone.unwrap_or(BoneId::at(1))]
                .apply([position[0] + offset[0], position[1] + offset[1]]);
            [sum[0] + x * weight, sum[1] + y * weight]
        }))
    }

    fn vertex() -> impl Strategy<Value = (Vec<Influence>, [f64; 2])> {
        let influence = ([-99.0..99.0, -99.0..99.0], 0.0..1.0, prop::option::of(0..BONES))
            .prop_map(|(position, weight, bone)| Influence {
                position,
                weight,
                bone: bone.map(BoneId::at),
            });
        (prop::collection::vec(influence, 0..4), [-9.0..9.0, -9.0..9.0])
    }

    fn world() -> impl Strategy<Value = Affine> {
        prop::array::uniform6(-9.0..9.0).prop_map(|[a, b, c, d, x, y]| Affine { a, b, c, d, x, y })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_path_gives_the_plain_result(
            vertices in prop::collection::vec(vertex(), 0..80),
            worlds in prop::collection::vec(world(), BONES),
        ) {
            let weights = Weights::new(&vertices.iter().map(|vertex| &*vertex.0).collect::<Vec<_>>());
            let expected: Vec<_> =
                vertices.iter().map(|(influences, offset)| plain(influences, &worlds, *offset)).collect();
            let offsets = Coordinates::new(&Vec::from_iter(vertices.iter().flat_map(|vertex| vertex.1)));
            for set in InstructionSet::supported() {
                set.force();
                let mut out = vec![[f32::NAN; 2]; vertices.len()];
                vectorize!(simd => skin(simd, &weights, &worlds, BoneId::at(1), Some(&offsets), &mut out));
                prop_assert_eq!(&out, &expected);
            }
        }
    }
}
