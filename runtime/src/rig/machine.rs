//! State machines: their listeners and bindings, and what reading one needs.

use std::sync::Arc;

use super::constraint::Setting;
use super::input::{InputKind, Inputs};
use super::layer::Layer;
use super::names::{Ids, Numbering};
use super::read::Result;
use super::skeleton::Slots;
use super::sound::{AudioReader, Cue};
use crate::format::{Node, Value};
use crate::ids::{
    AnimationId, BoneId, BusId, ConstraintId, EmitterId, EventId, InputId, ScriptId, SlotId,
    SoundId,
};
use crate::{BoneProperty, Color, InputValue, Mute};

#[derive(Debug)]
pub(crate) struct StateMachine {
    pub name: Arc<str>,
    pub inputs: Inputs,
    pub layers: Vec<Layer>,
    pub listeners: Vec<Listener>,
    pub bindings: Vec<Binding>,
    /// Those that run for as long as the machine does.
    pub scripts: Vec<ScriptId>,
}

impl StateMachine {
    /// Whether it, a state or an action runs any script.
    pub fn has_scripts(&self) -> bool {
        let runs =
            |actions: &[Action]| actions.iter().any(|it| matches!(it, Action::RunScript(..)));
        let mut states = self.layers.iter().flat_map(|layer| &layer.states);
        !self.scripts.is_empty()
            || self.listeners.iter().any(|listener| runs(&listener.actions))
            || states.any(|it| !it.scripts.is_empty() || runs(&it.on_enter) || runs(&it.on_exit))
    }
}

#[derive(Debug)]
pub(crate) struct Script {
    pub name: Arc<str>,
    pub code: Arc<str>,
}

impl Script {
    pub(super) fn read(node: Node<'_>) -> Result<Self> {
        Ok(Self { name: node.get("name").shared_text()?, code: node.get("code").shared_text()? })
    }
}

#[derive(Debug)]
pub(crate) struct Listener {
    pub area: Area,
    pub gesture: Gesture,
    /// Where it is noted whether the pointer is over it or went down on it. Listeners with one id share the place.
    pub cell: usize,
    pub actions: Vec<Action>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Area {
    Everywhere,
    Slot(SlotId),
    /// Its slot is missing.
    Nowhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gesture {
    Down,
    Up,
    Move,
    Click,
    Enter,
    Exit,
}

/// Something that a listener does, or a state when it is entered or left.
#[derive(Debug)]
pub(crate) enum Action {
    SetInput(InputId, InputValue),
    /// Sets the first input to the opposite of the second, which is the same one unless it was called by its name.
    ToggleInput(InputId, Option<InputId>),
    Fire(InputId),
    ReportEvent(EventId),
    RunScript(ScriptId, Box<str>),
    PlaySound(Cue),
    StopSound(SoundId, Option<f64>),
    SetEmitter(EmitterId, bool),
    EmitParticles(EmitterId, f64),
    SetMute(BusId, Mute),
}

/// A value of the pose that follows an input.
#[derive(Debug)]
pub(crate) struct Binding {
    pub input: InputId,
    /// The input's values at which the output is at its two ends.
    pub range: [f64; 2],
    pub output: Output,
}

#[derive(Debug)]
pub(crate) enum Output {
    Bone(BoneId, BoneProperty, [f64; 2]),
    Alpha(SlotId, [f64; 2]),
    Color(SlotId, [Color; 2]),
    Setting(ConstraintId, Setting, [f64; 2]),
}

/// What the parts of a state machine can refer to outside it.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a, 'r> {
    pub animation_ids: &'r Ids<'a, AnimationId>,
    pub bone_ids: &'r Ids<'a, BoneId>,
    pub constraint_ids: &'r Ids<'a, ConstraintId>,
    pub event_ids: &'r Ids<'a, EventId>,
    pub script_ids: &'r Ids<'a, ScriptId>,
    pub slot_ids: &'r Ids<'a, SlotId>,
    pub slots: &'r Slots,
}

/// Reads one state machine. Whatever refers to something missing is left out, since it could never have an effect.
pub(super) struct MachineReader<'a, 'r> {
    pub rig: Surroundings<'a, 'r>,
    pub audio: &'r mut AudioReader<'a>,
    pub inputs: Inputs,
    pub input_ids: Ids<'a, InputId>,
}

impl<'a> MachineReader<'a, '_> {
    pub fn read(mut self, node: Node<'a>) -> Result<StateMachine> {
        let mut cells = Numbering::default();
        Ok(StateMachine {
            name: node.get("name").shared_text()?,
            layers: node.get("layers").map_objects(|layer| self.layer(layer))?,
            listeners: node
                .get("listeners")
                .filter_objects(|listener| self.listener(listener, &mut cells))?,
            bindings: node.get("bindings").filter_objects(|binding| self.binding(binding))?,
            scripts: self.rig.script_ids.resolve_all(node.get("scripts"))?,
            inputs: self.inputs,
        })
    }

