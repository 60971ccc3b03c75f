//! Playing animations, and changing the skeleton from outside.

use std::sync::Arc;

use super::{Instance, Lookup};
use crate::error::finite;
use crate::ids::{AnimationId, SkinId};
use crate::rig::RigData;
use crate::rig::outfit::Outfit;
use crate::text::Template;
use crate::{
    BoneId, BoneProperty, Error, Placement, Playback, ScriptHost, SlotId, TrackMut, TrackStatus,
};

/// # Animations
impl<H: ScriptHost> Instance<H> {
    /// Plays an animation on track 0, with a short cross-fade from the one before. A running state machine is left.
    pub fn play(&mut self, animation: &str, looping: bool) -> Result<(), Error> {
        self.find_animation(animation)?;
        self.state.leave_machine(&mut self.scripts);
        rule!("track.set", if self.track(0).is_some());
        self.set_animation(0, animation, Playback::new(looping))
    }

    /// Plays an animation on a track, and drops what was queued there.
    ///
    /// A higher track goes over the lower ones in what it keys. Tracks rest while a state machine runs.
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Playback, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// lamp.set_animation(0, "sway", Playback::new(true))?;
    /// lamp.set_animation(1, "nod", Playback::new(false).speed(2.0).alpha(0.5))?;
    /// lamp.advance(0.5)?;
    /// assert!(lamp.track(1).unwrap().is_complete);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_animation(
        &mut self,
        track: usize,
        animation: &str,
        playback: Playback,
    ) -> Result<(), Error> {
        let animation = self.find_animation(animation)?;
        let state = &mut self.state;
        rule!("machine.switch", if state.machine.is_some());
        state.mark_host_call();
        state.tracks.set(&state.rig.0, track, animation, playback.checked()?, &mut state.outbox);
        Ok(())
    }

    /// Has an animation follow the one before it on a track, once that has played for `delay` seconds or, with a
    /// `delay` of 0, once it has played through. On an empty track it starts at once.
    pub fn queue_animation(
        &mut self,
        track: usize,
        animation: &str,
        delay: f64,
        playback: Playback,
    ) -> Result<(), Error> {
        let animation = self.find_animation(animation)?;
        self.state.tracks.queue(track, animation, finite("a delay", delay)?, playback.checked()?);
        Ok(())
    }

    /// Stops a track's animation and its looping sounds.
    pub fn clear_track(&mut self, track: usize) {
        self.state.tracks.clear(&self.state.rig.0, track, &mut self.state.outbox);
    }

    /// Stops every track, with its queue and all its sounds.
    pub fn clear_tracks(&mut self) {
        self.state.tracks.clear_all(&mut self.state.outbox);
    }

    /// What a track is playing, if anything.
    pub fn track(&self, track: usize) -> Option<TrackStatus<'_>> {
        self.state.tracks.status(&self.state.rig.0, track)
    }

    /// What a track is playing, if anything, to change its speed, its weight or its time without starting it again.
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// lamp.play("sway", true)?;
    /// if let Some(mut track) = lamp.track_mut(0) {
    ///     track.seek(1.0);
    ///     track.set_speed(2.0);
    /// }
    /// lamp.advance(0.25)?;
    /// assert_eq!(lamp.track(0).unwrap().time, 1.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn track_mut(&mut self, track: usize) -> Option<TrackMut<'_>> {
        self.state.tracks.current_mut(track)
    }

    fn find_animation(&self, name: &str) -> Result<AnimationId, Error> {
        rule!("frame.names", if self.rig().animations().any(|it| it.id == name && it.name != name));
        rule!("frame.names", if self.rig().animations().filter(|it| it.id == name || it.name == name).count() > 1);
        let known = self.rig().animations().map(|animation| animation.name);
        self.rig()
            .0
            .animation_directory
            .find(name)
            .ok_or_else(|| Error::not_found("animation", name, known))
    }
}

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
