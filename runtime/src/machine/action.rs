//! What listeners and states do.

use std::sync::Arc;

use super::Run;
use super::scripts::Engine;
use crate::Event;
use crate::audio::voices::Owner;
use crate::ids::EventId;
use crate::rig::machine::Action;

impl Run<'_> {
    /// The looping sounds that this starts end with `owner`.
    pub(super) fn perform(
        &mut self,
        engine: &mut dyn Engine,
        actions: &[Action],
        owner: Option<Owner>,
    ) {
        for action in actions {
            probed!(super::marks::action(action));
            match *action {
                Action::SetInput(input, ref value) => self.set_input(input, value),
                Action::ToggleInput(input, source) => {
                    let is_on = source.is_some_and(|source| self.inputs.values[source].is_truthy());
                    rule!("listener.actions", if source.is_none());
                    self.set_input(input, &(!is_on).into());
                }
                Action::Fire(input) => self.fire(input),
                Action::ReportEvent(id) => {
                    let event = self.rig.events[id].event(self.machine.time, Arc::default());
                    self.emit(event, Some(id));
                }
                Action::RunScript(script, ref function) => {
                    if let Some(handle) = self.shared_script(engine, script) {
                        self.call_script(engine, handle, function);
                    }
                }
                Action::PlaySound(ref cue) => {
                    self.machine.voices.play(self.rig, cue, owner, self.outbox)
                }
                Action::StopSound(sound, fade) => {
                    self.machine.voices.stop_sound(self.rig, sound, fade, self.outbox)
                }
                Action::SetEmitter(emitter, emitting) => {
                    self.machine.emitters.set(emitter, Some(emitting));
                    if emitting {
                        self.particles.rewind(emitter);
                    }
                }
                Action::EmitParticles(emitter, count) => self.particles.request(emitter, count),
                Action::SetMute(bus, mute) => _ = self.set_muted(bus, mute),
            }
        }
    }

    /// Fires an event that comes from no key, with the sound of its `kind`.
    pub(super) fn emit(&mut self, event: Event, kind: Option<EventId>) {
        self.play_event_sound(kind);
        if self.outbox.admit() {
            self.machine.pending.push((event, None));
        }
    }

    pub(super) fn play_event_sound(&mut self, kind: Option<EventId>) {
        if let Some(cue) = kind.and_then(|kind| self.rig.events[kind].cue.as_ref()) {
            self.machine.voices.play(self.rig, cue, None, self.outbox);
        }
    }
}