    fn listener(
        &mut self,
        node: Node<'a>,
        cells: &mut Numbering<&'a str>,
    ) -> Result<Option<Listener>> {
        use Gesture::{Click, Down, Enter, Exit, Move, Up};
        let gestures = [
            ("down", Down),
            ("up", Up),
            ("move", Move),
            ("click", Click),
            ("enter", Enter),
            ("exit", Exit),
        ];
        let Some(gesture) = node.get("event").word(&gestures)? else { return Ok(None) };
        let slot = node.get("slot");
        let area = if slot.flag() {
            self.rig.slot_ids.resolve(slot)?.map_or(Area::Nowhere, Area::Slot)
        } else {
            Area::Everywhere
        };
        let source = format!("listener:{}", node.get("name").text()?).into();
        let actions = node.get("actions").filter_objects(|action| self.action(action, &source))?;
        Ok(Some(Listener {
            area,
            gesture,
            cell: cells.number(node.get("id").text()?) as usize,
            actions,
        }))
    }

    fn action(&mut self, node: Node<'a>, source: &Arc<str>) -> Result<Option<Action>> {
        let input = || self.inputs.directory.resolve(node.get("input"));
        Ok(match node.get("type").text()? {
            "setInput" => self.set_input(node)?,
            "toggleInput" => {
                let by_id = self.input_ids.resolve(node.get("input"))?;
                input()?.map(|input| Action::ToggleInput(input, by_id))
            }
            "fireTrigger" => input()?.map(Action::Fire),
            "reportEvent" => {
                self.rig.event_ids.resolve(node.get("event"))?.map(Action::ReportEvent)
            }
            "runScript" => {
                let function = node.get("fn").text()?;
                self.rig
                    .script_ids
                    .resolve(node.get("script"))?
                    .map(|script| Action::RunScript(script, function.into()))
            }
            "playSound" => self
                .audio
                .cue(node.get("sound"), node.get("volume"), source)?
                .map(Action::PlaySound),
            "stopSound" => {
                let fade = node.get("fade").optional_number()?;
                self.audio.sound(node.get("sound"))?.map(|sound| Action::StopSound(sound, fade))
            }
            "setEmitter" => self.set_emitter(node)?,
            "emitParticles" => {
                let count = node.get("count").number()?;
                self.emitter(node)?.map(|emitter| Action::EmitParticles(emitter, count))
            }
            "setMute" => {
                let muted = node.get("muted");
                let mute = if matches!(muted.value(), Value::String("toggle")) {
                    Mute::Toggle
                } else {
                    muted.flag().into()
                };
                Some(Action::SetMute(self.audio.bus(node.get("bus"))?, mute))
            }
            _ => None,
        })
    }

    pub fn set_input(&self, node: Node<'_>) -> Result<Option<Action>> {
        let Some(input) = self.inputs.directory.resolve(node.get("input"))? else {
            return Ok(None);
        };
        Ok(Some(Action::SetInput(input, self.inputs.info[input].kind.operand(node.get("value"))?)))
    }

    pub fn set_emitter(&self, node: Node<'_>) -> Result<Option<Action>> {
        Ok(self
            .emitter(node)?
            .map(|emitter| Action::SetEmitter(emitter, node.get("emitting").flag())))
    }

    fn emitter(&self, node: Node<'_>) -> Result<Option<EmitterId>> {
        let slots = self.rig.slots;
        Ok(slots.directory.resolve(node.get("slot"))?.and_then(|slot| slots.info[slot].emitter))
    }

    fn binding(&self, node: Node<'_>) -> Result<Option<Binding>> {
        let end = |key| InputKind::Number.operand(node.get(key));
        let ends = [end("outMin")?, end("outMax")?];
        let numbers = ends.each_ref().map(InputValue::to_number);
        let (object, property) = (node.get("object"), node.get("property"));
        let output = match (node.get("target").text()?, property.text()?) {
            ("bone", _) => {
                (self.rig.bone_ids.resolve(object)?.zip(property.word(BoneProperty::WORDS)?))
                    .map(|(bone, property)| Output::Bone(bone, property, numbers))
            }
            ("slot", "alpha") => {
                self.rig.slot_ids.resolve(object)?.map(|slot| Output::Alpha(slot, numbers))
            }
            ("slot", "color") => {
                let colors = ends.map(|end| Color::from_hex(&end.to_string()));
                self.rig.slot_ids.resolve(object)?.map(|slot| Output::Color(slot, colors))
            }
            ("slot", _) => None,
            _ => (self.rig.constraint_ids.resolve(object)?.zip(property.word(Setting::WORDS)?))
                .map(|(constraint, setting)| Output::Setting(constraint, setting, numbers)),
        };
        let range = node.numbers_at(["inMin", "inMax"])?;
        Ok(self.input_ids.resolve(node.get("input"))?.zip(output).map(|(input, output)| Binding {
            input,
            range,
            output,
        }))
    }
}
