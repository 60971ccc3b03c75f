//! Paths from polygons and from triangles.

use tiny_skia_path::{Path, PathBuilder};

/// The closed path through each polygon's points, if all are finite.
pub(crate) fn polygons(
    polygons: impl IntoIterator<Item = impl IntoIterator<Item = [f32; 2]>>,
) -> Option<Path> {
    let mut builder = PathBuilder::new();
    for points in polygons {
        let mut points = points.into_iter();
        let [x, y] = points.next()?;
        builder.move_to(x, y);
        points.for_each(|[x, y]| builder.line_to(x, y));
        builder.close();
    }
    builder.finish()
}

/// The path around triangles that do not overlap. An edge that two of them share is left out, and so costs no time.
pub(crate) fn silhouette(indices: &[u32], position: impl Fn(u32) -> [f32; 2]) -> Option<Path> {
    let triangles = indices.as_chunks().0.iter();
    let mut edges = Vec::from_iter(triangles.flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]));
    edges.sort_unstable_by_key(|&[from, to]| [from.min(to), from.max(to)]);
    let mut outer = Vec::new();
    for shared in edges.chunk_by(|&[a, b], &other| other == [a, b] || other == [b, a]) {
        let along = shared.iter().filter(|edge| **edge == shared[0]).count();
        let ([from, to], against) = (shared[0], shared.len() - along);
        let edge = if along > against { (from, Some(to)) } else { (to, Some(from)) };
        outer.extend(std::iter::repeat_n(edge, along.abs_diff(against)));
    }
    // As many edges leave a vertex as reach it, so a walk along unused ones ends where it began.
    outer.sort_unstable();
    let count = outer.len();
    let walk = |first: usize| {
        let mut next = outer[first].1.take();
        let onwards = std::iter::from_fn(|| {
            let at = next?;
            let leaving = outer.partition_point(|&(from, _)| from < at);
            let mut leaving = outer[leaving..].iter_mut().take_while(|(from, _)| *from == at);
            next = leaving.find_map(|(_, to)| to.take());
            Some(position(at))
        });
        Vec::from_iter(onwards)
    };
    polygons((0..count).map(walk).filter(|points| !points.is_empty()))
}
