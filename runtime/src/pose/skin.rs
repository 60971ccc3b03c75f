//! Skinning: each vertex is the weighted sum of where its bones put it.

use crate::Affine;
use crate::ids::BoneId;
use crate::math::narrow_lanes;
use crate::rig::weights::{LANES, Weights};

/// Writes every vertex, first moved by its `offset` in each bone's space. It gives what `plain` in the tests
/// below gives, for [`LANES`] vertices at once.
#[inline(always)]
pub(super) fn skin(
    weights: &Weights,
    worlds: &[Affine],
    slot_bone: BoneId,
    offset: impl Fn(usize) -> [f64; 2],
    out: &mut [[f32; 2]],
) {
    let (pulls, mut next) = (&*weights.pulls, 0);
    let movers = &weights.movers[..pulls.len()];
    for group in &weights.groups {
        let (mut shift_x, mut shift_y) = ([0.0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            [shift_x[lane], shift_y[lane]] = offset(group.vertices[lane].into());
        }
        let (mut xs, mut ys) = ([0.0; LANES], [0.0; LANES]);
        while next < pulls.len().min(group.end as usize) {
            let (pull, bone) = (&pulls[next], movers[next].index());
            let world = worlds.get(bone).unwrap_or_else(|| stand_in(worlds, slot_bone));
            next += 1;
            for lane in 0..LANES {
                let [x, y] =
                    world.apply([pull.x[lane] + shift_x[lane], pull.y[lane] + shift_y[lane]]);
                xs[lane] += x * pull.weight[lane];
                ys[lane] += y * pull.weight[lane];
            }
        }
        let points = narrow_lanes(|lane| [xs[lane], ys[lane]]);
        for (vertex, point) in group.vertices.into_iter().zip(points) {
            out[usize::from(vertex)] = point;
        }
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
    use crate::simd::{self, InstructionSet};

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
            for set in InstructionSet::supported() {
                set.force();
                let mut out = vec![[f32::NAN; 2]; vertices.len()];
                simd::dispatch(#[inline(always)] || skin(&weights, &worlds, BoneId::at(1), |at| vertices[at].1, &mut out));
                prop_assert_eq!(&out, &expected);
            }
        }
    }
}
