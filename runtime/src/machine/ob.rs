//! The `ob` object of scripts. What it is given is what JSON can hold, and is converted as JavaScript would.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::json;

use super::Run;
use crate::format::{Json, Node, Value};
use crate::ids::{BoneId, InputId, SlotId};
use crate::math::{Inherit, Transform};
use crate::pose::Pose;
use crate::pose::slots::SlotPoses;
use crate::rig::RigData;
use crate::rig::read::meaning;
use crate::rig::skeleton::Shown;
use crate::rig::sound::EventType;
use crate::save::saved;
use crate::table::Table;
use crate::{
    BoneProperty, Color, Event, InputKind, InputValue, Pointer, Report, ScriptApi, ScriptError,
    ScriptReply, ScriptRequest, js,
};

/// What a script set on a bone, besides its numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BoneSwitches {
    inherit: Option<Inherit>,
    is_active: Option<bool>,
}

saved!(BoneSwitches { inherit, is_active });

impl BoneSwitches {
    pub fn apply_all(all: &Table<BoneId, Self>, rig: &RigData, pose: &mut Pose) {
        for &(bone, switches) in all.iter() {
            pose.bones.inherit[bone] = switches.inherit.unwrap_or(pose.bones.inherit[bone]);
        }
        let actives =
            || all.iter().filter_map(|&(bone, switches)| Some((bone, switches.is_active?)));
        if actives().any(|(bone, is_active)| pose.outfit.active_bones[bone] != is_active) {
            pose.outfit = Arc::new(pose.outfit.switched(actives(), rig));
        }
    }
}

/// What a script set on a slot.
#[derive(Clone, Debug, Default)]
pub(super) struct SlotOverride {
    color: Option<Color>,
    pub shown: Option<Shown>,
    /// The text of a [`Shown::Unknown`].
    unknown_name: Option<Arc<str>>,
}

saved!(SlotOverride { color, shown, unknown_name });

impl SlotOverride {
    pub fn apply(&self, slot: SlotId, slots: &mut SlotPoses) {
        let look = slots.change(slot);
        look.color = self.color.unwrap_or(look.color);
        look.shown = self.shown.unwrap_or(look.shown);
        if let Some(name) = &self.unknown_name {
            slots.unknown_names.set(slot, Some(name.clone()));
        }
    }
}

impl ScriptApi for Run<'_> {
    fn call(&mut self, method: &str, args_json: &str) -> Result<Option<String>, ScriptError> {
        let args = Json::parse(args_json)
            .map_err(|cause| ScriptError::new(format!("ob.{method}: {cause}")))?;
        let args = args.root();
        let name = args.items().next().and_then(as_str);
        let is_admitted = match method {
            "setInput" | "fire" | "log" => {
                self.outbox.admit_bytes(args_json.len()) && self.outbox.admit()
            }
            // The event itself is counted when it is queued.
            "emit" => self.outbox.admit_bytes(args_json.len()),
            _ => true,
        };
        if !is_admitted {
            return Err(ScriptError::new(format!("ob.{method}: over the `events_per_step` limit")));
        }
        probed!(mark_method(method));
        rule!("script.values", if args.items().any(is_null));
        let answer = match method {
            "time" => Some(number(self.machine.time).to_string()),
            "input" => name.and_then(|name| self.describe_input(name)),
            "bone" => {
                name.and_then(|name| self.describe_bone(name)).or_else(|| Some("null".into()))
            }
            "pointer" => {
                let ([x, y], down) = (self.machine.pointer.position, self.machine.pointer.is_down);
                Some(object([("x", number(x)), ("y", number(y)), ("down", json!(down))]))
            }
            _ => return self.obey(method, args).map(|()| None),
        };
        Ok(answer)
    }

    fn answer(&mut self, request: ScriptRequest<'_>) -> Option<ScriptReply> {
        let reply = match request {
            ScriptRequest::Time => ScriptReply::Number(exact(self.machine.time)?),
            ScriptRequest::Pointer => {
                let ([x, y], down) = (self.machine.pointer.position, self.machine.pointer.is_down);
                ScriptReply::Pointer { x: exact(x)?, y: exact(y)?, down }
            }
            ScriptRequest::Input(name) => {
                match self.inputs.values[self.definition.inputs.cell(name)?] {
                    InputValue::Number(value) => ScriptReply::Number(exact(value)?),
                    InputValue::Bool(value) => ScriptReply::Bool(value),
                    InputValue::Text(_) => return None,
                }
            }
            ScriptRequest::Bone(name) => {
                let values = self.bone_values(name)?;
                let is_finite = values.iter().all(|value| value.is_finite());
                is_finite.then(|| ScriptReply::Bone(values.map(|value| value + 0.0)))?
            }
            ScriptRequest::SetNumber(name, value) => {
                let value = exact(value)?.into();
                self.admitted_input(name).map(|input| self.set_input(input, &value))?;
                ScriptReply::Done
            }
            ScriptRequest::SetBool(name, value) => {
                self.admitted_input(name).map(|input| self.set_input(input, &value.into()))?;
                ScriptReply::Done
            }
            ScriptRequest::Fire(name) => {
                self.admitted_input(name).map(|input| self.fire(input))?;
                ScriptReply::Done
            }
            ScriptRequest::SetBone(name, values) => {
                let bone = self.overridden_bone(name)?;
                if values.iter().flatten().any(|value| !value.is_finite()) {
                    return None;
                }
                for (&(_, property), value) in BoneProperty::WORDS.iter().zip(values) {
                    if let Some(value) = value {
                        self.machine.bone_overrides.set((bone, property), Some(value + 0.0));
                    }
                }
                ScriptReply::Done
            }
        };
        probed!(mark_method(request.method()));
        Some(reply)
    }
}

