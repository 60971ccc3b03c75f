//! Finds what is wrong with inputs and states, which come before the pose, and with the other outputs of a step.

use serde_json::Value;

use super::outline::find;
use super::words::{self, listed, name, quoted};
use super::{Cause, Culprit, Scene, index_at, key_at};
use crate::compare::Difference;
use crate::json::items;

/// A wrong input, or else the wrong states. Whatever else differs may follow from them.
pub(super) fn causes(scene: &Scene<'_>) -> Vec<Cause> {
    let is_about = |kind: &str| {
        let of_kind = |report: &&Value| report["type"] == kind;
        let [expected, actual] = first_items(scene, "reports")?;
        // One report too few makes the next one stand in its place.
        [expected, actual].into_iter().find(of_kind)
    };
    if let Some(report) = is_about("inputChange") {
        let headline = format!("input {} changes wrongly", quoted(&report["name"]));
        let mut cause = list_cause(scene, "reports", headline, &["input.set", "input.trigger"]);
        if let Some(machine) = scene.playing.machine {
            add_listeners(
                &mut cause,
                machine,
                find(items(&machine["inputs"]), "name", &report["name"]),
            );
        }
        cause.add_scripts(scene, report, "script.inputs");
        cause.suspect(["state.enter"]);
        return vec![cause];
    }
    let states: Vec<Cause> = scene.within("states").map(|it| state(scene, it)).collect();
    match is_about("stateChange").filter(|_| states.is_empty()) {
        Some(report) => {
            let headline =
                format!("layer {} reports the wrong change of state", quoted(&report["layer"]));
            vec![list_cause(
                scene,
                "reports",
                headline,
                &["transition.exit-time", "transition.hops", "transition.self"],
            )]
        }
        None => states,
    }
}

/// Events, sounds, logs and query results. The last two read the pose, so they count only if that is right.
pub(super) fn outputs(scene: &Scene<'_>, is_pose_right: bool) -> Vec<Cause> {
    let mut causes = Vec::new();
    if let Some([expected, actual]) = first_items(scene, "events") {
        let (headline, rules): (_, &[_]) = match (expected, actual) {
            (Value::Null, extra) => (
                format!("event {} fires, and should not", name(extra)),
                &["event.crossing", "event.loop"],
            ),
            _ if expected["name"] == actual["name"] => {
                (format!("event {} is wrong", name(expected)), &["event.payload"])
            }
            _ => (
                format!("event {} does not fire in its turn", name(expected)),
                &["event.crossing", "event.loop"],
            ),
        };
        causes.push(list_cause(scene, "events", headline, rules));
    } else if let Some([expected, actual]) = first_items(scene, "audio") {
        let command = if expected.is_null() { actual } else { expected };
        let headline = format!("an audio command `{}` is wrong", words::text(&command["type"]));
        causes.push(list_cause(scene, "audio", headline, audio_rules(command)));
    }
    if is_pose_right && scene.differs_in("reports") {
        let headline = "a script reports something else".into();
        causes.push(list_cause(
            scene,
            "reports",
            headline,
            &["script.hooks", "script.values", "script.errors"],
        ));
    }
    causes.extend(scene.within("bounds").next().filter(|_| is_pose_right).map(bounds));
    causes
}

/// Both sides of the first item in which a list differs. One that is absent is null.
fn first_items<'a>(scene: &Scene<'a>, field: &'a str) -> Option<[&'a Value; 2]> {
    scene.within(field).next()?;
    let sides = [scene.expected, scene.actual];
    let shorter = scene.expected.list(field).len().min(scene.actual.list(field).len());
    let index = scene.within(field).find_map(|it| index_at(it, 1)).unwrap_or(shorter);
    Some(sides.map(|sample| &sample.0[field][index]))
}

