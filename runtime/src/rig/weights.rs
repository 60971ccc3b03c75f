//! The bones' weights on a mesh, laid out so that several vertices are skinned at once.

use super::coordinates::Row;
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
    /// Group by group. A group is of vertices that the same bones pull, in the same order.
    pub pulls: Vec<Pull>,
    /// That of each pull.
    pub places: Vec<Place>,
    /// The vertices that nothing pulls.
    pub loose: Vec<u16>,
    /// Every bone that an influence names, once.
    pub bones: Vec<BoneId>,
    pub vertex_count: usize,
    pub influence_count: usize,
}

/// Which bone a [`Pull`] is of, and on which vertices.
#[derive(Debug)]
pub(crate) struct Place {
    /// Where it is missing, this is past the end of any table of bones.
    pub bone: BoneId,
    /// Where the group has too few, the last is repeated.
    pub vertices: [u16; LANES],
    /// Whether the next pull is of another group.
    pub is_last: bool,
}

/// One bone's [`Influence`] on each vertex of a group.
#[derive(Debug)]
pub(crate) struct Pull {
    pub positions: Row,
    /// Each twice: for x and for y.
    pub weights: Row,
}

impl Weights {
    /// From the influences on each vertex, of which there are no more than a 16-bit index reaches.
    pub fn new(vertices: &[&[Influence]]) -> Self {
        let count = |vertex: u16| vertices[usize::from(vertex)].len();
        // The first two terms of a sum can trade places, which lets more vertices share a group.
        let influence = |vertex: u16, index: usize| match vertices[usize::from(vertex)] {
            all @ [first, second, ..] if index < 2 && first.bone > second.bone => &all[1 - index],
            all => &all[index],
        };
        let bones_of = |vertex: u16| (0..count(vertex)).map(move |at| influence(vertex, at).bone);
        let (loose, mut order): (Vec<u16>, Vec<u16>) =
            (0..=u16::MAX).take(vertices.len()).partition(|&vertex| count(vertex) == 0);
        // Groups of one length stay together, so that the processor foresees where each ends.
        order.sort_by(|&a, &b| count(a).cmp(&count(b)).then_with(|| bones_of(a).cmp(bones_of(b))));

        let (mut pulls, mut places) = (Vec::new(), Vec::new());
        let missing = BoneId::at(u32::MAX as usize);
        let alike = order.chunk_by(|&a, &b| bones_of(a).eq(bones_of(b)));
        for members in alike.flat_map(|alike| alike.chunks(LANES)) {
            let vertices = std::array::from_fn(|lane| members[lane.min(members.len() - 1)]);
            for index in 0..count(members[0]) {
                let lanes = vertices.map(|vertex| influence(vertex, index));
                pulls.push(Pull {
                    positions: Row::of(lanes.map(|influence| influence.position)),
                    weights: Row::of(lanes.map(|influence| [influence.weight; 2])),
                });
                let is_last = index + 1 == count(members[0]);
                places.push(Place { bone: lanes[0].bone.unwrap_or(missing), vertices, is_last });
            }
        }
        let mut bones: Vec<_> =
            places.iter().map(|place| place.bone).filter(|&bone| bone != missing).collect();
        bones.sort_unstable();
        bones.dedup();
        let influence_count = vertices.iter().map(|influences| influences.len()).sum();
        Self { pulls, places, loose, bones, vertex_count: vertices.len(), influence_count }
    }
}
