//! Which textures a renderer needs, and the two that come from no file.

use crate::handle::RigKey;
use crate::{DrawItem, Rig, Texture, particle_dot_alpha};

/// A texture of a rig, told apart from those of every other rig. A host keeps its own textures by this key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TextureKey {
    rig: RigKey,
    index: u32,
}

impl TextureKey {
    #[inline(always)]
    pub(super) fn of(item: &DrawItem<'_>) -> Option<Self> {
        let texture = item.face().texture?;
        Some(Self { rig: item.slot().owner, index: texture.index() as u32 })
    }

    /// The position in its rig's [textures](Rig::textures).
    pub fn index(self) -> usize {
        self.index as usize
    }
}

/// The textures that a batch of this rig can name, in any skin and animation.
///
/// That leaves out images that the atlas has packed or that nothing shows, and the dot if no particle is round.
pub fn textures(rig: &Rig) -> impl Iterator<Item = (TextureKey, &Texture)> {
    let mut is_shown = vec![false; rig.textures().len()];
    for texture in rig.0.faces.iter().filter_map(|face| face.texture) {
        is_shown[texture.index()] = true;
    }
    let shown = rig.textures().iter().filter(move |texture| is_shown[texture.index]);
    shown.map(|texture| (TextureKey { rig: rig.0.key, index: texture.index as u32 }, texture))
}

/// An image as a scene's shader samples it.
#[derive(Clone, PartialEq, Eq)]
pub struct Pixels {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Four bytes a pixel with premultiplied alpha, row by row from the top left.
    pub rgba: Vec<u8>,
}

impl Pixels {
    /// The soft white [dot](crate::TextureKind::ParticleDot) of round particles.
    pub fn particle_dot() -> Self {
        Self::square(64, |x, y| {
            let [x, y] = [x, y].map(|pixel| (f64::from(pixel) + 0.5) / 32.0 - 1.0);
            [(particle_dot_alpha((x * x + y * y).sqrt()) * 255.0 + 0.5) as u8; 4]
        })
    }

    /// What stands in for an image that cannot be had: a framed magenta chequerboard.
    ///
    /// It is translucent, so that a missing backdrop does not hide the other parts.
    pub fn placeholder() -> Self {
        Self::square(128, |x, y| {
            let alpha = if (x ^ y) & 16 == 0 { 90 } else { 40 };
            let is_inside = (2..126).contains(&x) && (2..126).contains(&y);
            if is_inside { [alpha, 0, alpha, alpha] } else { [96, 0, 96, 255] }
        })
    }

    fn square(side: u32, pixel: fn(u32, u32) -> [u8; 4]) -> Self {
        let mut rgba = Vec::new();
        (0..side * side)
            .for_each(|index| rgba.extend_from_slice(&pixel(index % side, index / side)));
        Self { width: side, height: side, rgba }
    }
}

impl std::fmt::Debug for Pixels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pixels({} x {})", self.width, self.height)
    }
}
