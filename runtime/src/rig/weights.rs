//! The bones' weights on a mesh, laid out so that several vertices are skinned at once.

use crate::ids::{BoneId, Id};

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
    /// The bone of each pull. Where it is missing, this is past the end of any table of bones.
    pub movers: Vec<BoneId>,
    /// Every bone that an influence names, once.
    pub bones: Vec<BoneId>,
    pub vertex_count: usize,
    pub influence_count: usize,
}

/// Vertices that the same bones pull, in the same order. Where there are too few, the last is repeated.
#[derive(Debug)]
pub(crate) struct Group {
    pub vertices: [u16; LANES],
    /// Where its pulls end, and those of the next group start.
    pub end: u32,
}

/// One bone's [`Influence`] on each vertex of a group.
#[derive(Debug)]
#[repr(align(32))]
pub(crate) struct Pull {
    pub x: [f64; LANES],
    pub y: [f64; LANES],
    pub weight: [f64; LANES],
}

impl Weights {
    /// From the influences on each vertex, of which there are no more than a 16-bit index reaches.
    pub fn new(vertices: &[&[Influence]]) -> Self {
        let influences = |vertex: u16| vertices[usize::from(vertex)];
        let bones_of = |vertex: u16| influences(vertex).iter().map(|influence| influence.bone);
        let mut order: Vec<u16> = (0..=u16::MAX).take(vertices.len()).collect();
        order.sort_by(|&a, &b| bones_of(a).cmp(bones_of(b)));

        let (mut groups, mut pulls, mut movers) = (Vec::new(), Vec::new(), Vec::new());
        let missing = BoneId::at(u32::MAX as usize);
        let alike = order.chunk_by(|&a, &b| bones_of(a).eq(bones_of(b)));
        for members in alike.flat_map(|alike| alike.chunks(LANES)) {
            let vertices = std::array::from_fn(|lane| members[lane.min(members.len() - 1)]);
            movers.extend(bones_of(members[0]).map(|bone| bone.unwrap_or(missing)));
            groups.push(Group { vertices, end: movers.len() as u32 });
            pulls.extend((0..influences(members[0]).len()).map(|index| {
                let lanes = vertices.map(|vertex| &influences(vertex)[index]);
                Pull {
                    x: lanes.map(|influence| influence.position[0]),
                    y: lanes.map(|influence| influence.position[1]),
                    weight: lanes.map(|influence| influence.weight),
                }
            }));
        }
        let mut bones: Vec<_> = movers.iter().copied().filter(|&bone| bone != missing).collect();
        bones.sort_unstable();
        bones.dedup();
        let influence_count = vertices.iter().map(|influences| influences.len()).sum();
        Self { groups, pulls, movers, bones, vertex_count: vertices.len(), influence_count }
    }
}
