//! What the constraints of one [wave](crate::rig::schedule) do together.

use arrayvec::ArrayVec;

use crate::Affine;
use crate::hooks::PROBED;
use crate::js::{self, LANES};
use crate::math::TO_RADIANS;

/// What each task of a wave carries from one stage of its work to the next.
pub(super) type Wave<T> = ArrayVec<T, LANES>;

/// [`Affine::rotate`] for the matrix and the degrees that `turn` gives for each task.
#[inline(always)]
pub(super) fn rotate_each<T>(wave: &mut Wave<T>, turn: impl Fn(&mut T) -> (&mut Affine, f64)) {
    if wave.len() <= 1 || PROBED {
        for (world, degrees) in wave.iter_mut().map(turn) {
            world.rotate(degrees);
        }
        return;
    }
    let [mut angles, mut sines, mut cosines] = [[0.0; LANES]; 3];
    for (angle, task) in angles.iter_mut().zip(wave.iter_mut()) {
        *angle = turn(task).1 * TO_RADIANS;
    }
    js::sin_cos_each(wave.len(), &angles, &mut sines, &mut cosines);
    for (lane, task) in (0..LANES).zip(wave).filter(|&(lane, _)| angles[lane] != 0.0) {
        turn(task).0.rotate_by((sines[lane], cosines[lane]));
    }
}
