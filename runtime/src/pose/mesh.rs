//! The world vertices of meshes, paths and bounding boxes.

use super::skin::skin;
use crate::ids::BoneId;
use crate::math::narrow;
use crate::rig::mesh::{Binding, Mesh};
use crate::{Affine, simd};

impl Mesh {
    /// Appends the vertices, moved by the deform `offsets` and then by their bones. `bone` is that of the slot.
    pub fn pose(&self, worlds: &[Affine], bone: BoneId, offsets: &[f64], out: &mut Vec<[f32; 2]>) {
        probed!(super::marks::mesh(self, offsets));
        let start = out.len();
        out.resize(start + self.len(), [0.0; 2]);
        let out = &mut out[start..];
        let offset = |vertex: usize| {
            [0, 1].map(|axis| offsets.get(vertex * 2 + axis).copied().unwrap_or(0.0))
        };
        simd::dispatch(
            #[inline(always)]
            || match &self.binding {
                Binding::Rigid(points) => {
                    for (vertex, (out, &point)) in out.iter_mut().zip(points).enumerate() {
                        *out = narrow(worlds[bone].apply(sum(point, offset(vertex))));
                    }
                }
                // Adding -0 changes no number, so it compiles to nothing. The sign of a zero is lost in the sum anyway.
                Binding::Weighted(weights) if offsets.is_empty() => {
                    skin(weights, worlds, bone, |_| [-0.0; 2], out)
                }
                Binding::Weighted(weights) => skin(weights, worlds, bone, offset, out),
            },
        );
    }
}

#[inline(always)]
fn sum(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0] + b[0], a[1] + b[1]]
}
