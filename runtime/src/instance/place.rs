//! Putting a skeleton into the host's world.

use super::{Instance, Lookup};
use crate::error::finite;
use crate::{Affine, BoneId, Error, Placement, RootMotion, ScriptHost};

/// # Its place in the world
impl<H: ScriptHost> Instance<H> {
    /// Moves, turns, scales and mirrors the solved pose, from skeleton space into the host's world.
    ///
    /// It holds at once for all that the host reads or gives: the draw list, bones, points, bounding boxes, hit tests, the
    /// pointer and [pins](Self::pin_bone). The document goes on in skeleton space, so its scripts see no difference, and
    /// its gravity and wind turn with it.
    ///
    /// From the second step on, physics feels the skeleton shift and turn, though not a change of size or a flip. A
    /// particle in world space keeps the transform that it was born under.
    ///
    /// ```
    /// # use openbone_runtime::{Affine, Instance, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// let [x, y] = lamp.bone("head")?.world.origin();
    /// lamp.set_transform(Affine::from_translation(300.0, 0.0) * Affine::from_scale(-1.0, 1.0))?;
    /// assert_eq!(lamp.bone("head")?.world.origin(), [300.0 - x, y]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A number is not finite. A scale of 0 is no error: the pointer then hits no slot, and pins let go.
    pub fn set_transform(&mut self, transform: Affine) -> Result<(), Error> {
        for value in transform.to_array() {
            finite("a transform", value)?;
        }
        let transform = Some(transform).filter(|transform| *transform != Affine::IDENTITY);
        if transform != self.state.pose.transform {
            self.state.pose.transform = transform;
            self.state.is_drawn = false;
            if let Some(machine) = &mut self.state.machine {
                machine.displace_pointer();
            }
        }
        Ok(())
    }

    /// Like [`set_transform`](Self::set_transform), but no movement is felt. Physics swings on as it did, and emitters
    /// leave no trail along the way.
    pub fn teleport(&mut self, transform: Affine) -> Result<(), Error> {
        self.set_transform(transform)?;
        let state = &mut self.state;
        state.felt_transform = state.pose.transform;
        state.particles.last_transform = state.pose.transform;
        Ok(())
    }

    /// From skeleton space to the host's world. It starts as the identity.
    pub fn transform(&self) -> Affine {
        self.state.pose.transform.unwrap_or(Affine::IDENTITY)
    }

    /// Takes the keyed movement of one bone out of the pose, for the host to [take](Self::take_root_motion) and to move
    /// its character by. Along those axes, the bone stays where it is in the setup pose.
    ///
    /// Each lap of a loop goes on from where the last one ended. Fades, weights and blend states mix the animations'
    /// speeds, and a seek goes nowhere. A turn stays in the pose. One bone travels at a time, so this ends the last one's.
    pub fn set_root_motion(
        &mut self,
        bone: impl Lookup<BoneId>,
        motion: RootMotion,
    ) -> Result<(), Error> {
        self.state.travel.follow(bone.look_up(&self.state.rig)?.id, motion);
        Ok(())
    }

    /// The way in world space that [root motion](Self::set_root_motion) has gone since the last call.
    pub fn take_root_motion(&mut self) -> [f64; 2] {
        std::mem::take(&mut self.state.travel.total)
    }

    /// Sets the parent of the root bones, as the reference's placement does. A game wants
    /// [`set_transform`](Self::set_transform) instead: a scale here does not reach the bones that do not inherit it, and a
    /// negative one bends IK the wrong way.
    ///
    /// A placement with a number that is not finite is ignored. [`try_set_placement`](Self::try_set_placement) tells
    /// when that happens.
    pub fn set_placement(&mut self, placement: Placement) {
        _ = self.try_set_placement(placement);
    }

    /// Like [`set_placement`](Self::set_placement), with an error for a number that is not finite.
    pub fn try_set_placement(&mut self, placement: Placement) -> Result<(), Error> {
        for value in [placement.x, placement.y, placement.scale_x, placement.scale_y] {
            finite("a placement", value)?;
        }
        self.state.pose.placement = placement;
        self.state.mark_host_call();
        rule!("number.double", degenerate if placement.matrix().to_array().iter().any(|part| part.abs() > 1e10));
        Ok(())
    }

    /// What [`set_placement`](Self::set_placement) set.
    pub fn placement(&self) -> Placement {
        self.state.pose.placement
    }
}
