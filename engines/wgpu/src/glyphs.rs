//! Cuts the outlines of glyphs into triangles.

use lyon_tessellation::geometry_builder::Positions;
use lyon_tessellation::math::{Point, point};
use lyon_tessellation::{
    BuffersBuilder, FillOptions, FillTessellator, Orientation, VertexBuffers, path,
};
use openbone_text::tiny_skia_path::{self, Path, PathSegment};

/// Triangles that do not overlap.
pub(crate) type Mesh = VertexBuffers<Point, u32>;

/// Fills the paths, each moved to its place, as one by the non-zero rule. Curves are met within `tolerance`.
///
/// What cannot be filled leaves a gap, as a damaged glyph does in a browser.
pub(crate) fn fill<'a>(
    paths: impl IntoIterator<Item = (&'a Path, [f64; 2])>,
    tolerance: f32,
) -> Mesh {
    let mut builder = path::Path::builder().with_svg();
    for (path, [x, y]) in paths {
        let at = |it: tiny_skia_path::Point| point(it.x + x as f32, it.y + y as f32);
        let bounds = path.bounds();
        // The tessellator multiplies coordinates.
        let extremes =
            [bounds.left(), bounds.right(), bounds.top(), bounds.bottom(), x as f32, y as f32];
        if !extremes.iter().all(|it| it.abs() < 1e9) {
            continue;
        }
        for segment in path.segments() {
            match segment {
                PathSegment::MoveTo(to) => _ = builder.move_to(at(to)),
                PathSegment::LineTo(to) => _ = builder.line_to(at(to)),
                PathSegment::QuadTo(a, to) => _ = builder.quadratic_bezier_to(at(a), at(to)),
                PathSegment::CubicTo(a, b, to) => _ = builder.cubic_bezier_to(at(a), at(b), at(to)),
                PathSegment::Close => builder.close(),
            }
        }
    }
    // A sweep along the lines has few edges open at a time.
    let options = FillOptions::non_zero()
        .with_tolerance(tolerance)
        .with_sweep_orientation(Orientation::Horizontal);
    let mut mesh = Mesh::new();
    let mut output = BuffersBuilder::new(&mut mesh, Positions);
    if FillTessellator::new().tessellate_path(&builder.build(), &options, &mut output).is_err() {
        mesh.clear();
    }
    mesh.vertices.shrink_to_fit();
    mesh.indices.shrink_to_fit();
    mesh
}
