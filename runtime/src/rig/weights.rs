//! The bones' weights on a mesh, laid out so that several vertices are skinned at once.

use crate::ids::BoneId;

/// How many vertices share a vector.
pub(crate) const LANES: usize = 4;

/// One bone's pull on a vertex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Influence {
    /// Where the vertex lies in that bone's space.
    pub position: [f64; 2],
    pub weight: f64,
    /// None if it is missing. The slot's bone then pulls, which differs among slots that share an id.
    pub bone: Option<BoneId>,
}

#[derive(Debug)]
pub(crate) struct Weights {
    pub groups: Vec<Group>,
    /// Group by group.
    pub pulls: Vec<Pull>,
    /// Every bone that an influence names, once.
    pub bones: Vec<BoneId>,
    pub vertex_count: usize,
    pub influence_count: usize,
}

/// Vertices that the same bones pull, in the same order. Where there are too few, the last is repeated.
#[derive(Debug)]
pub(crate) struct Group {
    pub vertices: [u16; LANES],
    pub pulls: u32,
}

/// One bone's [`Influence`] on each vertex of a group.
#[derive(Debug)]
pub(crate) struct Pull {
    pub x: [f64; LANES],
    pub y: [f64; LANES],
    pub weight: [f64; LANES],
    pub bone: Option<BoneId>,
}

impl Weights {
    /// From the influences on each vertex, of which there are no more than a 16-bit index reaches.
    pub fn new(vertices: &[&[Influence]]) -> Self {
        let influences = |vertex: u16| vertices[usize::from(vertex)];
        let bones_of = |vertex: u16| influences(vertex).iter().map(|influence| influence.bone);
        let mut order: Vec<u16> = (0..=u16::MAX).take(vertices.len()).collect();
        order.sort_by(|&a, &b| bones_of(a).cmp(bones_of(b)));

        let (mut groups, mut pulls) = (Vec::new(), Vec::new());
        let alike = order.chunk_by(|&a, &b| bones_of(a).eq(bones_of(b)));
        for members in alike.flat_map(|alike| alike.chunks(LANES)) {
            let vertices = std::array::from_fn(|lane| members[lane.min(members.len() - 1)]);
            groups.push(Group { vertices, pulls: bones_of(members[0]).len() as u32 });
            pulls.extend(bones_of(members[0]).enumerate().map(|(index, bone)| {
                let lanes = vertices.map(|vertex| &influences(vertex)[index]);
                Pull {
                    x: lanes.map(|influence| influence.position[0]),
                    y: lanes.map(|influence| influence.position[1]),
                    weight: lanes.map(|influence| influence.weight),
                    bone,
                }
            }));
        }
        let mut bones: Vec<_> = pulls.iter().filter_map(|pull| pull.bone).collect();
        bones.sort_unstable();
        bones.dedup();
        let influence_count = vertices.iter().map(|influences| influences.len()).sum();
        Self { groups, pulls, bones, vertex_count: vertices.len(), influence_count }
    }
}
