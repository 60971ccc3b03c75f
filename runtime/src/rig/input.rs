//! The inputs of state machines.

use std::sync::Arc;

use foldhash::HashMap;

use super::names::{Directory, Ids};
use super::read::Result;
use super::sound::AudioReader;
use crate::InputValue;
use crate::format::{Node, Value};
use crate::handle::RigKey;
use crate::ids::{BusId, Id, InputId, VariableId};

/// The type of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputKind {
    /// On or off.
    Bool,
    /// A finite number.
    Number,
    /// A string.
    Text,
    /// Fired for one step.
    Trigger,
}

impl InputKind {
    /// The format's word for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Number => "number",
            Self::Text => "string",
            Self::Trigger => "trigger",
        }
    }

    fn read(input: Node<'_>) -> Result<Self> {
        let words = [Self::Bool, Self::Text, Self::Trigger].map(|kind| (kind.as_str(), kind));
        Ok(input.get("type").word(&words)?.unwrap_or(Self::Number))
    }

    /// A value that an input of this type converts and compares as JavaScript does `null`.
    pub(crate) fn null(self) -> InputValue {
        if self == Self::Text { "null" } else { "" }.into()
    }

    /// Likewise for `undefined`.
    pub(crate) fn undefined() -> InputValue {
        "undefined".into()
    }

    /// A value in the document that is compared with, or given to, an input of this type.
    pub(super) fn operand(self, node: Node<'_>) -> Result<InputValue> {
        Ok(read_value(node)?
            .unwrap_or_else(|| if node.is_absent() { Self::undefined() } else { self.null() }))
    }
}

/// What a rig knows about an input.
#[derive(Clone, Debug)]
pub struct InputInfo {
    /// The name.
    pub name: Arc<str>,
    /// The type.
    pub kind: InputKind,
    /// The value with which a state machine starts. False for a trigger.
    pub default: InputValue,
    /// Where its value is kept: with itself, unless an earlier input has the same id.
    pub(crate) cell: InputId,
    pub(crate) variable: VariableId,
    /// The bus that is muted while it is true.
    pub(crate) mutes: Option<BusId>,
}

fn read_value(node: Node<'_>) -> Result<Option<InputValue>> {
    match node.value() {
        Value::Bool(value) => Ok(Some(value.into())),
        Value::Number(value) => Ok(Some(value.into())),
        Value::String(text) => Ok(Some(text.into())),
        Value::Absent | Value::Null => Ok(None),
        Value::Array | Value::Object => Err(node.expected("a boolean, a number or a string")),
    }
}

/// The inputs of all state machines together, as seen while none of them has run.
#[derive(Debug, Default)]
pub(crate) struct Variables {
    pub defaults: Vec<Option<f64>>,
    /// What text templates show.
    pub by_name: HashMap<Box<str>, InputValue>,
}

impl Variables {
    pub(super) fn read<'a>(machines: Node<'a>) -> Result<(Self, Ids<'a, VariableId>)> {
        let (mut variables, mut ids) = (Self::default(), Ids::default());
        for machine in machines.objects()? {
            for input in machine.get("inputs").objects()? {
                let add = || VariableId::push(&mut variables.defaults, None);
                let variable = *ids.0.entry(input.get("id").text()?).or_insert_with(add);
                let Some(default) = read_value(input.get("default"))? else { continue };
                if let InputValue::Number(number) = default {
                    variables.defaults[variable] = Some(number);
                }
                if InputKind::read(input)? != InputKind::Trigger {
                    variables.by_name.entry(input.get("name").text()?.into()).or_insert(default);
                }
            }
        }
        Ok((variables, ids))
    }
}

/// The inputs of one state machine.
#[derive(Debug)]
pub(crate) struct Inputs {
    pub key: RigKey,
    pub info: Vec<InputInfo>,
    pub directory: Directory<InputId>,
    /// The first input that mutes each bus.
    pub mute_owners: HashMap<BusId, InputId>,
}

impl Inputs {
    /// Where the value of the input with this id or name is kept.
    pub fn cell(&self, name: &str) -> Option<InputId> {
        Some(self.info[self.directory.find(name)?].cell)
    }

    pub(super) fn read<'a>(
        list: Node<'a>,
        variable_ids: &Ids<'a, VariableId>,
        audio: &mut AudioReader<'a>,
    ) -> Result<(Self, Ids<'a, InputId>)> {
        let ids = Ids::of(list)?;
        let info = list.map_objects(|node| {
            let id = node.get("id").text()?;
            let kind = InputKind::read(node)?;
            let mutes = node.get("mutes");
            let default = match (kind, read_value(node.get("default"))?) {
                (InputKind::Trigger, _) | (InputKind::Bool, None) => false.into(),
                (_, Some(default)) => default,
                (InputKind::Number, None) => 0.0.into(),
                (InputKind::Text, None) => "".into(),
            };
            Ok(InputInfo {
                name: node.get("name").shared_text()?,
                kind,
                default,
                cell: ids.0[id],
                variable: variable_ids.0[id],
                mutes: (kind == InputKind::Bool && !mutes.is_absent())
                    .then(|| audio.bus(mutes))
                    .transpose()?,
            })
        })?;
        let mut mute_owners = HashMap::default();
        for (bus, input) in info.iter().filter_map(|input| Some((input.mutes?, input.cell))) {
            mute_owners.entry(bus).or_insert(input);
        }
        Ok((
            Self {
                key: RigKey::unique(),
                info,
                directory: Directory::in_order(list)?,
                mute_owners,
            },
            ids,
        ))
    }
}
