//! The state of an instance, and the order in which a step works on it.

mod movement;
mod overrides;
mod saving;

use std::sync::Arc;

use self::overrides::Overrides;
use crate::animation::slider;
use crate::animation::tracks::Tracks;
use crate::animation::travel::Travel;
use crate::draw::builder::{Buffers, Scene};
use crate::hooks::{Marks, PROBED};
use crate::ids::SlotId;
use crate::machine::inputs::InputValues;
use crate::machine::scripts::Engine;
use crate::machine::{Machine, Run};
use crate::outbox::Outbox;
use crate::particles::Particles;
use crate::pose::Pose;
use crate::pose::marks::Written;
use crate::table::Table;
use crate::text::Template;
use crate::{Affine, DrawList, Error, Rig, cache, constraint};

/// All of an instance but its scripts.
pub(crate) struct State {
    pub rig: Rig,
    pub pose: Pose,
    pub constraints: constraint::Memory,
    pub particles: Particles,
    pub tracks: Tracks,
    pub machine: Option<Machine>,
    /// Those of the running machine, or else of the last one.
    pub inputs: Option<InputValues>,
    pub outbox: Outbox,
    pub overrides: Overrides,
    pub travel: Travel,
    /// The transform of the last step, from which physics feels the way to the next.
    pub felt_transform: Option<Affine>,
    pub templates: Table<SlotId, Arc<Template>>,
    pub draw_buffers: Buffers,
    /// Whether `draw_buffers` show the state as it is.
    pub is_drawn: bool,
    /// What counts if the pose is read before the next step.
    pub unposed: Marks,
    /// The memory of a machine that [`copy_from`](Self::copy_from) had no use for.
    spare: saving::Spare,
}

impl State {
    /// The setup pose, solved, with physics at rest on it.
    pub fn new(rig: &Rig) -> Self {
        let mut state = Self {
            rig: rig.clone(),
            pose: Pose::new(&rig.0),
            constraints: constraint::Memory::new(&rig.0),
            particles: Particles::new(&rig.0),
            tracks: Tracks::default(),
            machine: None,
            inputs: None,
            outbox: Outbox::new(&rig.0),
            overrides: Overrides::default(),
            travel: Travel::default(),
            felt_transform: None,
            templates: Table::default(),
            draw_buffers: Buffers::default(),
            is_drawn: false,
            unposed: Marks::of(|| rule!("frame.load")),
            spare: saving::Spare::default(),
        };
        state.solve(0.0);
        state
    }

    pub fn advance(&mut self, engine: &mut dyn Engine, dt: f64) -> Result<(), Error> {
        rule!("frame.negative-step", if dt == 0.0 && self.pose.clock > 0.0);
        rule!("frame.negative-step", degenerate if dt < 0.0);
        rule!("number.non-finite", degenerate if !dt.is_finite());
        rule!("number.double", degenerate if dt.abs() > 3600.0);
        if !dt.is_finite() {
            return Err(Error::StepNotFinite(dt));
        }
        self.is_drawn = false;
        self.unposed = Marks::default();
        let written = PROBED.then(|| Written::of(&self.pose, &self.rig.0));
        self.outbox.begin_step(&self.rig.0);
        let is_cold = cache::is_cold(self);
        if is_cold {
            self.tracks.prefetch();
            self.pose.prefetch_keyed();
        }
        self.animate(engine, dt, is_cold);
        if is_cold {
            self.draw_buffers.prefetch();
        }
        self.travel.hold(&mut self.pose, &self.rig.0);
        self.feel_transform();
        self.solve(dt);
        self.travel.end_step(&self.pose, &self.rig.0);
        if let Some(mut run) = self.running() {
            run.end_step(engine)?;
        }
        probed!(written.iter().for_each(|written| written.mark_reset(&self.pose, &self.rig.0)));
        self.outbox.end_step(&self.rig.0).map_err(Error::Limit)
    }

