//! Cuts triangles to a mask, one convex piece of the mask at a time (Sutherland–Hodgman).

use std::ops::Range;

use super::Vertex;
use super::outline::{Tessellator, cross};
use crate::math::{between, lerp, narrow, widen};

/// The most corners of a convex mask that stays one piece.
const MAX_PIECE: usize = 64;
/// Each side of a piece adds at most one corner to a triangle. The rest is room for rounding.
const MAX_CORNERS: usize = MAX_PIECE + 8;
/// The work of one draw list. Each piece counts once for each triangle, and each of its sides if the two are near.
const MAX_WORK: usize = 1 << 26;
const VERTEX_COST: usize = 16;

/// A draw list has too many triangles under masks of too many corners for [`Masks::Clip`](super::Masks::Clip).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "cutting triangles to their masks takes more than the limit of {MAX_WORK} steps; use a stencil"
)]
#[non_exhaustive]
pub struct TooIntricate;

/// The convex pieces of a scene's masks, each counter-clockwise.
#[derive(Clone, Debug, Default)]
pub(super) struct Pieces {
    corners: Vec<[f32; 2]>,
    list: Vec<Piece>,
}

#[derive(Clone, Debug)]
struct Piece {
    corners: Range<usize>,
    bounds: Bounds,
}

/// The least x and y, and the greatest.
type Bounds = [[f32; 2]; 2];

/// The pieces of one mask.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outline<'a> {
    corners: &'a [[f32; 2]],
    list: &'a [Piece],
}

impl Pieces {
    pub fn clear(&mut self) {
        self.corners.clear();
        self.list.clear();
    }

    /// Adds the mask that has just been filled.
    pub fn add(&mut self, mask: &Tessellator) -> Range<usize> {
        let first = self.list.len();
        if mask.is_convex && mask.ring.len() <= MAX_PIECE {
            self.add_piece(&mut mask.ring.iter().map(|&corner| narrow(corner)));
        } else {
            for triangle in mask.indices.chunks(3) {
                self.add_piece(&mut triangle.iter().map(|&index| mask.points[index as usize]));
            }
        }
        first..self.list.len()
    }

    fn add_piece(&mut self, corners: &mut dyn Iterator<Item = [f32; 2]>) {
        let start = self.corners.len();
        self.corners.extend(corners);
        let corners = &mut self.corners[start..];
        let spoke = |corner| between(widen(corners[0]), widen(corner));
        let area: f64 = corners.windows(2).map(|side| cross(spoke(side[0]), spoke(side[1]))).sum();
        if area < 0.0 {
            corners.reverse();
        }
        if area != 0.0 {
            self.list.push(Piece { bounds: bounds(corners), corners: start..self.corners.len() });
        }
    }

    pub fn get(&self, pieces: Range<usize>) -> Outline<'_> {
        Outline { corners: &self.corners, list: &self.list[pieces] }
    }
}

impl<'a> Outline<'a> {
    pub fn polygons(self) -> impl Iterator<Item = &'a [[f32; 2]]> {
        self.list.iter().map(move |piece| &self.corners[piece.corners.clone()])
    }

    /// Gives `keep` each convex part of `triangle` that is inside, or `None` if all of it is. Returns the work that
    /// the pieces near it took.
    pub fn cut(
        self,
        triangle: &[Vertex; 3],
        room: &mut Room,
        keep: &mut dyn FnMut(Option<&[Corner]>),
    ) -> usize {
        let [min, max] = bounds(&triangle.map(|vertex| vertex.position));
        let mut work = 0;
        for Piece { corners, bounds: [low, high] } in self.list {
            if min[0] >= high[0] || min[1] >= high[1] || max[0] <= low[0] || max[1] <= low[1] {
                continue;
            }
            work += corners.len();
            let (kept, is_whole) = room.cut(triangle, &self.corners[corners.clone()]);
            if is_whole {
                keep(None);
                break;
            }
            if kept.len() >= 3 {
                work += kept.len() * VERTEX_COST;
                keep(Some(kept));
            }
        }
        work
    }
}

