//! Keeps a scenario's calls true to its document, after drawing it and after every edit.

use serde_json::{Value, json};

use super::list;

pub(super) fn mend(tree: &mut Value) {
    write_whole_numbers_plainly(tree);
    if let Some(machines) = tree["document"].get_mut("stateMachines").and_then(Value::as_array_mut)
    {
        machines.iter_mut().for_each(drop_actions_on_missing_inputs);
    }
    let mut calls = list(&tree["calls"]).to_vec();
    let mut machine = None;
    calls.retain_mut(|call| {
        let refused = is_refused(&tree["document"], &mut machine, call);
        if refused {
            call["fails"] = json!(true);
        } else if let Some(fields) = call.as_object_mut() {
            fields.shift_remove("fails");
        }
        // The reference leaves the machine before it finds that the animation is missing, whereas a refused call
        // is one that changes nothing.
        !(refused && call["call"] == "play" && machine.is_some())
    });
    tree["calls"] = Value::Array(calls);
}

/// Writes `1.0` as `1`, as JavaScript does.
fn write_whole_numbers_plainly(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(write_whole_numbers_plainly),
        Value::Object(fields) => fields.values_mut().for_each(write_whole_numbers_plainly),
        Value::Number(number) => {
            if let Some(whole) =
                number.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
            {
                *value = json!(whole as i64);
            }
        }
        _ => {}
    }
}

/// Such an action makes the reference throw in the middle of a step.
fn drop_actions_on_missing_inputs(machine: &mut Value) {
    let inputs = machine["inputs"].clone();
    for listener in machine.get_mut("listeners").and_then(Value::as_array_mut).into_iter().flatten()
    {
        if let Some(actions) = listener.get_mut("actions").and_then(Value::as_array_mut) {
            actions.retain(|action| {
                action.get("input").is_none_or(|input| find(&inputs, input).is_some())
            });
        }
    }
}

/// Whether the call names something that the document lacks. `machine` is the one that runs, and follows the call.
fn is_refused<'d>(document: &'d Value, machine: &mut Option<&'d Value>, call: &Value) -> bool {
    let skeleton = &document["skeleton"];
    match call["call"].as_str().unwrap_or_default() {
        name @ ("play" | "setAnimation" | "addAnimation") => {
            let found = find(&document["animations"], &call["animation"]).is_some();
            machine.take_if(|_| found && name == "play");
            !found
        }
        "useStateMachine" => {
            let machines = &document["stateMachines"];
            let found =
                if call["name"] == "" { machines.get(0) } else { find(machines, &call["name"]) };
            *machine = found.or(*machine);
            found.is_none()
        }
        "setInput" | "fire" => {
            machine.and_then(|machine| find(&machine["inputs"], &call["name"])).is_none()
        }
        // A slot whose bone is missing is left out of the skeleton.
        "setText" => !list(&skeleton["slots"]).iter().any(|slot| {
            is_named(slot, &call["slot"])
                && list(&skeleton["bones"]).iter().any(|b| b["id"] == slot["bone"])
        }),
        _ => false,
    }
}

fn find<'d>(items: &'d Value, name: &Value) -> Option<&'d Value> {
    list(items).iter().find(|item| is_named(item, name))
}

fn is_named(item: &Value, name: &Value) -> bool {
    item["id"] == *name || item["name"] == *name
}
