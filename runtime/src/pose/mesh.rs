//! The world vertices of meshes, paths and bounding boxes.

use fearless_simd::{Simd, f64x8};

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
    let world = *world;
    let (whole, rest) = out.as_chunks_mut();
    let (rows, shifts) = (points.rows(), offsets.rows());
    let shifted = shifts.len().min(whole.len());
    let (first, others) = whole.split_at_mut(shifted);
    for (out, (row, Row(shift))) in first.iter_mut().zip(rows.iter().zip(shifts)) {
        *out = place_row(simd, &world, row, shift);
    }
    for (out, row) in others.iter_mut().zip(&rows[shifted..]) {
        *out = place_row(simd, &world, row, &[0.0; 8]);
    }
    if let Some(row) = rows.get(whole.len()) {
        let placed = place_row(simd, &world, row, offsets.row(whole.len()));
        match rest {
            [only] => *only = placed[0],
            [first, second] => [*first, *second] = [placed[0], placed[1]],
            three => three.copy_from_slice(&placed[..3]),
        }
    }
}

#[inline(always)]
fn place_row<S: Simd>(simd: S, world: &Affine, Row(row): &Row, shift: &[f64; 8]) -> [[f32; 2]; 4] {
    narrow_row(world.apply_to_row(f64x8::load(simd, row) + f64x8::load(simd, shift)))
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