fn mark_method(method: &str) {
    rule!("script.values");
    rule!("script.values", if method == "log");
    rule!("script.inputs", if method == "time");
    rule!("script.inputs", if method == "input");
    rule!("script.inputs", if method == "setInput");
    rule!("script.inputs", if method == "fire");
    rule!("script.pointer", if method == "pointer");
    rule!("script.bone", if method == "bone");
    rule!("script.set-bone", if method == "setBone");
    rule!("script.slot", if method == "slot");
    rule!("script.emit", if method == "emit");
}

/// A number as it comes out of JSON, unless that is `null`.
fn exact(value: f64) -> Option<f64> {
    value.is_finite().then_some(value + 0.0)
}

impl Run<'_> {
    /// The methods that return nothing.
    fn obey(&mut self, method: &str, args: Node<'_>) -> Result<(), ScriptError> {
        let (first, argument) = (args.items().next(), args.items().nth(1));
        let name = first.and_then(as_str);
        match method {
            "setInput" => {
                let input = self.named_input(first)?;
                let value = json_to_input(self.definition.inputs.info[input].kind, argument);
                let ill_formed = argument.filter(|it| it.lone_surrogates().next().is_some());
                self.set_input_exactly(input, &value, ill_formed.map(Node::to_json).as_deref());
            }
            "fire" => self.fire(self.named_input(first)?),
            "emit" => self.emit_from_script(
                &first.map_or_else(|| "undefined".to_owned(), to_text),
                argument,
            )?,
            "setBone" => name
                .zip(argument)
                .into_iter()
                .for_each(|(bone, changes)| self.change_bone(bone, changes)),
            "slot" => name
                .zip(argument)
                .into_iter()
                .for_each(|(slot, changes)| self.change_slot(slot, changes)),
            "log" => self
                .outbox
                .reports
                .push(Report::Log { args: args.items().map(Node::to_value).collect() }),
            _ => {}
        }
        Ok(())
    }

    fn named_input(&self, name: Option<Node<'_>>) -> Result<InputId, ScriptError> {
        let input =
            name.and_then(as_str).and_then(|name| self.definition.inputs.directory.find(name));
        input.ok_or_else(|| {
            rule!("script.inputs", degenerate);
            ScriptError::new(format!(
                "no input named {}",
                name.map_or("null".into(), Node::to_json)
            ))
        })
    }

    /// An input that there is, if the step has room for the report of its change.
    fn admitted_input(&mut self, name: &str) -> Option<InputId> {
        self.definition.inputs.directory.find(name).filter(|_| self.outbox.admit())
    }

    /// The event need not be one of the document's.
    fn emit_from_script(
        &mut self,
        name: &str,
        payload: Option<Node<'_>>,
    ) -> Result<(), ScriptError> {
        let (kind, name) = (self.rig.event_directory.find(name), Arc::<str>::from(name));
        rule!("script.emit", if kind.is_none());
        rule!("script.emit", if payload.is_some());
        rule!("script.emit", degenerate if payload.is_some_and(is_null));
        if payload.is_some_and(is_null) {
            // The reference has started the sound by the time that it fails.
            self.play_event_sound(kind);
            return Err(ScriptError::new("ob.emit: the payload is null"));
        }
        let defaults = kind.map(|kind| &self.rig.events[kind]);
        let given = |key| {
            payload
                .map(|it| it.get(key))
                .filter(|it| !matches!(it.value(), Value::Absent | Value::Null))
        };
        let event = Event {
            id: defaults.map_or(&name, |kind| &kind.id).clone(),
            name,
            time: self.machine.time,
            int: given("int").map(to_number).or(defaults.map(|kind| kind.int)).unwrap_or(0.0),
            float: given("float").map(to_number).or(defaults.map(|kind| kind.float)).unwrap_or(0.0),
            string: given("string")
                .map(|text| to_text(text).into())
                .or(defaults.map(|kind| kind.string.clone()))
                .unwrap_or_default(),
            animation: Arc::default(),
            track: None,
        };
        self.emit(event, kind);
        Ok(())
    }

    fn describe_input(&self, name: &str) -> Option<String> {
        let cell = self.definition.inputs.cell(name)?;
        let exact = self.inputs.ill_formed.get(&cell).map(|json| json.to_string());
        exact.or_else(|| Some(input_to_json(&self.inputs.values[cell]).to_string()))
    }

    /// In the order of [`ScriptReply::BONE_KEYS`].
    fn bone_values(&self, name: &str) -> Option<[f64; 8]> {
        let bone = self.rig.bones.directory.find(name)?;
        let (local, world) = (&self.pose.bones.local[bone], &self.pose.bones.world[bone]);
        let Transform { x, y, rotation, scale_x, scale_y, .. } = *local;
        Some([x, y, rotation, scale_x, scale_y, world.x, world.y, world.rotation()])
    }

    fn describe_bone(&self, name: &str) -> Option<String> {
        Some(object(ScriptReply::BONE_KEYS.into_iter().zip(self.bone_values(name)?.map(number))))
    }

    fn overridden_bone(&self, name: &str) -> Option<BoneId> {
        Some(self.rig.bones.info[self.rig.bones.directory.find(name)?].canonical)
    }

    fn change_bone(&mut self, name: &str, changes: Node<'_>) {
        let Some(bone) = self.overridden_bone(name) else { return };
        for (key, value) in changes.entries() {
            if let Some(property) = meaning(BoneProperty::WORDS, key) {
                rule!("script.set-bone", degenerate if !matches!(value.value(), Value::Number(_)));
                self.machine.bone_overrides.set((bone, property), Some(to_number(value)));
            } else if key == "inherit" {
                let inherit = as_str(value).and_then(|word| meaning(Inherit::WORDS, word));
                self.machine.bone_switches.entry(bone).inherit = inherit.or(Some(Inherit::Normal));
            } else if key == "active" {
                self.machine.bone_switches.entry(bone).is_active = Some(is_truthy(value));
            }
        }
    }

    fn change_slot(&mut self, name: &str, changes: Node<'_>) {
        let Some(slot) = self.rig.slots.directory.find(name) else { return };
        let slot = self.rig.slots.info[slot].canonical;
        let current = self.machine.slot_overrides.entry(slot);
        let (color, name) = (changes.get("color"), changes.get("attachment"));
        if color.value() != Value::Absent {
            rule!("script.slot");
            current.color = as_str(color).filter(|color| !color.is_empty()).map(Color::from_hex);
        }
        rule!("script.slot", if name.value() != Value::Absent);
        match name.value() {
            Value::Absent => {}
            Value::Null => current.shown = Some(Shown::Nothing),
            _ => {
                let name = to_text(name);
                let entry = self.rig.entries.find(slot, &name);
                current.shown = Some(entry.map_or(Shown::Unknown, Shown::Entry));
                current.unknown_name = entry.is_none().then(|| name.into());
            }
        }
    }
}

