//! Steering bones, constraints and emitters from outside.

use super::{Instance, Lookup};
use crate::error::finite;
use crate::{
    BoneId, BoneProperty, ConstraintId, ConstraintProperty, Error, NameKind, ScriptHost, SlotId,
    ids,
};

/// # Steering
impl<H: ScriptHost> Instance<H> {
    /// Holds one local value of a bone, whatever animations, scripts and bindings do, or lets go of it with `None`.
    /// Sliders and constraints come afterwards.
    ///
    /// ```
    /// # use openbone_runtime::{BoneProperty, Instance, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// lamp.play("sway", true)?;
    /// lamp.override_bone("arm", BoneProperty::Rotation, Some(0.0))?;
    /// lamp.advance(0.5)?;
    /// assert_eq!(lamp.bone("head")?.world.x, 80.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn override_bone(
        &mut self,
        bone: impl Lookup<BoneId>,
        property: BoneProperty,
        value: Option<f64>,
    ) -> Result<(), Error> {
        let key = (bone.look_up(self.rig())?.id, property);
        let value = value.map(|value| finite("a bone's value", value)).transpose()?;
        self.state.overrides.bones.set(key, value);
        Ok(())
    }

    /// Adds to one local value of a bone in every step, over what animates or [holds](Self::override_bone) it. An offset
    /// of 0 ends that. This is the way to aim or lean while an animation plays on.
    pub fn offset_bone(
        &mut self,
        bone: impl Lookup<BoneId>,
        property: BoneProperty,
        offset: f64,
    ) -> Result<(), Error> {
        let key = (bone.look_up(self.rig())?.id, property);
        let offset = finite("a bone's offset", offset)?;
        self.state.overrides.offsets.set(key, (offset != 0.0).then_some(offset));
        Ok(())
    }

    /// Holds a bone's origin on a point in world space, or lets go of it with `None`. This is the way to place an IK
    /// target: each step puts it there, wherever animations, constraints and the transform have taken its parent.
    ///
    /// ```
    /// # use openbone_runtime::{Affine, Instance, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// lamp.set_transform(Affine::from_scale(-2.0, 2.0))?;
    /// lamp.pin_bone("head", Some([30.0, 40.0]))?;
    /// lamp.advance(0.0)?;
    /// let [x, y] = lamp.bone("head")?.world.origin();
    /// assert!((x - 30.0).hypot(y - 40.0) < 1e-9);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pin_bone(
        &mut self,
        bone: impl Lookup<BoneId>,
        point: Option<[f64; 2]>,
    ) -> Result<(), Error> {
        let bone = bone.look_up(self.rig())?.id;
        for value in point.into_iter().flatten() {
            finite("a bone's point", value)?;
        }
        self.state.overrides.pins.set(bone, point);
        Ok(())
    }

    /// Holds one value of a constraint, whatever the document keys or binds, or lets go of it with `None`.
    ///
    /// # Errors
    ///
    /// Besides the usual ones, the property is not [of the constraint's kind](crate::ConstraintKind::properties).
    pub fn override_constraint(
        &mut self,
        constraint: impl Lookup<ConstraintId>,
        property: ConstraintProperty,
        value: Option<f64>,
    ) -> Result<(), Error> {
        let key = (self.constraint_with(constraint, property)?, property);
        let value = value.map(|value| finite("a constraint's value", value)).transpose()?;
        self.state.overrides.settings.set(key, value);
        Ok(())
    }

    /// One value of a constraint, as the last step used it.
    pub fn constraint_value(
        &self,
        constraint: impl Lookup<ConstraintId>,
        property: ConstraintProperty,
    ) -> Result<f64, Error> {
        Ok(self.state.pose.settings[self.constraint_with(constraint, property)?][property])
    }

    fn constraint_with(
        &self,
        constraint: impl Lookup<ConstraintId>,
        property: ConstraintProperty,
    ) -> Result<ids::ConstraintId, Error> {
        let constraint = constraint.look_up(self.rig())?;
        let known = self.rig().constraints()[constraint].kind.properties();
        if known.contains(&property) {
            return Ok(constraint.id);
        }
        let known = known.iter().map(|property| property.as_str());
        Err(Error::not_found(NameKind::ConstraintProperty, property.as_str(), known))
    }

    /// Holds a slot's emitter on or off, or gives it back to the document with `None`. Particles that live go on, and an
    /// emitter that comes on starts its cycle afresh.
    pub fn set_emitting(
        &mut self,
        slot: impl Lookup<SlotId>,
        emitting: Option<bool>,
    ) -> Result<(), Error> {
        let slots = self.rig().slots();
        let slot = &slots[slot.look_up(self.rig())?];
        let known = slots.iter().filter(|it| it.emitter.is_some()).map(|it| &*it.name);
        let emitter =
            slot.emitter.ok_or_else(|| Error::not_found(NameKind::Emitter, &slot.name, known))?;
        self.state.overrides.emitters.set(emitter, emitting);
        Ok(())
    }

    /// Lets go of all that the host or a script holds on bones, slots, constraints and emitters. Skins and texts stay.
    pub fn clear_overrides(&mut self) {
        self.state.overrides.clear();
        if let Some(machine) = &mut self.state.machine {
            machine.clear_overrides();
        }
        if self.state.pose.outfit.is_switched {
            self.dress(self.state.pose.outfit.skins.clone());
        }
    }

    /// Has a slot's emitter give off `count` more particles at its next step, as far as it has room.
    pub fn emit_particles(
        &mut self,
        slot: impl Lookup<SlotId>,
        count: impl Into<f64>,
    ) -> Result<(), Error> {
        if let Some(emitter) = self.rig().slots()[slot.look_up(self.rig())?].emitter {
            self.state.particles.request(emitter, count.into());
        }
        Ok(())
    }

    /// Removes every particle, and starts the emitters afresh.
    pub fn reset_particles(&mut self) {
        self.state.particles.clear();
        self.state.is_drawn = false;
    }

    /// Has physics start at rest on the next pose, with no swing left.
    pub fn reset_physics(&mut self) {
        self.state.constraints.reset_physics();
    }
}