fn list_cause(
    scene: &Scene<'_>,
    field: &'static str,
    headline: String,
    rules: &[&'static str],
) -> Cause {
    let show = |item: &Value| if item.is_null() { "nothing".into() } else { words::excerpt(item) };
    let [expected, actual] = first_items(scene, field).unwrap_or([&Value::Null; 2]);
    let mut details = vec![format!("expected {}", show(expected)), format!("got {}", show(actual))];
    let first = scene.by_item(field).into_iter().next();
    if let Some((_, differences)) = first.filter(|(_, it)| it.len() == 1 && it[0].path.len() > 2) {
        details.push(format!(
            "{}: {}",
            words::place_below(differences[0], 2),
            differences[0].mismatch
        ));
    }
    Cause { culprit: Culprit::Field(field.into()), headline, details, rules: rules.to_vec() }
}

fn add_listeners(cause: &mut Cause, machine: &Value, input: &Value) {
    let sets_it = |listener: &&Value| {
        !input.is_null()
            && items(&listener["actions"]).iter().any(|action| action["input"] == input["id"])
    };
    for listener in items(&machine["listeners"]).iter().filter(sets_it).take(3) {
        cause.details.push(format!(
            "set by listener {} on {}",
            name(listener),
            words::text(&listener["event"])
        ));
        cause.suspect(["listener.pointer", "bounds.hit"]);
    }
}

fn state(scene: &Scene<'_>, difference: &Difference) -> Cause {
    let layer_name = key_at(difference, 1).unwrap_or_default();
    let mut cause = Cause {
        headline: format!("layer {} is in the wrong state", quoted(&layer_name.into())),
        ..super::plain(difference)
    };
    let machine = scene.playing.machine.unwrap_or(&Value::Null);
    let layer = find(items(&machine["layers"]), "name", &layer_name.into());
    let states = items(&layer["states"]);
    let [expected, actual] =
        [scene.expected, scene.actual].map(|it| find(states, "name", &it.0["states"][layer_name]));
    // Either the port has missed a transition or it has taken one too many, and both lead into one of the two states.
    let mut transitions = Vec::from_iter(
        items(&layer["transitions"])
            .iter()
            .filter(|it| it["to"] == expected["id"] || it["to"] == actual["id"]),
    );
    transitions.sort_by_key(|it| it["from"] != expected["id"] && it["from"] != actual["id"]);
    for transition in transitions.iter().take(3) {
        cause.details.push(transition_line(machine, states, transition));
        cause.suspect(
            (!items(&transition["conditions"]).is_empty()).then_some("transition.conditions"),
        );
        cause.suspect(transition["exitTime"].is_number().then_some("transition.exit-time"));
    }
    let completes = [expected, actual].iter().any(|state| state["onComplete"].is_string());
    cause.suspect(completes.then_some("transition.on-complete"));
    cause.suspect([if scene.playing.has_stepped {
        "transition.priority"
    } else {
        "machine.start"
    }]);
    cause
}

fn transition_line(machine: &Value, states: &[Value], transition: &Value) -> String {
    let end = |key: &str| match find(states, "id", &transition[key]) {
        Value::Null => words::text(&transition[key]),
        state => name(state),
    };
    let conditions = items(&transition["conditions"]).iter().map(|condition| {
        let input = find(items(&machine["inputs"]), "id", &condition["input"]);
        match input["type"] == "trigger" {
            true => format!("{} fires", name(input)),
            false => format!(
                "{} {} {}",
                name(input),
                words::text(&condition["op"]),
                words::excerpt(&condition["value"])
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

fn audio_rules(command: &Value) -> &'static [&'static str] {
    let source = command["source"].as_str().unwrap_or_default();
    match (command["type"].as_str(), source.split(':').next()) {
        (Some("mix"), _) => &["audio.mute", "audio.mute.input"],
        (Some("stop" | "fade"), _) => &["audio.owner.track", "audio.owner.state", "audio.lifetime"],
        (_, Some("key")) => &["event.crossing", "audio.play", "audio.loop", "audio.resolve"],
        (_, Some("event")) => &["audio.event", "audio.resolve"],
        (_, Some("state")) => &["audio.state", "audio.resolve"],
        (_, Some("listener")) => &["audio.listener", "audio.resolve"],
        _ => &["audio.play", "audio.loop", "audio.resolve"],
    }
}

fn bounds(difference: &Difference) -> Cause {
    let rule = match key_at(difference, 1) {
        Some("points") => "bounds.point",
        Some("segments") => "bounds.segment",
        Some("aabb" | "aabbs") => "bounds.aabb",
        Some("others") => "bounds.overlap",
        _ => "bounds.boxes",
    };
    Cause { rules: vec![rule], ..super::plain(difference) }
}
