//! The one kind of vertex, and how a draw item's become it.

use bytemuck::{Pod, Zeroable};

use crate::{Color, DrawItem, Wrap};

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
    // Without an early exit, this is vectorised.
    points.as_flattened().iter().fold(true, |all, value| all & value.is_finite())
}

/// Appends the vertices of an image or of particles, and tells whether they are finite.
#[inline(always)]
pub(super) fn extend(vertices: &mut Vec<Vertex>, item: &DrawItem<'_>) -> bool {
    let (color, first) = (item.color(), vertices.len());
    let light = premultiplied(color);
    let [r, g, b, _] =
        item.dark().map_or([0; 4], |dark| premultiplied(Color { a: color.a, ..dark }));
    let (dark, window) = ([r, g, b, 0], window(item));
    let (positions, uvs) = (item.vertices(), item.uvs());
    vertices.extend(positions.iter().zip(uvs).map(|(&position, &uv)| Vertex {
        position,
        uv,
        light,
        dark,
        window,
    }));
    if let Some(colors) = item.vertex_colors() {
        // The four corners of a particle have one colour.
        for (quad, colors) in
            vertices[first..].as_chunks_mut::<4>().0.iter_mut().zip(colors.as_chunks::<4>().0)
        {
            let [r, g, b, a] = colors[0].map(f64::from);
            let light = premultiplied(Color { r, g, b, a });
            quad.iter_mut().for_each(|vertex| vertex.light = light);
        }
    }
    is_finite(positions) & is_finite(uvs)
}

#[inline(always)]
fn window(item: &DrawItem<'_>) -> [u16; 4] {
    let Some((rect, texture)) = item.texture_rect().zip(item.texture()) else { return [0; 4] };
    let axis = |wrap, start: f64, length: f64, whole: f64| {
        let scale = f64::from(u16::MAX) / whole;
        let fraction = |texels: f64| (texels * scale + 0.5) as u16;
        let is_bounded = wrap == Wrap::Clamp && whole > 0.0;
        if is_bounded { [fraction(start), fraction(start + length).max(1)] } else { [0; 2] }
    };
    let [left, right] = axis(texture.wrap_x, rect.x, rect.width, texture.width);
    let [top, bottom] = axis(texture.wrap_y, rect.y, rect.height, texture.height);
    [left, top, right, bottom]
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
