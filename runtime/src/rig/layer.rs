//! The layers of a state machine: states and the transitions between them.

use std::sync::Arc;

use super::input::InputKind;
use super::machine::{Action, MachineReader};
use super::names::Ids;
use super::read::Result;
use super::sound::Tag;
use crate::InputValue;
use crate::format::Node;
use crate::ids::{AnimationId, InputId, ScriptId, StateId};

#[derive(Debug)]
pub(crate) struct Layer {
    pub name: Arc<str>,
    pub entry: Option<StateId>,
    pub states: Vec<State>,
    /// Transitions from any state. A state's own are tried first.
    pub from_any: Vec<Transition>,
}

#[derive(Debug)]
pub(crate) struct State {
    pub name: Arc<str>,
    pub motion: Motion,
    pub looping: bool,
    pub speed: f64,
    pub transitions: Vec<Transition>,
    pub on_complete: Option<StateId>,
    pub on_enter: Vec<Action>,
    pub on_exit: Vec<Action>,
    pub scripts: Vec<ScriptId>,
}

/// What a state plays.
#[derive(Debug)]
pub(crate) enum Motion {
    Animation(Option<AnimationId>),
    /// The two points that an input lies between. They are sorted, and there is at least one.
    Blend(Option<InputId>, Vec<BlendPoint>),
    /// Nothing, for as long as this animation would take.
    Wait(Option<AnimationId>),
    /// The layer ends.
    Exit,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BlendPoint {
    pub value: f64,
    pub animation: Option<AnimationId>,
}

#[derive(Debug)]
pub(crate) struct Transition {
    pub to: StateId,
    pub conditions: Vec<Condition>,
    /// The seconds of the cross-fade.
    pub duration: f64,
    /// How many times the state's animation must have played through.
    pub exit_time: Option<f64>,
}

#[derive(Debug)]
pub(crate) struct Condition {
    pub input: InputId,
    pub test: Test,
}

#[derive(Debug)]
pub(crate) enum Test {
    Fired,
    /// Whether the input's text is this one, or whether it is not.
    Text {
        text: Arc<str>,
        is_equal: bool,
    },
    Equal(InputValue),
    NotEqual(InputValue),
    Less(f64),
    LessOrEqual(f64),
    Greater(f64),
    GreaterOrEqual(f64),
}

impl<'a> MachineReader<'a, '_> {
    pub(super) fn layer(&mut self, node: Node<'a>) -> Result<Layer> {
        let ids = Ids::of(node.get("states"))?;
        let mut layer = Layer {
            name: node.get("name").shared_text()?,
            entry: ids.resolve(node.get("entry"))?,
            states: node.get("states").map_objects(|state| self.state(state, &ids))?,
            from_any: Vec::new(),
        };
        for node in node.get("transitions").objects()? {
            let Some(transition) = self.transition(node, &ids)? else { continue };
            rule!("transition.self", if node.get("from").value() == node.get("to").value());
            if node.get("from").text()? == "@any" {
                layer.from_any.push(transition);
            } else if let Some(from) = ids.resolve(node.get("from"))?
                // Only a condition restarts a state.
                && (from != transition.to || !transition.conditions.is_empty())
            {
                layer.states[from].transitions.push(transition);
            }
        }
        Ok(layer)
    }

    fn state(&mut self, node: Node<'a>, ids: &Ids<'a, StateId>) -> Result<State> {
        let name = node.get("name").shared_text()?;
        let source = format!("state:{name}").into();
        let mut hooks =
            |on| node.get("sounds").filter_objects(|hook| self.sound_hook(hook, on, &source));
        let (mut on_enter, on_exit) = (hooks("enter")?, hooks("exit")?);
        on_enter.extend(node.get("emitters").filter_objects(|emitter| self.set_emitter(emitter))?);
        on_enter.extend(node.get("inputs").filter_objects(|input| self.set_input(input))?);
        Ok(State {
            name,
            motion: self.motion(node)?,
            looping: node.get("loop").flag(),
            speed: node.get("speed").number()?,
            transitions: Vec::new(),
            on_complete: ids.resolve(node.get("onComplete"))?,
            on_enter,
            on_exit,
            scripts: self.rig.script_ids.resolve_all(node.get("scripts"))?,
        })
    }

    fn motion(&self, state: Node<'_>) -> Result<Motion> {
        let animation = |node: Node<'_>| self.rig.animation_ids.resolve(node.get("animation"));
        Ok(match state.get("type").text()? {
            "animation" => Motion::Animation(animation(state)?),
            "exit" => Motion::Exit,
            "blend1d" if state.get("blend").list()?.len() > 0 => {
                let points = state.get("blend").sorted_by("value", |value, point| {
                    Ok(BlendPoint { value, animation: animation(point)? })
                })?;
                rule!("state.blend", if !state.get("blend").ascends_by("value"));
                Motion::Blend(self.input_ids.resolve(state.get("blendInput"))?, points)
            }
            _ => {
                rule!("state.blend");
                Motion::Wait(animation(state)?)
            }
        })
    }

    fn sound_hook(
        &mut self,
        hook: Node<'a>,
        on: &str,
        source: &Arc<str>,
    ) -> Result<Option<Action>> {
        let sound = hook.get("sound");
        if hook.get("on").text()? != on {
            return Ok(None);
        }
        if hook.get("action").text()? == "stop" {
            return Ok(self.audio.sound(sound)?.map(|sound| Action::StopSound(sound, None)));
        }
        let Some(mut cue) = self.audio.cue(sound, hook.get("volume"), source)? else {
            return Ok(None);
        };
        if on == "enter" {
            cue.tag = Some(self.audio.tags.number(Tag::StateHook { sound: sound.text()? }));
        }
        Ok(Some(Action::PlaySound(cue)))
    }

    /// None for a transition that can never be taken.
    fn transition(&self, node: Node<'_>, ids: &Ids<'a, StateId>) -> Result<Option<Transition>> {
        let conditions =
            node.get("conditions").map_objects(|condition| self.condition(condition))?;
        let (Some(to), Some(conditions)) =
            (ids.resolve(node.get("to"))?, conditions.into_iter().collect::<Option<Vec<_>>>())
        else {
            return Ok(None);
        };
        // Without conditions, a transition waits for the end of the animation.
        let exit_time =
            node.get("exitTime").optional_number()?.or(conditions.is_empty().then_some(1.0));
        Ok(Some(Transition {
            to,
            conditions,
            duration: node.get("duration").number_or(0.0)?,
            exit_time,
        }))
    }

    /// None for a condition that can never hold.
    fn condition(&self, node: Node<'_>) -> Result<Option<Condition>> {
        let Some(input) = self.input_ids.resolve(node.get("input"))? else { return Ok(None) };
        let kind = self.inputs.info[input].kind;
        let value = kind.operand(node.get("value"))?;
        let test = match (kind, node.get("op").text()?) {
            (InputKind::Trigger, _) => Test::Fired,
            (InputKind::Text, op @ ("==" | "!=")) => {
                Test::Text { text: value.to_string().into(), is_equal: op == "==" }
            }
            (_, "==") => Test::Equal(value),
            (_, "!=") => Test::NotEqual(value),
            (_, "<") => Test::Less(value.to_number()),
            (_, "<=") => Test::LessOrEqual(value.to_number()),
            (_, ">") => Test::Greater(value.to_number()),
            (_, ">=") => Test::GreaterOrEqual(value.to_number()),
            _ => return Ok(None),
        };
        Ok(Some(Condition { input, test }))
    }
}