    /// Moves the state machine and the tracks on, and has them write the pose afresh.
    fn animate(&mut self, engine: &mut dyn Engine, dt: f64, is_cold: bool) {
        let Self {
            rig: Rig(rig),
            machine,
            inputs,
            pose,
            constraints,
            particles,
            tracks,
            travel,
            outbox,
            ..
        } = self;
        if machine.is_none() {
            rule!("frame.order");
            pose.reset(rig);
        }
        if is_cold {
            cache::prefetch(&pose.bones.world);
            constraints.prefetch();
        }
        if let Some(mut run) = Run::new(rig, machine, inputs, pose, particles, outbox) {
            run.begin_step(engine, dt, travel);
            if !tracks.is_smooth() {
                return;
            }
        }
        tracks.advance(rig, dt, travel, outbox);
        tracks.apply(pose, rig);
    }

    /// Writes and solves the pose as a step does, and moves nothing on.
    pub fn repose(&mut self) {
        self.is_drawn = false;
        match self.running() {
            Some(mut run) => run.write_pose(),
            None => self.pose.reset(&self.rig.0),
        }
        if self.machine.is_none() || self.tracks.is_smooth() {
            self.tracks.apply(&mut self.pose, &self.rig.0);
        }
        self.travel.hold(&mut self.pose, &self.rig.0);
        self.solve(0.0);
    }

    fn feel_transform(&mut self) {
        if self.felt_transform != self.pose.transform {
            let from = std::mem::replace(&mut self.felt_transform, self.pose.transform);
            let [from, to] = [from, self.pose.transform].map(|it| it.unwrap_or(Affine::IDENTITY));
            // Until time has passed, the skeleton is only being put where it starts.
            if let Some(movement) = movement::felt(&from, &to).filter(|_| self.pose.clock > 0.0) {
                self.constraints.move_masses(&movement);
            }
        }
    }

    /// Applies the overrides and the sliders, works out the world matrices under the constraints, and moves the particles.
    fn solve(&mut self, dt: f64) {
        let Self { rig: Rig(rig), pose, constraints, particles, overrides, .. } = self;
        // Animations can run backwards. Simulations stand still then.
        let dt = if dt > 0.0 { dt } else { 0.0 };
        pose.clock += dt;
        overrides.before_sliders(pose, rig);
        slider::apply_all(pose, rig);
        overrides.after_sliders(pose);
        if rig.constraints.in_order.is_empty() && overrides.pins.is_empty() {
            pose.bones.solve(&rig.bones, &pose.outfit, pose.placement.matrix());
        } else {
            constraint::solve(pose, constraints, &overrides.pins, rig, dt);
        }
        rule!("number.non-finite", degenerate if !pose.bones.world.iter().all(Affine::is_finite));
        if dt > 0.0 {
            particles.advance(rig, pose, dt);
        }
    }

    /// Builds the draw list, unless it is up to date.
    pub fn draw_list(&mut self) -> DrawList<'_> {
        let (rig, pose) = (&*self.rig.0, &self.pose);
        if !std::mem::replace(&mut self.is_drawn, true) {
            let inputs = self.inputs.as_ref();
            self.draw_buffers.build(Scene {
                rig,
                pose,
                particles: &self.particles,
                templates: &self.templates,
                inputs: inputs.map(|it| (&rig.machines[it.machine].inputs, &*it.values)),
            });
            self.outbox.dropped.texts += std::mem::take(&mut self.draw_buffers.cut_texts);
        }
        DrawList::new(rig, pose, &self.draw_buffers)
    }

    fn running(&mut self) -> Option<Run<'_>> {
        let Self { rig: Rig(rig), machine, inputs, pose, particles, outbox, .. } = self;
        Run::new(rig, machine, inputs, pose, particles, outbox)
    }

    /// The running state machine, for the host to change.
    pub fn run(&mut self) -> Result<Run<'_>, Error> {
        self.is_drawn = false;
        rule!("frame.names", if self.machine.is_none());
        self.running().ok_or(Error::NoStateMachine)
    }

    pub fn mark_host_call(&mut self) {
        self.unposed = Marks::of(|| rule!("frame.host-calls"));
    }

    pub fn has_changed_mutes(&self) -> bool {
        self.rig
            .0
            .audio
            .mutables
            .iter()
            .zip(&self.outbox.mutes)
            .any(|(bus, &is_muted)| bus.starts_muted != is_muted)
    }

    pub fn leave_machine(&mut self, engine: &mut dyn Engine) {
        if let Some(mut machine) = self.machine.take() {
            rule!("audio.mute.switch", if self.has_changed_mutes());
            machine.stop_sounds(&mut self.outbox);
            engine.unload_all();
        }
    }
}
