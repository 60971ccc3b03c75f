//! Triangles for closed outlines, to be filled by the non-zero rule.

pub(crate) type Point = [f32; 2];
pub(crate) type Triangle = [Point; 3];

/// A 2D canvas's default, which upstream's strokes get.
const MITER_LIMIT: f32 = 10.0;

/// Triangles whose windings add up to the outline's.
pub(crate) fn fan(outline: &[Point]) -> impl Iterator<Item = Triangle> {
    outline.windows(2).skip(1).map(|edge| [outline[0], edge[0], edge[1]])
}

/// Whether no two triangles of the [`fan`] overlap, so that they can be drawn as they are.
pub(crate) fn fan_is_flat(outline: &[Point]) -> bool {
    let [hub, first, ..] = *outline else { return true };
    // All turn the same way, and together by no more than half a turn.
    let turns =
        || fan(outline).flat_map(|triangle| [area(triangle), area([hub, first, triangle[2]])]);
    !outline[1..].contains(&hub)
        && (turns().all(|turn| turn >= 0.0) || turns().all(|turn| turn <= 0.0))
}

/// A line of `width` along the outline, with mitred corners. The triangles overlap, and all wind the same way.
pub(crate) fn stroke(outline: &[Point], width: f32) -> Vec<Triangle> {
    let ends = outline.iter().zip(outline.iter().cycle().skip(1));
    let edges: Vec<_> =
        ends.filter_map(|(&from, &to)| Some((from, to, normal(from, to)?))).collect();
    let half = width / 2.0;
    let mut triangles = Vec::with_capacity(edges.len() * 4);
    for (&(from, to, normal), &(.., next)) in edges.iter().zip(edges.iter().cycle().skip(1)) {
        let [a, b] = [half, -half].map(|side| moved(from, normal, side));
        let [c, d] = [half, -half].map(|side| moved(to, normal, side));
        triangles.extend([[a, b, c], [b, c, d]]);

        let outside = if area([[0.0; 2], normal, next]) > 0.0 { -half } else { half };
        let [a, b] = [normal, next].map(|normal| moved(to, normal, outside));
        triangles.push([to, a, b]);
        let one_plus_cosine = 1.0 + normal[0] * next[0] + normal[1] * next[1];
        if one_plus_cosine * MITER_LIMIT * MITER_LIMIT >= 2.0 {
            triangles.push([a, b, moved(to, moved(normal, next, 1.0), outside / one_plus_cosine)]);
        }
    }
    for triangle in triangles.iter_mut().filter(|triangle| area(**triangle) < 0.0) {
        triangle.swap(0, 1);
    }
    triangles
}

/// Two triangles that cover all of `triangles`, with a margin for rounding.
pub(crate) fn cover(triangles: &[Triangle]) -> [Triangle; 2] {
    let extent = |axis: usize| {
        let values = || triangles.as_flattened().iter().map(|point| point[axis]);
        let (min, max) = (values().fold(f32::MAX, f32::min), values().fold(f32::MIN, f32::max));
        let margin = (max - min) / 16.0 + 1.0;
        [min - margin, max + margin]
    };
    rectangle(extent(0), extent(1))
}

pub(crate) fn rectangle([left, right]: [f32; 2], [bottom, top]: [f32; 2]) -> [Triangle; 2] {
    [[[left, bottom], [right, bottom], [right, top]], [[left, bottom], [right, top], [left, top]]]
}

/// Twice the area, which is positive for a counter-clockwise triangle.
fn area([a, b, c]: Triangle) -> f32 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// The unit vector to the left of an edge that has a length.
fn normal(from: Point, to: Point) -> Option<Point> {
    let [x, y] = moved(to, from, -1.0);
    let length = (x * x + y * y).sqrt();
    length.is_normal().then(|| [-y / length, x / length])
}

fn moved(point: Point, direction: Point, distance: f32) -> Point {
    [point[0] + direction[0] * distance, point[1] + direction[1] * distance]
}

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: [Point; 4] = [[0.0, 0.0], [10.0, 0.0], [10.0, 10.0], [0.0, 10.0]];

    fn covers(triangles: &[Triangle], point: Point) -> bool {
        let inside = |&[a, b, c]: &Triangle| {
            area([a, b, c]) > 0.0
                && [[a, b], [b, c], [c, a]].iter().all(|&[from, to]| area([from, to, point]) >= 0.0)
        };
        triangles.iter().any(inside)
    }

    #[test]
    fn only_a_fan_without_overlaps_is_flat() {
        assert!(fan_is_flat(&SQUARE));
        assert!(!fan_is_flat(&[[0.0, 0.0], [5.0, 2.0], [10.0, 0.0], [5.0, 10.0]]));
        assert!(!fan_is_flat(&[SQUARE, SQUARE].concat()));
        let spiral = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0], [2.0, 1.0]];
        assert!(!fan_is_flat(&spiral));
    }

    #[test]
    fn a_stroke_has_mitred_corners_whichever_way_it_runs() {
        for outline in [SQUARE, SQUARE.map(|[x, y]| [y, x])] {
            let triangles = stroke(&outline, 2.0);
            for point in [[-0.9, -0.9], [10.9, 10.9], [5.0, 0.9], [5.0, -0.9]] {
                assert!(covers(&triangles, point), "{point:?}");
            }
            for point in [[5.0, 1.1], [5.0, -1.1], [-1.1, -1.1]] {
                assert!(!covers(&triangles, point), "{point:?}");
            }
        }
    }

    #[test]
    fn a_corner_past_the_miter_limit_is_cut() {
        let spike =
            |half_width| stroke(&[[0.0, half_width], [0.0, -half_width], [100.0, 0.0]], 2.0);
        assert!(covers(&spike(11.0), [105.0, 0.0]));
        assert!(!covers(&spike(9.0), [105.0, 0.0]));
    }
}
