//! Polygons as closed lists of points.

use super::{between, widen};

/// Cuts a polygon into the triangles that earcut 3.2.4 gives.
///
/// # Panics
///
/// If there are more points than a 16-bit index reaches.
pub fn triangulate(points: &[[f64; 2]]) -> Vec<u16> {
    assert!(points.len() <= usize::from(u16::MAX), "too many points for 16-bit indices");
    let mut indices = Vec::new();
    earcut::Earcut::new().earcut(points.iter().copied(), &[], &mut indices);
    indices
}

/// Each edge as (previous point, point), starting with the one that closes the polygon.
pub(crate) fn edges(polygon: &[[f32; 2]]) -> impl Iterator<Item = ([f64; 2], [f64; 2])> {
    shared!("a polygon's edges", "bounds.point" "bounds.segment" "bounds.overlap");
    polygon
        .last()
        .into_iter()
        .chain(polygon)
        .zip(polygon)
        .map(|(&from, &to)| (widen(from), widen(to)))
}

/// Whether a point is inside, by the even-odd rule.
pub(crate) fn contains(polygon: &[[f32; 2]], [x, y]: [f64; 2]) -> bool {
    rule!("bounds.point");
    rule!("bounds.point", if polygon.iter().any(|&corner| widen(corner)[0] == x || widen(corner)[1] == y));
    let is_crossed = |(from, to): &([f64; 2], [f64; 2])| {
        (to[1] > y) != (from[1] > y)
            && x < (from[0] - to[0]) * (y - to[1]) / (from[1] - to[1]) + to[0]
    };
    edges(polygon).filter(is_crossed).count() % 2 == 1
}

/// Whether the segment from `start` to `end` meets an edge that it is not parallel to.
pub(crate) fn crosses(polygon: &[[f32; 2]], start: [f64; 2], end: [f64; 2]) -> bool {
    let cross = |u: [f64; 2], v: [f64; 2]| u[0] * v[1] - u[1] * v[0];
    let segment = between(start, end);
    edges(polygon).any(|(from, to)| {
        let (edge, gap) = (between(from, to), between(start, from));
        let area = cross(segment, edge);
        rule!("bounds.segment");
        rule!("bounds.segment", if area == 0.0);
        area != 0.0
            && [edge, segment]
                .iter()
                .all(|&along| (0.0..=1.0).contains(&(cross(gap, along) / area)))
    })
}
