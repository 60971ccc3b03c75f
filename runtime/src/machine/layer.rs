//! One layer of a running machine: which state it is in, how it gets to the next, and what it plays.

use super::inputs::InputValues;
use super::scripts::{Engine, Handle};
use super::{Run, marks};
use crate::animation::apply::{self, FadeOut, Weight};
use crate::animation::playhead::Playhead;
use crate::animation::travel::{self, Stride, Travel};
use crate::ids::{AnimationId, StateId};
use crate::pose::Pose;
use crate::rig::RigData;
use crate::rig::layer::{Layer, Motion, State, Transition};
use crate::save::{saved, state};
use crate::{Report, js};

/// A layer takes at most this many transitions in one step.
const MAX_HOPS: usize = 4;
/// The seconds of the cross-fade to a state's `onComplete`.
const ON_COMPLETE_MIX: f64 = 0.1;

/// One stay in a state.
#[derive(Clone, Copy, Debug)]
struct Visit {
    state: StateId,
    playhead: Playhead,
}

saved!(Visit { state, playhead });

#[derive(Debug, Default)]
pub(super) struct LayerState {
    current: Option<Visit>,
    /// The state that is fading out.
    previous: Option<Visit>,
    mix_time: f64,
    mix_duration: f64,
    has_exited: bool,
    /// Those of the current state, loaded afresh for this visit.
    pub scripts: Vec<Handle>,
}

state! {
    LayerState, (rig) {
        saved: current, previous, mix_time, mix_duration, has_exited;
        derived: scripts = Vec::new();
    }
}

/// The animations that a state plays just now: the first, and the second over it by `t`.
#[derive(Clone, Copy, Default)]
struct Pair {
    animations: [Option<AnimationId>; 2],
    t: f64,
}

impl Pair {
    fn of(state: &State, inputs: &InputValues) -> Self {
        match &state.motion {
            Motion::Animation(animation) => Self { animations: [*animation, None], t: 0.0 },
            Motion::Blend(input, points) => {
                let value = input.map_or(0.0, |input| inputs.values[input].to_number());
                let last = points[points.len() - 1];
                let around =
                    points.windows(2).find(|pair| (pair[0].value..=pair[1].value).contains(&value));
                rule!("state.blend");
                rule!("state.blend", if value >= last.value);
                rule!("state.blend", if value < points[0].value);
                rule!("state.blend", if around.is_some_and(|pair| pair[0].value < value && value < pair[1].value));
                rule!("state.blend", if around.is_some_and(|pair| pair[0].value != 0.0 || pair[1].value != 1.0));
                rule!("number.non-finite", degenerate if !value.is_finite());
                match around {
                    _ if value >= last.value => Self { animations: [last.animation, None], t: 0.0 },
                    Some([low, high]) => Self {
                        animations: [low.animation, high.animation],
                        t: (value - low.value) / js::or(high.value - low.value, 1.0),
                    },
                    _ => Self { animations: [points[0].animation, None], t: 0.0 },
                }
            }
            Motion::Wait(_) | Motion::Exit => Self::default(),
        }
    }

    /// The one whose events fire and whose length counts.
    fn stronger(self) -> Option<AnimationId> {
        rule!("state.blend.leader", if self.t > 0.0 && self.t < 0.5);
        rule!("state.blend.leader", if self.t >= 0.5);
        self.animations[usize::from(self.t >= 0.5)]
    }
}

impl Visit {
    /// How many times the state's animation has played through.
    fn progress(&self, layer: &Layer, inputs: &InputValues, rig: &RigData) -> f64 {
        let state = &layer.states[self.state];
        let animation = match state.motion {
            Motion::Wait(animation) => animation,
            _ => Pair::of(state, inputs).stronger(),
        };
        let duration = animation.map_or(0.0, |animation| rig.animations[animation].duration);
        rule!("transition.exit-time", if duration <= 0.0);
        if duration > 0.0 { self.playhead.time / duration } else { 1.0 }
    }

    fn apply(
        &self,
        layer: &Layer,
        inputs: &InputValues,
        pose: &mut Pose,
        rig: &RigData,
        weight: Weight,
    ) {
        let state = &layer.states[self.state];
        let Pair { animations: [first, second], t } = Pair::of(state, inputs);
        rule!("state.blend", if t > 0.0 && second == first);
        rule!("state.blend.mix", if matches!(state.motion, Motion::Blend(..)) && weight.fade_out.is_some());
        let second = second.filter(|_| second != first && t > 0.0);
        for (animation, weight) in [(first, weight), (second, weight.scaled(t))] {
            if let Some(animation) = animation {
                let time = rig.animations[animation].local_time(self.playhead.time, state.looping);
                apply::blend(pose, rig, animation, time, weight);
            }
        }
    }
}

