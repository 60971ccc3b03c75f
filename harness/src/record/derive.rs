//! The cases of a document that has none yet.

use openbone_runtime::{Document, Instance, Rig, js};
use serde_json::Value;

use super::{RecordError, in_case};
use crate::json::items;
use crate::recording::{Action, Case, CaseKind, DT, PointerKind, number};

/// The cases that upstream's generator gives a document: the setup pose in each skin, each animation in each skin,
/// and a run of each state machine that changes every input and presses every listener.
pub fn derive_cases(document: &Document) -> Result<Vec<Case>, RecordError> {
    derive(document, Instance::new)
}

/// The same for a recording in which no script runs.
pub fn derive_cases_without_scripts(document: &Document) -> Result<Vec<Case>, RecordError> {
    derive(document, Instance::without_scripts)
}

fn derive(
    document: &Document,
    instantiate: fn(&Rig) -> Instance,
) -> Result<Vec<Case>, RecordError> {
    let rig = Rig::new(document).map_err(|error| RecordError::Play(error.to_string()))?;
    let mut skins: Vec<Option<String>> = rig.skins().map(|name| Some(name.to_owned())).collect();
    if skins.is_empty() {
        skins.push(None);
    }
    let label =
        |skin: &Option<String>| skin.as_ref().map(|name| format!(":{name}")).unwrap_or_default();

    let mut cases = Vec::new();
    for skin in &skins {
        cases.push(Case::new(
            format!("setup{}", label(skin)),
            CaseKind::Setup { skin: skin.clone(), duration: 0.0 },
        ));
    }
    for animation in rig.animations() {
        // Half as long again as the animation, so that it wraps.
        let duration = whole_steps((animation.duration * 1.5).clamp(1.0, 4.0));
        for skin in &skins {
            let kind = CaseKind::Animation {
                skin: skin.clone(),
                animation: animation.name.to_owned(),
                duration,
            };
            cases.push(Case::new(format!("animation:{}{}", animation.name, label(skin)), kind));
        }
    }
    let source = document.to_value();
    for machine in rig.state_machines() {
        let name = format!("stateMachine:{}", machine.name);
        let actions = derive_actions(instantiate(&rig), &source, machine.name)
            .map_err(|error| in_case(&name, error))?;
        let duration =
            whole_steps((actions.iter().map(Action::t).fold(0.0, f64::max) + 1.5).min(10.0));
        let state_machine = machine.name.to_owned();
        cases.push(Case::new(
            name,
            CaseKind::StateMachine { skin: None, state_machine, duration, actions },
        ));
    }
    Ok(cases)
}

fn whole_steps(seconds: f64) -> f64 {
    number::round(js::round(seconds / DT) * DT)
}

/// One input or listener a second, from half a second on.
fn derive_actions(
    mut instance: Instance,
    document: &Value,
    name: &str,
) -> Result<Vec<Action>, openbone_runtime::Error> {
    let machine = items(&document["stateMachines"])
        .iter()
        .find(|it| it["name"] == name)
        .unwrap_or(&Value::Null);
    let mut actions = Vec::new();
    let mut t = 0.5;
    for input in items(&machine["inputs"]) {
        let name = input["name"].as_str().unwrap_or_default();
        let set = |t, value| Action::Input { t, input: name.to_owned(), value };
        match input["type"].as_str() {
            Some("trigger") => actions.push(Action::Fire { t, fire: name.to_owned() }),
            Some("bool") => actions.push(set(t, is_falsy(&input["default"]).into())),
            Some("number") => actions.extend([set(t, 0.5.into()), set(t + 0.5, 1.into())]),
            _ => actions.push(set(t, "test".into())),
        }
        t += 1.0;
    }

    instance.use_state_machine(name)?;
    instance.advance(0.0)?;
    let slots = items(&document["skeleton"]["slots"]);
    for listener in items(&machine["listeners"]) {
        let slot =
            listener["slot"].as_str().filter(|&id| slots.iter().any(|slot| slot["id"] == id));
        let Some(polygon) = slot.map(|id| instance.hit_polygon(id)).transpose()?.flatten() else {
            continue;
        };
        let mean = |axis: usize| {
            polygon.iter().map(|point| f64::from(point[axis])).sum::<f64>() / polygon.len() as f64
        };
        let [x, y] = [0, 1].map(|axis| number::round(mean(axis)));
        if x.is_finite() && y.is_finite() {
            let press =
                [(t, PointerKind::Move), (t, PointerKind::Down), (t + 0.1, PointerKind::Up)];
            actions.extend(press.map(|(t, pointer)| Action::Pointer { t, pointer, x, y }));
        }
        t += 1.0;
    }
    Ok(actions)
}

fn is_falsy(value: &Value) -> bool {
    value.is_null() || *value == false || *value == "" || value.as_f64() == Some(0.0)
}
