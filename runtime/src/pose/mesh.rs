//! The world vertices of meshes, paths and bounding boxes.

use super::skin::skin;
use crate::ids::BoneId;
use crate::math::{narrow, narrow_lanes};
use crate::rig::mesh::{Binding, Mesh};
use crate::{Affine, simd};

impl Mesh {
    /// Appends the vertices, moved by the deform `offsets` and then by their bones. `bone` is that of the slot.
    pub fn pose(&self, worlds: &[Affine], bone: BoneId, offsets: &[f64], out: &mut Vec<[f32; 2]>) {
        let start = out.len();
        out.resize(start + self.len(), [0.0; 2]);
        simd::dispatch(
            #[inline(always)]
            || self.write(worlds, bone, offsets, &mut out[start..]),
        );
    }

    /// [`Self::pose`] for a kernel that has room for just these vertices.
    #[inline(always)]
    pub fn write(&self, worlds: &[Affine], bone: BoneId, offsets: &[f64], out: &mut [[f32; 2]]) {
        probed!(super::marks::mesh(self, offsets));
        match &self.binding {
            Binding::Rigid(points) if offsets.is_empty() => rigid(worlds[bone], points, &[], out),
            Binding::Rigid(points) => rigid(worlds[bone], points, offsets, out),
            // Adding -0 changes no number, so it compiles to nothing. The sign of a zero is lost in the sum anyway.
            Binding::Weighted(weights) if offsets.is_empty() => {
                skin(weights, worlds, bone, |_| [-0.0; 2], out)
            }
            Binding::Weighted(weights) => {
                skin(weights, worlds, bone, |vertex| padded(offsets, 2 * vertex), out)
            }
        }
    }
}

/// Writes points that one bone carries.
#[inline(always)]
fn rigid(world: Affine, points: &[[f64; 2]], offsets: &[f64], out: &mut [[f32; 2]]) {
    let place = |[x, y]: [f64; 2], [dx, dy]: [f64; 2]| world.apply([x + dx, y + dy]);
    let out = &mut out[..points.len()];
    let Some(last) = points.len().checked_sub(4) else {
        for (vertex, (out, &point)) in out.iter_mut().zip(points).enumerate() {
            *out = narrow(place(point, padded(offsets, 2 * vertex)));
        }
        return;
    };
    // The last four overlap those before them, which is cheaper than up to three single points.
    let mut next = 0;
    while next < points.len() {
        let start = next.min(last);
        let (points, shifts) = (&points[start..start + 4], padded::<8>(offsets, 2 * start));
        let placed = narrow_lanes(|lane| place(points[lane], shifts.as_chunks().0[lane]));
        out[start..start + 4].copy_from_slice(&placed);
        next += 4;
    }
}

/// `N` offsets from `start` on. Those that the list lacks are 0.
#[inline(always)]
fn padded<const N: usize>(offsets: &[f64], start: usize) -> [f64; N] {
    match offsets.get(start..) {
        None | Some([]) => [0.0; N],
        Some(rest) => match rest.first_chunk() {
            Some(&whole) => whole,
            None => std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0.0)),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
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
                simd::dispatch(
                    #[inline(always)]
                    || rigid(world, points, offsets, &mut out),
                );
                assert_eq!(out, expected, "{count} points and {given} offsets on {set:?}");
            }
        }
    }
}