impl LayerState {
    pub fn fits(&self, layer: &Layer) -> bool {
        self.current.iter().chain(&self.previous).all(|it| it.state.index() < layer.states.len())
    }

    pub fn name<'a>(&self, layer: &'a Layer) -> Option<&'a str> {
        if self.has_exited {
            rule!("state.exit");
            Some("exit")
        } else {
            self.current.map(|visit| &*layer.states[visit.state].name)
        }
    }

    pub fn apply(&self, layer: &Layer, inputs: &InputValues, pose: &mut Pose, rig: &RigData) {
        let mix = if self.mix_duration > 0.0 {
            js::min(1.0, self.mix_time / self.mix_duration)
        } else {
            1.0
        };
        match (self.previous, self.current) {
            (Some(previous), Some(current)) => {
                let into = Pair::of(&layer.states[current.state], inputs).animations;
                rule!("state.mix");
                rule!("state.mix", if mix > 0.0);
                rule!("state.blend.mix", if into[1].is_some());
                let fade_out = Some(FadeOut { into, alpha: 1.0 - mix });
                previous.apply(layer, inputs, pose, rig, Weight { alpha: 1.0, fade_out });
                current.apply(layer, inputs, pose, rig, Weight::new(mix));
            }
            (Some(previous), None) => {
                rule!("state.exit");
                previous.apply(layer, inputs, pose, rig, Weight::new(1.0 - mix))
            }
            (None, Some(current)) => current.apply(layer, inputs, pose, rig, Weight::new(1.0)),
            (None, None) => {}
        }
    }

    /// Blends in the root motion of a step that is yet to be taken.
    pub fn travel(
        &self,
        layer: &Layer,
        inputs: &InputValues,
        rig: &RigData,
        dt: f64,
        travel: &mut Travel,
    ) {
        let [previous, current] = [self.previous, self.current].map(|visit| {
            let Some(Visit { state, playhead: Playhead { time, .. } }) = visit else {
                return travel.step;
            };
            let state @ &State { looping, speed, .. } = &layer.states[state];
            let Pair { animations: [first, second], t } = Pair::of(state, inputs);
            [(first, 1.0), (second, t)].into_iter().fold(
                travel.step,
                |under, (animation, alpha)| {
                    travel.blend(
                        rig,
                        under,
                        Stride { animation, looping, time, seconds: dt * speed, alpha },
                    )
                },
            )
        });
        let length = self.previous.map_or(0.0, |_| self.mix_duration);
        travel.step = travel::fade(previous, current, self.mix_time, length, dt);
    }

    /// The first transition that can be taken: of the state's own, or else of those from any other state.
    fn open_transition<'a>(
        &self,
        layer: &'a Layer,
        inputs: &InputValues,
        rig: &RigData,
    ) -> Option<&'a Transition> {
        let state = self.current.map(|visit| visit.state);
        let own = state.into_iter().flat_map(|state| &layer.states[state].transitions);
        probed!(marks::from_any(layer, state, inputs));
        let from_any = layer.from_any.iter().filter(|transition| Some(transition.to) != state);
        let mut open = own.chain(from_any).filter(|transition| {
            let is_early = |(visit, time): (Visit, f64)| visit.progress(layer, inputs, rig) < time;
            probed!(marks::exit_time(transition));
            !self.current.zip(transition.exit_time).is_some_and(is_early)
                && transition.conditions.iter().all(|condition| inputs.holds(condition))
        });
        rule!("transition.priority", if open.clone().count() > 1);
        open.next()
    }
}

