//! A mesh's vertices, triangles and weights.

use std::collections::HashMap;

use kurbo::{Affine, Point};

use super::{Field, Reader};
use crate::model::{Geometry, Influence, inverse, linear};
use crate::report::{Error, Result};

impl Reader<'_> {
    /// `id` is unused for a `.dbbin`, whose deform keys know a mesh by its offset.
    pub(super) fn geometry(&mut self, mesh: Field, id: usize) -> Result<Geometry> {
        let bone_count = self.armature.bones.len();
        let geometry = match self.arrays {
            Some(arrays) => (arrays.geometry(mesh.get("offset"), bone_count, self.report))
                .map_err(|error| error.at(mesh.place()))?,
            None => from_json(mesh, id, bone_count)?,
        };
        let most = self.limits.mesh_vertices.min(u16::MAX.into());
        if geometry.vertices.len() > most {
            return Err(Error::over_limit("mesh_vertices", most).at(mesh.place()));
        }
        Ok(geometry)
    }
}

fn from_json(mesh: Field, id: usize, bone_count: usize) -> Result<Geometry> {
    let (vertices, uvs) = (mesh.get("vertices").points()?, mesh.get("uvs").points()?);
    if uvs.len() != vertices.len() {
        let (vertices, uvs) = (vertices.len(), uvs.len());
        return Err(mesh.error(format_args!("the mesh has {vertices} vertices but {uvs} uvs")));
    }
    let corners = mesh.get("triangles").items()?;
    let whole = corners.len() / 3 * 3;
    let triangles = corners.take(whole).map(|i| i.index(vertices.len())).collect::<Result<_>>()?;
    let weighted = mesh.get("weights").items()?.len() > 0;
    let weights = weighted.then(|| weights(mesh, &vertices, bone_count)).transpose()?;
    Ok(Geometry { id, vertices, uvs, triangles, weights })
}

/// `weights` holds, for each vertex, a count and then that many pairs of a bone and its weight.
/// The vertices are in the pose that the mesh was bound in, which `slotPose` and `bonePose` give.
fn weights(mesh: Field, vertices: &[Point], bone_count: usize) -> Result<Vec<Vec<Influence>>> {
    let slot_pose = mesh.get("slotPose");
    let mesh_to_armature = Affine::new(
        (slot_pose.numbers()?.try_into()).map_err(|_| slot_pose.error("expected 6 numbers"))?,
    );
    let mut mesh_to_bone = HashMap::new();
    for &[bone, pose @ ..] in mesh.get("bonePose").numbers()?.as_chunks::<7>().0 {
        let to_bone = inverse(Affine::new(pose)).unwrap_or(Affine::IDENTITY);
        mesh_to_bone.entry(bone as usize).or_insert(to_bone * mesh_to_armature);
    }

    let list = mesh.get("weights");
    let mut items = list.items()?;
    let len = items.len();
    let mut next =
        || items.next().ok_or_else(|| list.error("the list ends before the last vertex"));
    let mut all = Vec::with_capacity(vertices.len());
    for &vertex in vertices {
        let influences = (0..next()?.index(len)?).map(|_| {
            let field = next()?;
            let bone = field.index(bone_count)?;
            let to_bone = *(mesh_to_bone.get(&bone))
                .ok_or_else(|| field.error(format_args!("bone {bone} is not in \"bonePose\"")))?;
            let weight = next()?.number_or(0.0)?;
            Ok(Influence { bone, weight, position: to_bone * vertex, from_mesh: linear(to_bone) })
        });
        all.push(influences.collect::<Result<_>>()?);
    }
    Ok(all)
}