fn as_str(value: Node<'_>) -> Option<&str> {
    if let Value::String(text) = value.value() { Some(text) } else { None }
}

fn is_null(value: Node<'_>) -> bool {
    value.value() == Value::Null
}

/// The JSON of an object with its keys in this order, which a script can see.
fn object(fields: impl IntoIterator<Item = (&'static str, serde_json::Value)>) -> String {
    let mut json = String::with_capacity(64) + "{";
    for (index, (key, value)) in fields.into_iter().enumerate() {
        _ = write!(json, "{}\"{key}\":{value}", if index == 0 { "" } else { "," });
    }
    json + "}"
}

/// A number as `JSON.stringify` passes it on: -0 as 0, and null unless it is finite.
pub(super) fn number(value: f64) -> serde_json::Value {
    rule!("script.values");
    (value + 0.0).into()
}

/// The argument of `onPointer`.
pub(super) fn pointer_event(event: Pointer, [x, y]: [f64; 2]) -> String {
    object([("type", json!(event.as_str())), ("x", number(x)), ("y", number(y))])
}

/// The argument of `onEvent`. An event from a key comes with its `kind`, and then names its sound.
pub(super) fn event(event: &Event, kind: Option<&EventType>) -> String {
    let fields = [
        ("name", Some(json!(*event.name))),
        ("id", Some(json!(*event.id))),
        ("time", Some(number(event.time))),
        ("int", Some(number(event.int))),
        ("float", Some(number(event.float))),
        ("string", Some(json!(*event.string))),
        ("audio", kind.and_then(|kind| kind.audio.as_deref()).map(Into::into)),
        ("volume", kind.and_then(|kind| kind.volume).map(number)),
        ("animation", Some(json!(*event.animation))),
    ];
    object(fields.into_iter().filter_map(|(key, value)| Some((key, value?))))
}

fn input_to_json(value: &InputValue) -> serde_json::Value {
    match value {
        InputValue::Bool(value) => json!(value),
        InputValue::Number(value) => number(*value),
        InputValue::Text(text) => json!(**text),
    }
}

/// A value that an input of this `kind` converts as it would the script's.
fn json_to_input(kind: InputKind, value: Option<Node<'_>>) -> InputValue {
    let Some(value) = value else {
        rule!("script.values", degenerate);
        return InputKind::undefined();
    };
    rule!("script.values", if matches!(value.value(), Value::Bool(_)));
    rule!("script.values", degenerate if matches!(value.value(), Value::Null | Value::Array | Value::Object));
    match value.value() {
        Value::Null => kind.null(),
        Value::Bool(value) => value.into(),
        Value::Number(value) => value.into(),
        Value::Array | Value::Object if kind == InputKind::Bool => true.into(),
        _ => to_text(value).into(),
    }
}

/// JavaScript's `Boolean(value)`.
fn is_truthy(value: Node<'_>) -> bool {
    !matches!(
        value.value(),
        Value::Null | Value::Bool(false) | Value::String("") | Value::Number(0.0)
    )
}

/// JavaScript's `Number(value)`.
fn to_number(value: Node<'_>) -> f64 {
    rule!("script.values", degenerate if !matches!(value.value(), Value::Number(_)));
    match value.value() {
        Value::Null => 0.0,
        Value::Bool(value) => f64::from(value),
        Value::Number(number) => number,
        _ => js::string_to_number(&to_text(value)),
    }
}

/// JavaScript's `String(value)`.
fn to_text(value: Node<'_>) -> String {
    match value.value() {
        Value::String(text) => text.to_owned(),
        Value::Number(number) => js::number_to_string(number),
        Value::Absent | Value::Null | Value::Bool(_) => value.to_json(),
        Value::Array => value
            .items()
            .map(|item| if is_null(item) { String::new() } else { to_text(item) })
            .collect::<Vec<_>>()
            .join(","),
        Value::Object => "[object Object]".to_owned(),
    }
}
