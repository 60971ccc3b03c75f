//! The timelines, constraints, bindings and scripts that act on a culprit, and the rules that they bring in.

use serde_json::Value;

use super::outline::{Constraint, find};
use super::playing::Clip;
use super::words::{listed, name, quoted, text};
use super::{Cause, Scene};
use crate::json::items;

/// How many animations are named of those that key one culprit.
const SHOWN_CLIPS: usize = 4;

impl Cause {
    /// Adds rules, as less likely than those before.
    pub(super) fn suspect(&mut self, rules: impl IntoIterator<Item = &'static str>) {
        for rule in rules {
            if !self.rules.contains(&rule) && self.rules.len() < super::rules::SHOWN_RULES {
                self.rules.push(rule);
            }
        }
    }

    /// Names the playing timelines that `acts` picks.
    pub(super) fn add_timelines(
        &mut self,
        scene: &Scene<'_>,
        what: &str,
        acts: impl Fn(&Value) -> bool,
    ) {
        let mut seen = Vec::new();
        let mut rules = Vec::new();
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
            if !matches!(clip.rule, "track.time" | "state.time") {
                rules.push((1, clip.rule));
            }
            rules.extend(timelines.iter().flat_map(|timeline| timeline_rules(timeline, clip)));
            rules.extend(scene.playing.has_stepped.then_some((3, clip.rule)));
        }
        rules.sort_by_key(|&(rank, _)| rank);
        self.suspect(rules.into_iter().map(|(_, rule)| rule));
    }

    /// Names the bindings of the running machine that write to `object`.
    pub(super) fn add_bindings(&mut self, scene: &Scene<'_>, object: &Value, rule: &'static str) {
        let Some(machine) = scene.playing.machine else { return };
        for binding in items(&machine["bindings"]).iter().filter(|it| it["object"] == object["id"])
        {
            let input = name(find(items(&machine["inputs"]), "id", &binding["input"]));
            self.details.push(format!(
                "{} of {} is bound to input {input}",
                text(&binding["property"]),
                name(object)
            ));
            self.suspect([rule]);
        }
    }

    /// Names the scripts that have the culprit's name in a string, while a machine runs.
    pub(super) fn add_scripts(&mut self, scene: &Scene<'_>, object: &Value, rule: &'static str) {
        let Some(word) = object["name"].as_str().filter(|_| scene.playing.machine.is_some()) else {
            return;
        };
        let mentions = |code: &str| {
            ['"', '\''].iter().any(|quote| code.contains(&format!("{quote}{word}{quote}")))
        };
        let scripts = items(&scene.outline.document["scripts"]).iter();
        for script in scripts.filter(|it| it["code"].as_str().is_some_and(mentions)) {
            self.details.push(format!("named in script {}", name(script)));
            self.suspect([rule]);
        }
    }

    /// Names a constraint that moves the culprit.
    pub(super) fn add_constraint(&mut self, scene: &Scene<'_>, constraint: Constraint<'_>) {
        let (outline, Constraint { kind, fields }) = (scene.outline, constraint);
        let target = match (kind, outline.find_bone(&fields["target"])) {
            ("path", _) => format!(" along slot {}", name(outline.slot("id", &fields["target"]))),
            (_, Some(bone)) => {
                let is_off = scene.within("bones").any(|it| super::index_at(it, 1) == Some(bone));
                let verdict = if is_off { "off with it" } else { "right" };
                format!(", whose target {} is {verdict}", outline.bone_name(bone))
            }
            (_, None) => String::new(),
        };
        self.details.push(format!("moved by {kind} constraint {}{target}", name(fields)));
        self.suspect(constraint_rules(constraint));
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
        _ => format!("{property} ({})", super::words::count(keys.len(), "key")),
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

/// The rules of a timeline, each with a rank: the rarer a rule is in use, the more its use says.
fn timeline_rules(timeline: &Value, clip: &Clip<'_>) -> Vec<(u8, &'static str)> {
    let own = match (timeline["target"].as_str(), timeline["property"].as_str()) {
        (Some("deform"), _) => (1, "mesh.deform"),
        (Some("sequence"), _) => (1, "sequence.keyed"),
        (_, Some("emitting")) => return vec![(2, "particles.keyed")],
        (Some("particles"), _) => (2, "particles.keyed"),
        (Some("drawOrder"), _) => return vec![(0, "draw.order")],
        (_, Some("attachment")) => return vec![(0, "timeline.switch"), (2, "timeline.search")],
        (_, Some("inherit")) => return vec![(1, "timeline.inherit")],
        (_, Some("color")) => (1, "timeline.color"),
        (_, Some("dark")) => (1, "timeline.dark"),
        (Some("bone"), Some("rotation")) => (2, "timeline.bone.rotation"),
        (Some("bone"), _) => (2, "timeline.bone"),
        _ => (2, "constraint.values"),
    };
    let curves = active_keys(timeline, clip).iter().filter_map(|key| match &key["curve"] {
        Value::Array(_) => Some((0, "timeline.bezier")),
        // Nearly every timeline has these somewhere, so they count only where the key is known.
        _ if clip.time.is_none() => None,
        curve if curve == "stepped" => Some((2, "timeline.stepped")),
        _ => Some((4, "timeline.linear")),
    });
    curves.chain([own]).collect()
}

fn constraint_rules(Constraint { kind, fields }: Constraint<'_>) -> Vec<&'static str> {
    let is_on = |key: &str| fields[key] == true || fields[key].as_f64().is_some_and(|it| it != 0.0);
    let stretches = is_on("stretch") || is_on("compress");
    let is_mapped = !items(&fields["map"]).is_empty();
    let candidates: &[(bool, &'static str)] = match kind {
        "ik" if items(&fields["bones"]).len() == 1 => {
            &[(true, "ik.one-bone.aim"), (stretches, "ik.one-bone.stretch")]
        }
        "ik" => &[
            (true, "ik.two-bone.solve"),
            (is_on("softness"), "ik.two-bone.softness"),
            (stretches, "ik.two-bone.stretch"),
        ],
        "transform" if is_mapped => &[(true, "transform.map")],
        "transform" => match (is_on("local"), is_on("relative")) {
            (true, true) => &[(true, "transform.local.relative")],
            (true, false) => &[(true, "transform.local")],
            (false, true) => &[(true, "transform.world.relative")],
            (false, false) => &[
                (is_on("mixRotate"), "transform.world.rotate"),
                (is_on("mixTranslate"), "transform.world.translate"),
                (is_on("mixScale"), "transform.world.scale"),
                (is_on("mixShear"), "transform.world.shear"),
            ],
        },
        "path" => &[
            (true, "path.length"),
            (fields["rotateMode"] == "tangent", "path.rotate.tangent"),
            (fields["rotateMode"] == "chain", "path.rotate.chain"),
            (fields["rotateMode"] == "chainScale", "path.rotate.chain-scale"),
        ],
        _ => &[(true, "physics.spring"), (true, "physics.clock")],
    };
    candidates.iter().filter(|(applies, _)| *applies).map(|&(_, rule)| rule).take(2).collect()
}