/// A position and its uv. Doubles make both sides of a cut round to the same float32, which leaves no crack.
pub(super) type Corner = [[f64; 2]; 2];

pub(super) fn vertex([position, uv]: Corner, look: Vertex) -> Vertex {
    Vertex { position: narrow(position), uv: narrow(uv), ..look }
}

/// A polygon that is being cut, and what the next side leaves of it.
#[derive(Clone, Debug)]
pub(super) struct Room([[Corner; MAX_CORNERS]; 2]);

impl Default for Room {
    fn default() -> Self {
        Self([[Corner::default(); MAX_CORNERS]; 2])
    }
}

impl Room {
    /// What is inside `piece`, and whether that is the whole triangle.
    fn cut(&mut self, triangle: &[Vertex; 3], piece: &[[f32; 2]]) -> (&[Corner], bool) {
        let [mut polygon, mut next] = self.0.each_mut();
        for (corner, vertex) in polygon.iter_mut().zip(triangle) {
            *corner = [widen(vertex.position), widen(vertex.uv)];
        }
        let (mut count, mut is_whole, mut end) = (3, true, widen(piece[piece.len() - 1]));
        for &corner in piece {
            let start = std::mem::replace(&mut end, widen(corner));
            let depth = |corner: &Corner| cross(between(start, end), between(start, corner[0]));
            if polygon[..count].iter().all(|corner| depth(corner) >= 0.0) {
                continue;
            }
            let (mut kept, mut from) = (0, polygon[count - 1]);
            let mut push = |corner| {
                next[kept.min(MAX_CORNERS - 1)] = corner;
                kept = MAX_CORNERS.min(kept + 1);
            };
            for &to in &polygon[..count] {
                let (a, b) = (depth(&from), depth(&to));
                if (a > 0.0 && b < 0.0) || (a < 0.0 && b > 0.0) {
                    // Measured from the nearer end, where a far one would swallow the digits.
                    let (near, far, t) = if a.abs() < b.abs() {
                        (from, to, a / (a - b))
                    } else {
                        (to, from, b / (b - a))
                    };
                    let along =
                        |i: usize| [lerp(near[i][0], far[i][0], t), lerp(near[i][1], far[i][1], t)];
                    push([along(0), along(1)]);
                }
                if b >= 0.0 {
                    push(to);
                }
                from = to;
            }
            std::mem::swap(&mut polygon, &mut next);
            (count, is_whole) = (kept, false);
            if count < 3 {
                break;
            }
        }
        (&polygon[..count], is_whole)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Clipper {
    uncut: Vec<u32>,
    room: Box<Room>,
    work: usize,
}

impl Clipper {
    pub fn begin_list(&mut self) {
        self.work = 0;
    }

    /// Replaces the triangles from `start` on with their parts inside `mask`.
    #[inline(never)]
    pub fn cut(
        &mut self,
        vertices: &mut Vec<Vertex>,
        indices: &mut Vec<u32>,
        start: usize,
        mask: Outline<'_>,
    ) -> Result<(), TooIntricate> {
        self.uncut.clear();
        self.uncut.extend_from_slice(&indices[start..]);
        indices.truncate(start);
        self.work =
            self.work.saturating_add((self.uncut.len() / 3).saturating_mul(mask.list.len()));
        for whole in self.uncut.as_chunks::<3>().0 {
            if self.work > MAX_WORK {
                return Err(TooIntricate);
            }
            let triangle = whole.map(|index| vertices[index as usize]);
            self.work += mask.cut(&triangle, &mut self.room, &mut |part| {
                let Some(part) = part else { return indices.extend_from_slice(whole) };
                let first = vertices.len() as u32;
                vertices.extend(part.iter().map(|&corner| vertex(corner, triangle[0])));
                for last in first + 2..vertices.len() as u32 {
                    indices.extend_from_slice(&[first, last - 1, last]);
                }
            });
        }
        Ok(())
    }
}

fn bounds(points: &[[f32; 2]]) -> Bounds {
    points.iter().fold([points[0]; 2], |[min, max], &[x, y]| {
        [[min[0].min(x), min[1].min(y)], [max[0].max(x), max[1].max(y)]]
    })
}
