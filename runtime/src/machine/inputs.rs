//! The values of a machine's inputs, and the mutes that they own.

use std::sync::Arc;

use super::{Run, marks};
use crate::audio::voices;
use crate::ids::{BusId, InputId, MachineId};
use crate::rig::RigData;
use crate::rig::layer::{Condition, Test};
use crate::rig::machine::StateMachine;
use crate::save::state;
use crate::table::Table;
use crate::{InputKind, InputValue, Mute, Report};

#[derive(Debug)]
pub(crate) struct InputValues {
    pub machine: MachineId,
    /// By [cell](crate::InputInfo::cell). A trigger's is always false.
    pub values: Vec<InputValue>,
    /// By cell, the JSON of each text that a script set with half of a surrogate pair, as a typewriter does in the middle
    /// of an emoji. The value has U+FFFD there, but scripts get back what they gave.
    pub(super) ill_formed: Table<InputId, Arc<str>>,
    is_fired: Vec<bool>,
}

state! {
    InputValues, (rig) {
        saved: machine, values, ill_formed, is_fired;
        valid: |it| {
            let count = rig.machines[it.machine].inputs.info.len();
            [it.values.len(), it.is_fired.len()] == [count; 2] && it.ill_formed.iter().all(|row| row.0.index() < count)
        };
    }
}

impl InputValues {
    pub fn new(rig: &RigData, machine: MachineId) -> Self {
        let inputs = &rig.machines[machine].inputs.info;
        let mut values = vec![InputValue::Bool(false); inputs.len()];
        for input in inputs {
            values[input.cell] = input.default.clone();
        }
        Self { machine, values, ill_formed: Table::default(), is_fired: vec![false; inputs.len()] }
    }

    pub(super) fn clear_triggers(&mut self) {
        rule!("input.trigger", if self.is_fired.contains(&true));
        self.is_fired.fill(false);
    }

    /// Keeps the triggers of a transition that was taken from taking another.
    pub(super) fn consume(&mut self, conditions: &[Condition]) {
        rule!("input.trigger", if conditions.iter().any(|condition| self.is_fired[condition.input]));
        conditions.iter().for_each(|condition| self.is_fired[condition.input] = false);
    }

    pub(super) fn holds(&self, condition: &Condition) -> bool {
        let value = &self.values[condition.input];
        probed!(marks::condition(&condition.test, value));
        match (&condition.test, value) {
            (Test::Fired, _) => self.is_fired[condition.input],
            (Test::Text { text, is_equal }, _) => value.reads_as(text) == *is_equal,
            // Numbers this close are equal. They are unequal too.
            (Test::Equal(InputValue::Number(other)), InputValue::Number(value))
                if (value - other).abs() < 1e-9 =>
            {
                true
            }
            (Test::Equal(other), _) => value == other,
            (Test::NotEqual(other), _) => value != other,
            (Test::Less(other), _) => value.to_number() < *other,
            (Test::LessOrEqual(other), _) => value.to_number() <= *other,
            (Test::Greater(other), _) => value.to_number() > *other,
            (Test::GreaterOrEqual(other), _) => value.to_number() >= *other,
        }
    }

    /// Hands the numbers to sliders and sequences.
    pub(super) fn publish(&self, definition: &StateMachine, variables: &mut [Option<f64>]) {
        for input in &definition.inputs.info {
            if let InputValue::Number(number) = self.values[input.cell] {
                variables[input.variable] = Some(number);
            }
        }
    }
}

impl Run<'_> {
    /// Converts `value` to the input's type as JavaScript would. A number that is not finite is ignored.
    pub fn set_input(&mut self, input: InputId, value: &InputValue) {
        self.set_input_exactly(input, value, None);
    }

    /// `ill_formed` is the value's JSON, if it is a text that a `str` cannot hold.
    pub(super) fn set_input_exactly(
        &mut self,
        input: InputId,
        value: &InputValue,
        ill_formed: Option<&str>,
    ) {
        let info = &self.definition.inputs.info[input];
        probed!(marks::input(info.kind, value));
        let value = match (info.kind, value) {
            (InputKind::Trigger, _) => return self.fire(input),
            (InputKind::Text, InputValue::Text(_)) => value.clone(),
            (InputKind::Text, _) => value.to_string().into(),
            (InputKind::Bool, InputValue::Text(text)) => (&**text == "true").into(),
            (InputKind::Bool, _) => value.is_truthy().into(),
            (InputKind::Number, _) => match value.to_number() {
                number if number.is_finite() => number.into(),
                _ => return,
            },
        };
        let ill_formed = ill_formed.filter(|_| info.kind == InputKind::Text);
        let before = self.inputs.ill_formed.get(&info.cell).cloned();
        self.inputs.ill_formed.set(info.cell, ill_formed.map(Arc::from));
        if self.inputs.values[info.cell] == value && before.as_deref() == ill_formed {
            rule!("input.set");
            return;
        }
        self.inputs.values[info.cell] = value.clone();
        if let Some(bus) = info.mutes {
            rule!("audio.mute.input");
            voices::set_muted(self.rig, bus, value.is_truthy(), self.outbox);
        }
        self.outbox.reports.push(Report::InputChange { name: info.name.clone(), value });
    }

    pub fn fire(&mut self, input: InputId) {
        let info = &self.definition.inputs.info[input];
        rule!("input.trigger");
        rule!("input.trigger", degenerate if info.kind != InputKind::Trigger);
        self.inputs.is_fired[info.cell] = true;
        self.outbox
            .reports
            .push(Report::InputChange { name: info.name.clone(), value: true.into() });
    }

    /// Goes through the input that owns the bus's mute, if there is one, so that the two agree.
    pub fn set_muted(&mut self, bus: BusId, mute: Mute) -> bool {
        let muted = mute.applied_to(self.outbox.mutes[bus]);
        rule!("audio.mute.input", if self.definition.inputs.mute_owners.contains_key(&bus));
        rule!("audio.mute", if mute == Mute::Toggle);
        match self.definition.inputs.mute_owners.get(&bus) {
            Some(&owner) if self.inputs.values[owner] != muted.into() => {
                self.set_input(owner, &muted.into())
            }
            _ => voices::set_muted(self.rig, bus, muted, self.outbox),
        }
        muted
    }

    /// At the start, a bus and the input that owns its mute are both on if either is.
    pub(super) fn adopt_mutes(&mut self) {
        for input in &self.definition.inputs.info {
            let (Some(bus), value) = (input.mutes, &mut self.inputs.values[input.cell]) else {
                continue;
            };
            rule!("audio.mute.start");
            rule!("audio.mute.start", if value.is_truthy());
            rule!("audio.mute.start", if !value.is_truthy() && self.outbox.mutes[bus]);
            if value.is_truthy() {
                voices::set_muted(self.rig, bus, true, self.outbox);
            } else if self.outbox.mutes[bus] {
                *value = true.into();
            }
        }
    }
}
