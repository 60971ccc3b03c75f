//! The timelines, constraints, bindings and scripts that act on a culprit.

use openbone_words::counted;
use serde_json::Value;

use super::Origin;
use super::outline::{Constraint, find};
use super::playing::Clip;
use super::scene::{Scene, index_at};
use super::values::{listed, name, quoted, text};
use crate::json::items;

/// How many animations are named of those that key one culprit.
const SHOWN_CLIPS: usize = 4;

impl Origin {
    /// Names the playing timelines that `acts` picks.
    pub(super) fn add_timelines(
        &mut self,
        scene: &Scene<'_>,
        what: &str,
        acts: impl Fn(&Value) -> bool,
    ) {
        let mut seen = Vec::new();
        // The latest call is the likeliest to matter.
        for clip in scene.playing.clips.iter().rev() {
            let timelines =
                Vec::from_iter(items(&clip.animation["timelines"]).iter().filter(|it| acts(it)));
            let identity = (&clip.animation["id"], clip.slider);
            if timelines.is_empty() || seen.contains(&identity) || seen.len() == SHOWN_CLIPS {
                continue;
            }
            seen.push(identity);
            let slider =
                clip.slider.map(|it| format!(" through slider {}", name(it))).unwrap_or_default();
            let keyed = listed(timelines.iter().map(|timeline| keyed(timeline, clip)));
            self.details.push(format!(
                "{what}keyed by animation {}{slider}: {keyed}",
                name(clip.animation)
            ));
        }
    }

    /// Names the bindings of the running machine that write to `object`.
    pub(super) fn add_bindings(&mut self, scene: &Scene<'_>, object: &Value) {
        let Some(machine) = scene.playing.machine else { return };
        for binding in items(&machine["bindings"]).iter().filter(|it| it["object"] == object["id"])
        {
            let input = name(find(items(&machine["inputs"]), "id", &binding["input"]));
            self.details.push(format!(
                "{} of {} is bound to input {input}",
                text(&binding["property"]),
                name(object)
            ));
        }
    }

    /// Names the scripts that have the culprit's name in a string, while a machine runs.
    pub(super) fn add_scripts(&mut self, scene: &Scene<'_>, object: &Value) {
        let Some(word) = object["name"].as_str().filter(|_| scene.playing.machine.is_some()) else {
            return;
        };
        let mentions = |code: &str| {
            ['"', '\''].iter().any(|quote| code.contains(&format!("{quote}{word}{quote}")))
        };
        let scripts = items(&scene.outline.document["scripts"]).iter();
        for script in scripts.filter(|it| it["code"].as_str().is_some_and(mentions)) {
            self.details.push(format!("named in script {}", name(script)));
        }
    }

    /// Names a constraint that moves the culprit.
    pub(super) fn add_constraint(&mut self, scene: &Scene<'_>, constraint: Constraint<'_>) {
        let (outline, Constraint { kind, fields }) = (scene.outline, constraint);
        let target = match (kind, outline.find_bone(&fields["target"])) {
            ("path", _) => format!(" along slot {}", name(outline.slot("id", &fields["target"]))),
            (_, Some(bone)) => {
                let is_off = scene.within("bones").any(|it| index_at(it, 1) == Some(bone));
                let verdict = if is_off { "off with it" } else { "right" };
                format!(", whose target {} is {verdict}", outline.bone_name(bone))
            }
            (_, None) => String::new(),
        };
        self.details.push(format!("moved by {kind} constraint {}{target}", name(fields)));
    }
}

/// A timeline's property, and where the clip is among its keys.
fn keyed(timeline: &Value, clip: &Clip<'_>) -> String {
    let property = match text(&timeline["target"]).as_str() {
        target @ ("deform" | "sequence") => {
            format!("{target} of {}", quoted(&timeline["attachment"]))
        }
        "drawOrder" => "draw order".into(),
        _ => text(&timeline["property"]),
    };
    let keys = items(&timeline["keys"]);
    match (clip.time, active_keys(timeline, clip)) {
        (Some(time), [key]) => {
            let curve = match &key["curve"] {
                Value::Array(_) => "Bézier".into(),
                Value::Null => "linear".into(),
                curve => text(curve),
            };
            format!("{property} (at {time:.4} s, {curve} from the key at {} s)", text(&key["time"]))
        }
        (Some(time), []) => format!("{property} (at {time:.4} s, outside its keys)"),
        _ => format!("{property} ({})", counted(keys.len(), "key")),
    }
}

/// The keys whose curve may be in use.
fn active_keys<'a>(timeline: &'a Value, clip: &Clip<'_>) -> &'a [Value] {
    let keys = items(&timeline["keys"]);
    let spans = &keys[..keys.len().saturating_sub(1)];
    let Some(time) = clip.time else { return spans };
    let last = keys.iter().rposition(|key| key["time"].as_f64().is_some_and(|start| start <= time));
    last.and_then(|last| spans.get(last..=last)).unwrap_or_default()
}