impl Run<'_> {
    pub(super) fn take_transitions(&mut self, engine: &mut dyn Engine, index: usize) {
        let layer = &self.definition.layers[index];
        for hop in 0..MAX_HOPS {
            let state = &self.machine.layers[index];
            if state.has_exited {
                return;
            }
            probed!(state.current.inspect(|visit| marks::on_complete(&layer.states[visit.state])));
            let Some(transition) = state.open_transition(layer, self.inputs, self.rig) else {
                if let Some(visit) = state.current
                    && let Some(next) = layer.states[visit.state].on_complete
                    && visit.progress(layer, self.inputs, self.rig) >= 1.0
                {
                    rule!("transition.on-complete");
                    rule!("transition.on-complete", if hop > 0);
                    rule!("transition.on-complete", if layer.states[visit.state].looping);
                    self.enter(engine, index, next, ON_COMPLETE_MIX);
                }
                return;
            };
            rule!("transition.priority");
            rule!("transition.priority", if layer.from_any.iter().any(|any| std::ptr::eq(any, transition)));
            rule!("transition.conditions", if transition.conditions.len() > 1);
            rule!("transition.self", if state.current.is_some_and(|visit| visit.state == transition.to));
            rule!("transition.hops", if hop > 0);
            rule!("transition.hops", if hop == MAX_HOPS - 1);
            self.enter(engine, index, transition.to, transition.duration);
            self.inputs.consume(&transition.conditions);
        }
    }

    /// Leaves a layer's state for `next`, with a cross-fade of `mix` seconds. A fade that is under way is cut short.
    pub(super) fn enter(&mut self, engine: &mut dyn Engine, index: usize, next: StateId, mix: f64) {
        let layer = &self.definition.layers[index];
        let left = self.machine.layers[index].current;
        if let Some(visit) = left {
            rule!("state.enter");
            rule!("state.enter", if mix > 0.0 && self.machine.layers[index].previous.is_some());
            rule!("audio.owner.state", if self.machine.voices.owns(visit.playhead.owner));
            rule!("script.scope", if !self.machine.layers[index].scripts.is_empty());
            probed!(marks::state(&layer.states[visit.state].on_exit));
            self.machine.layers[index].scripts.drain(..).for_each(|script| engine.unload(script));
            self.machine.voices.stop_loops(self.rig, visit.playhead.owner, mix, self.outbox);
            self.perform(engine, &layer.states[visit.state].on_exit, None);
        }

        let definition = &layer.states[next];
        let owner = self.machine.voices.new_owner();
        let state = &mut self.machine.layers[index];
        state.has_exited = matches!(definition.motion, Motion::Exit);
        state.current =
            (!state.has_exited).then(|| Visit { state: next, playhead: Playhead::new(owner) });
        state.previous = left.filter(|_| mix > 0.0);
        (state.mix_time, state.mix_duration) = (0.0, mix);
        if !state.has_exited {
            rule!("state.enter");
            probed!(marks::state(&definition.on_enter));
            self.perform(engine, &definition.on_enter, Some(owner));
            for &script in &definition.scripts {
                if let Some(handle) = self.load_script(engine, script) {
                    self.machine.layers[index].scripts.push(handle);
                    self.call_script(engine, handle, "onStart");
                }
            }
        }
        let from = left.map(|visit| layer.states[visit.state].name.clone());
        self.outbox.reports.push(Report::StateChange {
            layer: layer.name.clone(),
            from,
            to: definition.name.clone(),
        });
    }

    /// Moves a layer's states on in time. Only the current one fires its keys.
    pub(super) fn advance_layer(&mut self, index: usize, dt: f64) {
        let Self { rig, definition, machine, inputs, outbox, .. } = self;
        let (layer, state) = (&definition.layers[index], &mut machine.layers[index]);
        for visit in [&mut state.current, &mut state.previous].into_iter().flatten() {
            rule!("state.time", if dt != 0.0);
            rule!("state.time", if dt != 0.0 && layer.states[visit.state].speed != 1.0);
            rule!("state.time", if dt != 0.0 && layer.states[visit.state].speed <= 0.0);
            visit.playhead.advance(dt * layer.states[visit.state].speed);
        }
        if let Some(Visit { state, playhead }) = state.current.filter(|_| dt > 0.0)
            && let Some(animation) = Pair::of(&layer.states[state], inputs).stronger()
        {
            let playing = (&rig.animations[animation], layer.states[state].looping);
            playhead.pass_keys(rig, playing, &mut machine.voices, outbox, |_, id, event| {
                rule!("state.time");
                machine.pending.push((event.clone(), Some(id)));
            });
        }
        if state.previous.is_some() {
            rule!("state.time");
            state.mix_time += dt;
            if state.mix_time >= state.mix_duration {
                state.previous = None;
            }
        }
    }
}
