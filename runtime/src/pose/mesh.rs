//! The world vertices of meshes, paths and bounding boxes.

use fearless_simd::{Simd, SimdBase, f64x2, f64x8};

use super::skin::skin;
use crate::Affine;
use crate::ids::BoneId;
use crate::math::narrow_row;
use crate::rig::coordinates::{Coordinates, Row};
use crate::rig::mesh::{Binding, Mesh};
use crate::simd::{Vector, vectorize};

impl Mesh {
    /// Appends the vertices, moved by the deform `offsets` and then by their bones. `bone` is that of the slot.
    pub fn pose(
        &self,
        worlds: &[Affine],
        bone: BoneId,
        offsets: &Coordinates,
        out: &mut Vec<[f32; 2]>,
    ) {
        let start = out.len();
        out.resize(start + self.len(), [0.0; 2]);
        vectorize!(simd => self.write(simd, worlds, bone, offsets, &mut out[start..]));
    }

    /// [`Self::pose`] for a kernel that has room for just these vertices.
    #[inline(always)]
    pub fn write<S: Simd>(
        &self,
        simd: S,
        worlds: &[Affine],
        bone: BoneId,
        offsets: &Coordinates,
        out: &mut [[f32; 2]],
    ) {
        probed!(super::marks::mesh(self, offsets.numbers()));
        match &self.binding {
            Binding::Rigid(points) => rigid(simd, &worlds[bone], points, offsets, out),
            Binding::Weighted(weights) if offsets.len() == 0 => {
                skin(simd, weights, worlds, bone, None, out)
            }
            Binding::Weighted(weights) => skin(simd, weights, worlds, bone, Some(offsets), out),
        }
    }
}

/// Writes points that one bone carries. Each gets what [`Affine::apply`] gives.
#[inline(always)]
fn rigid<S: Simd>(
    simd: S,
    world: &Affine,
    points: &Coordinates,
    offsets: &Coordinates,
    out: &mut [[f32; 2]],
) {
    // A coordinate is made of itself, of the other one of its point, and of a shift.
    let own = f64x8::block_splat(f64x2::load_array(simd, [world.a, world.d]));
    let other = f64x8::block_splat(f64x2::load_array(simd, [world.b, world.c]));
    let shift = f64x8::block_splat(f64x2::load_array(simd, world.origin()));
    let (whole, rest) = out.as_chunks_mut();
    for (index, Row(row)) in points.rows().iter().enumerate() {
        let row = f64x8::load(simd, row) + f64x8::load(simd, offsets.row(index));
        let placed = narrow_row(own * row + other * row.slide_within_blocks::<1>(row) + shift);
        match (whole.get_mut(index), &mut *rest) {
            (Some(out), _) => *out = placed,
            (None, [only]) => *only = placed[0],
            (None, [first, second]) => [*first, *second] = [placed[0], placed[1]],
            (None, three) => three.copy_from_slice(&placed[..3]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::narrow;
    use crate::simd::InstructionSet;

    #[test]
    fn rigid_points_are_placed_one_by_one_however_many_have_offsets() {
        let world = Affine { a: 0.3, b: -1.7, c: 2.1, d: 0.9, x: 11.0, y: -5.5 };
        let numbers: Vec<f64> = (1..=24).map(|number| f64::from(number).sqrt()).collect();
        for (count, given) in (0..=10).flat_map(|count| (0..=22).map(move |given| (count, given))) {
            let (points, offsets) = (&numbers[4..].as_chunks::<2>().0[..count], &numbers[..given]);
            let offset = |index: usize| offsets.get(index).copied().unwrap_or(0.0);
            let plain = points.iter().enumerate().map(|(at, [x, y])| {
                narrow(world.apply([x + offset(2 * at), y + offset(2 * at + 1)]))
            });
            let expected: Vec<_> = plain.collect();
            for set in InstructionSet::supported() {
                set.force();
                let mut out = vec![[f32::NAN; 2]; count];
                let [points, offsets] = [points.as_flattened(), offsets].map(Coordinates::new);
                vectorize!(simd => rigid(simd, &world, &points, &offsets, &mut out));
                assert_eq!(out, expected, "{count} points and {given} offsets on {set:?}");
            }
        }
    }
}
