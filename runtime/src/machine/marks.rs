//! The [markers](crate::hooks) of state machines that are too many to stand in the code.

use std::mem::discriminant;

use super::inputs::InputValues;
use crate::ids::StateId;
use crate::rig::layer::{Layer, State, Test, Transition};
use crate::rig::machine::Action;
use crate::{InputKind, InputValue};

/// An action that a listener or a state performs.
pub(super) fn action(action: &Action) {
    rule!("state.emitters", if matches!(action, Action::SetEmitter(..)));
    rule!("script.run", if matches!(action, Action::RunScript(..)));
}

/// The actions of a listener that fires.
pub(super) fn listener(actions: &[Action]) {
    rule!("listener.actions", if actions.len() > 1);
    for action in actions {
        rule!("listener.actions");
        match action {
            Action::SetInput(..) => rule!("listener.actions"),
            Action::ToggleInput(..) => rule!("listener.actions"),
            Action::Fire(_) => rule!("listener.actions"),
            Action::ReportEvent(_) => rule!("listener.actions"),
            Action::SetEmitter(..) => rule!("listener.actions"),
            Action::EmitParticles(..) => rule!("listener.actions"),
            Action::StopSound(_, None) => rule!("audio.listener"),
            Action::StopSound(_, Some(_)) => rule!("audio.listener"),
            Action::SetMute(..) => rule!("audio.mute"),
            // These are marked where they act.
            Action::PlaySound(_) | Action::RunScript(..) => {}
        }
    }
}

/// The actions of a state that is entered or left.
pub(super) fn state(actions: &[Action]) {
    rule!("state.enter", if actions.iter().any(|action| matches!(action, Action::SetInput(..))));
    rule!("audio.state", if actions.iter().any(|action| matches!(action, Action::StopSound(..))));
}

/// A value that is given to an input.
pub(super) fn input(kind: InputKind, value: &InputValue) {
    rule!("input.set", if kind != InputKind::Trigger);
    match (kind, value) {
        (InputKind::Trigger, _) => rule!("input.set"),
        (InputKind::Number, InputValue::Number(_)) => rule!("input.set"),
        (InputKind::Number, InputValue::Bool(_)) => rule!("input.set"),
        (InputKind::Number, InputValue::Text(_)) => rule!("input.set"),
        (InputKind::Bool, InputValue::Number(_)) => rule!("input.set"),
        (InputKind::Bool, InputValue::Bool(_)) => rule!("input.set"),
        (InputKind::Bool, InputValue::Text(_)) => rule!("input.set"),
        (InputKind::Text, InputValue::Text(_)) => rule!("input.set"),
        (InputKind::Text, _) => rule!("input.set"),
    }
    rule!("number.non-finite", degenerate if kind == InputKind::Number && !value.to_number().is_finite());
    rule!("number.double", degenerate if matches!(value, InputValue::Number(number) if number.abs() > 1e15));
}

/// A state whose transitions are looked at.
pub(super) fn on_complete(state: &State) {
    rule!("transition.on-complete", if state.on_complete.is_some());
}

/// A transition that is considered.
pub(super) fn exit_time(Transition { exit_time, conditions, .. }: &Transition) {
    rule!("transition.conditions");
    rule!("transition.exit-time");
    rule!("transition.exit-time", if exit_time.is_some());
    rule!("transition.exit-time", if exit_time.is_some() && !conditions.is_empty());
    rule!("transition.exit-time", if exit_time.is_some_and(|time| time != 1.0));
}

/// The transitions from any state that would lead back to `current`.
pub(super) fn from_any(layer: &Layer, current: Option<StateId>, inputs: &InputValues) {
    for transition in layer.from_any.iter().filter(|it| Some(it.to) == current) {
        rule!("transition.self", if transition.conditions.iter().all(|it| inputs.holds(it)));
    }
}

/// A condition that is tested on `value`.
pub(super) fn condition(test: &Test, value: &InputValue) {
    use InputValue::Number;
    let is_at = |other: &f64| value.to_number() == *other;
    match test {
        Test::Fired => return rule!("input.trigger"),
        Test::Text { is_equal: true, .. } => rule!("transition.conditions"),
        Test::Text { is_equal: false, .. } => rule!("transition.conditions"),
        Test::Equal(Number(_)) => rule!("transition.conditions"),
        Test::Equal(_) => rule!("transition.conditions"),
        Test::NotEqual(_) => rule!("transition.conditions"),
        Test::Less(_) => rule!("transition.conditions"),
        Test::LessOrEqual(_) => rule!("transition.conditions"),
        Test::Greater(_) => rule!("transition.conditions"),
        Test::GreaterOrEqual(_) => rule!("transition.conditions"),
    }
    rule!("transition.conditions");
    match test {
        Test::Equal(other) | Test::NotEqual(other) => {
            let gap = (value.to_number() - other.to_number()).abs();
            rule!("transition.conditions", if gap > 0.0 && gap < 1e-6);
            rule!("transition.conditions", degenerate if discriminant(value) != discriminant(other));
        }
        Test::Less(other)
        | Test::LessOrEqual(other)
        | Test::Greater(other)
        | Test::GreaterOrEqual(other) => {
            rule!("transition.conditions", if is_at(other));
            rule!("transition.conditions", if !matches!(value, Number(_)));
            rule!("number.non-finite", degenerate if other.is_nan() || value.to_number().is_nan());
        }
        Test::Fired | Test::Text { .. } => {}
    }
}
