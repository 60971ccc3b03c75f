//! Changing the skeleton from outside.

use std::sync::Arc;

use super::{Instance, Lookup};
use crate::error::finite;
use crate::ids::SkinId;
use crate::rig::RigData;
use crate::rig::outfit::Outfit;
use crate::text::Template;
use crate::{BoneId, BoneProperty, Error, Placement, ScriptHost, SlotId};

/// # The skeleton
impl<H: ScriptHost> Instance<H> {
    /// Sets a skin, or none. Either way, the default skin fills in what is missing.
    pub fn set_skin(&mut self, skin: Option<&str>) -> Result<(), Error> {
        let skin = skin.map(|name| self.find_skin(name)).transpose()?;
        if skin != self.state.pose.outfit.skin {
            self.dress(skin);
            self.state.mark_host_call();
        }
        Ok(())
    }

    fn dress(&mut self, skin: Option<SkinId>) {
        let RigData { wardrobe, entries, bones, constraints, .. } = &*self.state.rig.0;
        self.state.pose.outfit = Arc::new(Outfit::new(skin, wardrobe, entries, bones, constraints));
        self.state.is_drawn = false;
    }

    fn find_skin(&self, name: &str) -> Result<SkinId, Error> {
        rule!("frame.names", if self.rig().0.wardrobe.skins.len() > 1);
        rule!("frame.names", if self.rig().skins().all(|skin| skin != name));
        let rig = self.rig();
        rig.0.skin_directory.find(name).ok_or_else(|| Error::not_found("skin", name, rig.skins()))
    }

    /// The name of the skin that is set.
    pub fn skin(&self) -> Option<&str> {
        self.state.pose.outfit.skin.map(|skin| &*self.rig().0.wardrobe.skins[skin].name)
    }

    /// Moves, scales or mirrors the whole skeleton. Physics and particles feel the movement.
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

    /// Where the skeleton stands.
    pub fn placement(&self) -> Placement {
        self.state.pose.placement
    }

    /// Holds one local value of a bone, whatever animations, scripts and bindings do, or lets go of it with `None`.
    /// Sliders and constraints come afterwards, so this is also the way to move an IK target.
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
        match value {
            Some(value) => self.state.bone_overrides.insert(key, finite("a bone's value", value)?),
            None => self.state.bone_overrides.remove(&key),
        };
        Ok(())
    }

    /// Lets go of every value that the host or a script holds on a bone or a slot.
    pub fn clear_overrides(&mut self) {
        self.state.bone_overrides.clear();
        if let Some(machine) = &mut self.state.machine {
            machine.clear_overrides();
        }
        if self.state.pose.outfit.is_switched {
            self.dress(self.state.pose.outfit.skin);
        }
    }

    /// Has a slot's text attachments show another template, or their own again with `None`.
    ///
    /// `{name}` and `{name:0.00}` stand for an input. Write `{{` and `}}` for braces.
    pub fn set_text(
        &mut self,
        slot: impl Lookup<SlotId>,
        template: Option<&str>,
    ) -> Result<(), Error> {
        let slot = self.rig().slots()[slot.look_up(self.rig())?].canonical;
        rule!("text.override", if template.is_none());
        self.state.mark_host_call();
        match template {
            Some(template) => self.state.templates.insert(slot, Template::parse(template)),
            None => self.state.templates.remove(&slot),
        };
        self.state.is_drawn = false;
        Ok(())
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

    /// Has physics start at rest on the next pose, as after a teleport.
    pub fn reset_physics(&mut self) {
        self.state.constraints.reset_physics();
    }
}
