//! The one kind of vertex, and how a draw item's become it.

use bytemuck::{Pod, Zeroable, must_cast};

use crate::{Color, DrawItem};

/// A corner of a triangle, in 32 bytes. The three of a triangle differ only in `position` and `uv`.
///
/// With a premultiplied `texel`, the colour to blend is `texel × light + (texel.a − texel) × dark`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In world space, with y up.
    pub position: [f32; 2],
    /// From (0, 0) at the texture's top left to (1, 1).
    pub uv: [f32; 2],
    /// The tint as premultiplied RGBA.
    pub light: [u8; 4],
    /// What the image's black becomes, multiplied by the tint's alpha. The fourth byte is 0.
    pub dark: [u8; 4],
    /// The part of the texture that is this image's: the least u and v, and then the greatest, in 65,535ths.
    ///
    /// A greatest value of 0 sets no bounds on that axis. A renderer that ignores the window shows the neighbours on an
    /// atlas page, where that has no padding or a mesh reaches out of its image.
    pub window: [u16; 4],
}

impl Vertex {
    /// One of a single colour, at the origin.
    pub(super) fn plain(uv: [f32; 2], color: Color) -> Self {
        let uv = if is_finite(&[uv]) { uv } else { [0.0; 2] };
        Self { uv, light: premultiplied(color), ..Self::zeroed() }
    }
}

/// A colour as a [`Vertex`] has it: clamped, multiplied by its alpha, and rounded to bytes. NaN becomes 0.
#[inline(always)]
pub fn premultiplied(Color { r, g, b, a }: Color) -> [u8; 4] {
    // Comparisons in this order become single instructions, and take NaN to 0.
    let unit = |value: f64| {
        let value = if value > 0.0 { value } else { 0.0 };
        if value < 1.0 { value } else { 1.0 }
    };
    let alpha = unit(a) * 255.0;
    [byte(unit(r) * alpha), byte(unit(g) * alpha), byte(unit(b) * alpha), byte(alpha)]
}

#[inline(always)]
fn byte(value: f64) -> u8 {
    rounded(value) as u8
}

/// The nearest whole number to a `value` from 0 to 2³². Adding 2⁵² leaves it in the low bits, with no checks of a cast.
#[inline(always)]
fn rounded(value: f64) -> u32 {
    (value + (1_u64 << 52) as f64).to_bits() as u32
}

#[inline(always)]
pub(super) fn is_finite(points: &[[f32; 2]]) -> bool {
    // Without an early exit, and in integers, this takes two vector instructions.
    let largest = points.as_flattened().iter().fold(0, |most, it| most.max(it.abs().to_bits()));
    largest < f32::INFINITY.to_bits()
}

/// The bytes that follow a vertex's position and uv, which all of an item's have in common.
#[derive(Clone, Copy)]
struct Look(u128);

impl Look {
    #[inline(always)]
    fn of(item: &DrawItem<'_>) -> Self {
        let color = item.color();
        let [r, g, b, _] =
            item.dark().map_or([0; 4], |dark| premultiplied(Color { a: color.a, ..dark }));
        Self::new(premultiplied(color), [r, g, b, 0], item.face().window)
    }

    #[inline(always)]
    fn new(light: [u8; 4], dark: [u8; 4], window: [u16; 4]) -> Self {
        Self(must_cast([must_cast([light, dark]), must_cast::<_, u64>(window)]))
    }

    /// Put together from whole words, a vertex is stored in one or two instructions and not field by field.
    #[inline(always)]
    fn vertex(self, position: [f32; 2], uv: [f32; 2]) -> Vertex {
        let [colors, window]: [u64; 2] = must_cast(self.0);
        must_cast([must_cast(position), must_cast(uv), colors, window])
    }
}

/// Appends the vertices of an image or of particles.
#[inline(always)]
pub(super) fn extend(vertices: &mut Vec<Vertex>, item: &DrawItem<'_>) {
    let (positions, face) = (item.vertices(), item.face());
    if let Some(colors) = item.vertex_colors() {
        // The four corners of a particle have one colour.
        let quads = positions.as_chunks::<4>().0.iter().zip(item.uvs().as_chunks().0);
        for ((positions, uvs), colors) in quads.zip(colors.as_chunks::<4>().0) {
            let [r, g, b, a] = colors[0];
            let light = premultiplied(Color { r: r.into(), g: g.into(), b: b.into(), a: a.into() });
            extend_by_quad(vertices, positions, uvs, Look::new(light, [0; 4], face.window));
        }
        return;
    }
    let look = Look::of(item);
    if let (Ok(positions), Ok(uvs)) = (positions.try_into(), face.uvs[..].try_into()) {
        return extend_by_quad(vertices, positions, uvs, look);
    }
    vertices.extend(positions.iter().zip(&face.uvs).map(|(&at, &uv)| look.vertex(at, uv)));
}

#[inline(always)]
fn extend_by_quad(vertices: &mut Vec<Vertex>, at: &[[f32; 2]; 4], uvs: &[[f32; 2]; 4], look: Look) {
    vertices.extend((0..4).map(|corner| look.vertex(at[corner], uvs[corner])));
}

/// Appends a vertex at each position that is otherwise like `model`.
#[inline(always)]
pub(super) fn extend_like(vertices: &mut Vec<Vertex>, positions: &[[f32; 2]], model: Vertex) {
    let look = Look::new(model.light, model.dark, model.window);
    vertices.extend(positions.iter().map(|&at| look.vertex(at, model.uv)));
}

/// Appends `own`, which count from the vertex `first`.
#[inline(always)]
pub(super) fn extend_indices(indices: &mut Vec<u32>, own: &[u16], first: usize) {
    let placed = |&index: &u16| first as u32 + u32::from(index);
    // With its length known, a quad needs no loop.
    match <&[u16; 6]>::try_from(own) {
        Ok(quad) => indices.extend(quad.iter().map(placed)),
        Err(_) => indices.extend(own.iter().map(placed)),
    }
}

/// Drops the triangles from `start` on that have a corner nowhere, and zeroes what is not finite from the vertex `first` on.
#[cold]
pub(super) fn mend(vertices: &mut [Vertex], first: usize, indices: &mut Vec<u32>, start: usize) {
    let mut end = start;
    for at in (start..indices.len()).step_by(3) {
        if indices[at..at + 3].iter().all(|&index| is_finite(&[vertices[index as usize].position]))
        {
            indices.copy_within(at..at + 3, end);
            end += 3;
        }
    }
    indices.truncate(end);
    for Vertex { position, uv, .. } in &mut vertices[first..] {
        position
            .iter_mut()
            .chain(uv)
            .filter(|value| !value.is_finite())
            .for_each(|value| *value = 0.0);
    }
}
