//! Finds what is wrong with inputs and states, which come before the pose, and with the other outputs of a step.

use serde_json::Value;

use super::outline::find;
use super::scene::{Scene, index_at, key_at, plain};
use super::values::{self, listed, name, quoted};
use super::{Culprit, Origin};
use crate::compare::Difference;
use crate::json::items;

/// A wrong input, or else the wrong states. Whatever else differs may follow from them.
pub(super) fn origins(scene: &Scene<'_>) -> Vec<Origin> {
    let is_about = |kind: &str| {
        let of_kind = |report: &&Value| report["type"] == kind;
        let [expected, actual] = first_items(scene, "reports")?;
        // One report too few makes the next one stand in its place.
        [expected, actual].into_iter().find(of_kind)
    };
    if let Some(report) = is_about("inputChange") {
        let headline = format!("input {} changes wrongly", quoted(&report["name"]));
        let mut origin = list_origin(scene, "reports", "inputs", headline);
        if let Some(machine) = scene.playing.machine {
            add_listeners(
                &mut origin,
                machine,
                find(items(&machine["inputs"]), "name", &report["name"]),
            );
        }
        origin.add_scripts(scene, report);
        return vec![origin];
    }
    let states: Vec<Origin> = scene.within("states").map(|it| state(scene, it)).collect();
    match is_about("stateChange").filter(|_| states.is_empty()) {
        Some(report) => {
            let headline =
                format!("layer {} reports the wrong change of state", quoted(&report["layer"]));
            vec![list_origin(scene, "reports", "states", headline)]
        }
        None => states,
    }
}

/// Events, sounds, logs and query results. The last two read the pose, so they count only if that is right.
pub(super) fn outputs(scene: &Scene<'_>, is_pose_right: bool) -> Vec<Origin> {
    let mut origins = Vec::new();
    if let Some([expected, actual]) = first_items(scene, "events") {
        let headline = match (expected, actual) {
            (Value::Null, extra) => format!("event {} fires, and should not", name(extra)),
            _ if expected["name"] == actual["name"] => format!("event {} is wrong", name(expected)),
            _ => format!("event {} does not fire in its turn", name(expected)),
        };
        let mut origin = list_origin(scene, "events", "events", headline);
        let [wanted, given] = [scene.expected, scene.actual]
            .map(|it| it.list("events").iter().map(|event| &event["name"]));
        if wanted.eq(given) {
            origin.signs.push("event.payload");
        }
        origins.push(origin);
    } else if let Some([expected, actual]) = first_items(scene, "audio") {
        let command = if expected.is_null() { actual } else { expected };
        let headline = format!("an audio command `{}` is wrong", values::text(&command["type"]));
        origins.push(list_origin(scene, "audio", "audio", headline));
    }
    if is_pose_right && scene.differs_in("reports") {
        let headline = "a script reports something else".into();
        origins.push(list_origin(scene, "reports", "reports", headline));
    }
    let bounds = Vec::from_iter(scene.within("bounds").filter(|_| is_pose_right));
    // The answers to the queries are found from the boxes, and not from each other.
    match bounds.iter().find(|it| matches!(key_at(it, 1), Some("boxes" | "aabb"))) {
        Some(boxes) => origins.push(plain(boxes)),
        None => {
            let queries = bounds.chunk_by(|a, b| key_at(a, 1) == key_at(b, 1));
            origins.extend(queries.map(|it| plain(it[0])));
        }
    }
    origins
}

/// Both sides of the first item in which a list differs. One that is absent is null.
fn first_items<'a>(scene: &Scene<'a>, field: &'a str) -> Option<[&'a Value; 2]> {
    scene.within(field).next()?;
    let sides = [scene.expected, scene.actual];
    let shorter = scene.expected.list(field).len().min(scene.actual.list(field).len());
    let index = scene.within(field).find_map(|it| index_at(it, 1)).unwrap_or(shorter);
    Some(sides.map(|sample| &sample.value()[field][index]))
}

fn list_origin(scene: &Scene<'_>, field: &'static str, place: &str, headline: String) -> Origin {
    let show = |item: &Value| if item.is_null() { "nothing".into() } else { values::excerpt(item) };
    let [expected, actual] = first_items(scene, field).unwrap_or([&Value::Null; 2]);
    let mut details = vec![format!("expected {}", show(expected)), format!("got {}", show(actual))];
    let first = scene.by_item(field).into_iter().next();
    if let Some((_, differences)) = first.filter(|(_, it)| it.len() == 1 && it[0].path.len() > 2) {
        details.push(format!(
            "{}: {}",
            values::place_below(differences[0], 2),
            differences[0].mismatch
        ));
    }
    Origin { details, ..Origin::new(Culprit::Field(field.into()), place, headline) }
}

fn add_listeners(origin: &mut Origin, machine: &Value, input: &Value) {
    let sets_it = |listener: &&Value| {
        !input.is_null()
            && items(&listener["actions"]).iter().any(|action| action["input"] == input["id"])
    };
    for listener in items(&machine["listeners"]).iter().filter(sets_it).take(3) {
        origin.details.push(format!(
            "set by listener {} on {}",
            name(listener),
            values::text(&listener["event"])
        ));
    }
}

fn state(scene: &Scene<'_>, difference: &Difference) -> Origin {
    let layer_name = key_at(difference, 1).unwrap_or_default();
    let mut origin = Origin {
        headline: format!("layer {} is in the wrong state", quoted(&layer_name.into())),
        place: Some("states".into()),
        ..plain(difference)
    };
    let machine = scene.playing.machine.unwrap_or(&Value::Null);
    let layer = find(items(&machine["layers"]), "name", &layer_name.into());
    let states = items(&layer["states"]);
    let [expected, actual] = [scene.expected, scene.actual]
        .map(|it| find(states, "name", &it.value()["states"][layer_name]));
    // Either the port has missed a transition or it has taken one too many, and both lead into one of the two states.
    let mut transitions = Vec::from_iter(
        items(&layer["transitions"])
            .iter()
            .filter(|it| it["to"] == expected["id"] || it["to"] == actual["id"]),
    );
    transitions.sort_by_key(|it| it["from"] != expected["id"] && it["from"] != actual["id"]);
    origin
        .details
        .extend(transitions.iter().take(3).map(|it| transition_line(machine, states, it)));
    origin
}

fn transition_line(machine: &Value, states: &[Value], transition: &Value) -> String {
    let end = |key: &str| match find(states, "id", &transition[key]) {
        Value::Null => values::text(&transition[key]),
        state => name(state),
    };
    let conditions = items(&transition["conditions"]).iter().map(|condition| {
        let input = find(items(&machine["inputs"]), "id", &condition["input"]);
        match input["type"] == "trigger" {
            true => format!("{} fires", name(input)),
            false => format!(
                "{} {} {}",
                name(input),
                values::text(&condition["op"]),
                values::excerpt(&condition["value"])
            ),
        }
    });
    let exit = transition["exitTime"].as_f64().map(|time| format!("exit time {time}"));
    let conditions = listed(conditions.chain(exit));
    format!(
        "transition {} → {}: {}",
        end("from"),
        end("to"),
        if conditions.is_empty() { "always" } else { &conditions }
    )
}
