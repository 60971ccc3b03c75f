//! What physics feels of a change of the host's transform.
//!
//! Springs are simulated in skeleton space. When the skeleton moves through the world, their masses are moved the other
//! way, which leaves them where they were. Only a shift and a turn count as movement. To keep the masses in place through
//! a flip would drag hair through the head, and through a scale near 0 would throw them out of sight.

use crate::math::{between, is_longer};
use crate::{Affine, js};

/// A longer way than this in one step, in the skeleton's units, is taken for a teleport.
const LONGEST_STEP: f64 = 10_000.0;

/// Takes a point of skeleton space that stands still while the skeleton goes `from` one transform `to` another.
pub(super) fn felt(from: &Affine, to: &Affine) -> Option<Affine> {
    let (before, now) = (Stance::of(from)?, Stance::of(to)?);
    let back = Affine { b: now.axes.c, c: now.axes.b, ..now.axes };
    let shift = back.apply_linear(between(to.origin(), from.origin()));
    let [x, y] = shift.map(|part| part / now.size.max(before.size));
    let is_flip = before.axes.is_mirrored() != now.axes.is_mirrored();
    let turn = if is_flip { Affine::IDENTITY } else { back * before.axes };
    Some(Affine { x, y, ..turn }).filter(|it| it.is_finite() && !is_longer([x, y], LONGEST_STEP))
}

/// What a transform is but for its origin and its shape.
struct Stance {
    /// The nearest rotation or reflection.
    axes: Affine,
    /// The most that it stretches any direction by.
    size: f64,
}

impl Stance {
    /// None for a transform that takes everything to one point.
    fn of(&Affine { a, b, c, d, .. }: &Affine) -> Option<Self> {
        // Every matrix is a scaled rotation plus a scaled reflection, and the larger of the two is the nearer.
        let (turning, mirroring) = (js::hypot(a + d, c - b), js::hypot(a - d, c + b));
        let (side, length) = if turning >= mirroring { (1.0, turning) } else { (-1.0, mirroring) };
        let (cos, sin) = ((a + side * d) / length, (c - side * b) / length);
        let axes = Affine { a: cos, c: sin, b: -side * sin, d: side * cos, x: 0.0, y: 0.0 };
        (length > 0.0).then_some(Self { axes, size: (turning + mirroring) / 2.0 })
    }
}
