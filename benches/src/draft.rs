//! Puts a document together.

use std::collections::BTreeMap;
use std::ops::Range;

use openbone_runtime::primitives::Rng;
use serde_json::{Value, json};

const DURATION: f64 = 2.0;
const WHITE_PIXEL: &str = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAAC0lEQVR4nGP4DwQACfsD/fteaysAAAAASUVORK5CYII=";

/// A document in the making. Bone `n` has the id `b<n>`, and slot `n` the id `s<n>`.
pub(crate) struct Draft {
    random: Rng,
    /// The share of keys that have a Bézier curve.
    curved: f64,
    /// The members of each list, as text, since a tree of values for 100,000 bones takes gigabytes.
    lists: BTreeMap<&'static str, String>,
}

impl Draft {
    pub(crate) fn new(curved: f64) -> Self {
        Self { random: Rng::new(1), curved, lists: BTreeMap::new() }
    }

    /// A number within `spread` of `centre`, with as few digits as an editor would save.
    pub(crate) fn around(&mut self, centre: f64, spread: f64) -> f64 {
        ((centre + spread * (2.0 * self.random.next_unit() - 1.0)) * 1e3).round() / 1e3
    }

    pub(crate) fn numbers(&mut self, count: usize, centre: f64, spread: f64) -> Vec<f64> {
        (0..count).map(|_| self.around(centre, spread)).collect()
    }

    /// Adds to one of the lists that [`finish`](Self::finish) writes.
    pub(crate) fn push(&mut self, list: &'static str, member: impl ToString) {
        let text = self.lists.entry(list).or_default();
        text.push_str(if text.is_empty() { "" } else { "," });
        text.push_str(&member.to_string());
    }

    pub(crate) fn bone(&mut self, bone: usize, parent: Option<usize>, [x, y, rotation]: [f64; 3]) {
        let (id, parent) = (format!("b{bone}"), parent.map(|parent| format!("b{parent}")));
        let bone = json!({
            "id": id, "name": id, "parent": parent, "length": 12, "x": x, "y": y, "rotation": rotation,
            "scaleX": 1, "scaleY": 1, "shearX": 0, "shearY": 0, "inherit": "normal",
        });
        self.push("bones", bone);
    }

    pub(crate) fn slot(&mut self, slot: usize, bone: usize, mut attachment: Value) {
        let (id, bone) = (format!("s{slot}"), format!("b{bone}"));
        attachment["name"] = "part".into();
        self.push("attachments", format_args!(r#""{id}":{{"part":{attachment}}}"#));
        let slot = json!({"id": id, "name": id, "bone": bone, "color": "#ffffff", "attachment": "part", "blend": "normal"});
        self.push("slots", slot);
    }

    /// A slot with a region, on the bone of the same number.
    pub(crate) fn region(&mut self, bone: usize) {
        let region = json!({
            "type": "region", "image": "image", "x": 6, "y": 0, "rotation": 0, "scaleX": 1, "scaleY": 1,
            "width": 14, "height": 6, "color": "#ffffff",
        });
        self.slot(bone, bone, region);
    }

    /// An attachment without weights.
    pub(crate) fn mesh(&mut self, vertices: usize) -> Value {
        let triangles: Vec<usize> = (2..vertices).flat_map(|i| [i - 2, i - 1, i]).collect();
        json!({
            "type": "mesh", "image": "image", "vertices": self.numbers(2 * vertices, 0.0, 50.0),
            "uvs": self.numbers(2 * vertices, 0.5, 0.5), "triangles": triangles, "hull": 3, "color": "#ffffff",
        })
    }

    /// One of a vertex's `count` weights.
    pub(crate) fn influence(&mut self, bone: usize, count: usize) -> Value {
        json!({"bone": id(bone), "x": self.around(0.0, 9.0), "y": self.around(0.0, 9.0), "weight": 1.0 / count as f64})
    }

    /// Adds a slot with a path to `bone`, and gives a constraint that puts `followers` on it.
    pub(crate) fn path(&mut self, bone: usize, knots: u32, followers: Range<usize>) -> Value {
        let points: Vec<f64> =
            (0..3 * knots).flat_map(|i| [f64::from(i) * 10.0, self.around(0.0, 20.0)]).collect();
        self.slot(
            bone,
            bone,
            json!({"type": "path", "vertices": points, "closed": false, "color": "#ffffff"}),
        );
        json!({
            "bones": ids(followers), "target": format!("s{bone}"),
            "positionMode": "percent", "spacingMode": "length", "rotateMode": "chain",
            "offsetRotation": 0, "position": 0.1, "spacing": 0, "mixRotate": 1, "mixX": 1, "mixY": 1,
        })
    }

    /// A timeline for a slot's opacity.
    pub(crate) fn fade(&mut self, slot: usize) {
        let color =
            |draft: &mut Self| format!("#ffffff{:02x}", draft.around(200.0, 55.0) as u8).into();
        self.timeline(["slot", &format!("s{slot}"), "color"], color);
    }

    /// A timeline of one key.
    pub(crate) fn constant(&mut self, of: [&str; 3], value: f64) {
        self.keys(of, &[json!({"time": 0, "value": value, "curve": "linear"})]);
    }

    /// Five keys at uneven times, so that no two timelines change keys in step.
    pub(crate) fn timeline(&mut self, of: [&str; 3], value: impl Fn(&mut Self) -> Value) {
        let times =
            [0.0, self.around(0.5, 0.2), self.around(1.0, 0.2), self.around(1.5, 0.2), DURATION];
        let keys = times.map(|time| {
            let is_curved = self.random.next_unit() < self.curved;
            let handles = json!([self.around(0.4, 0.2), 0, self.around(0.6, 0.3), 1]);
            json!({"time": time, "value": value(self), "curve": if is_curved { handles } else { "linear".into() }})
        });
        self.keys(of, &keys);
    }

    fn keys(&mut self, [target, id, property]: [&str; 3], keys: &[Value]) {
        let mut timeline = json!({"target": target, "id": id, "property": property, "keys": keys});
        if target == "deform" {
            timeline["attachment"] = "part".into();
        }
        self.push("timelines", timeline);
    }

    /// The document as JSON. Its animations `move` and `twin` have the same timelines, and it has the
    /// second only if a state machine is there to mix them.
    pub(crate) fn finish(self) -> Vec<u8> {
        let list = |name| self.lists.get(name).map_or("", String::as_str);
        let fields = |names: &[&'static str]| {
            names
                .iter()
                .map(|&name| format!(r#""{name}":[{}]"#, list(name)))
                .collect::<Vec<_>>()
                .join(",")
        };
        let animation = |name| {
            format!(
                r#"{{"id":"{name}","name":"{name}","duration":{DURATION},{}}}"#,
                fields(&["timelines", "events"])
            )
        };
        let twin = if list("stateMachines").is_empty() {
            String::new()
        } else {
            format!(",{}", animation("twin"))
        };
        let parts = [
            r#"{"format":"openbone","version":1,"name":"benchmark","width":1000,"height":800,"#,
            r#""originX":500,"originY":400,"background":null,"fps":30,"#,
            &format!(
                r#""images":[{{"id":"image","name":"part","src":"{WHITE_PIXEL}","width":1,"height":1}}],"#
            ),
            &format!(
                r#""skeleton":{{{},"#,
                fields(&["bones", "slots", "ik", "transform", "path", "physics", "sliders"])
            ),
            &format!(
                r#""skins":[{{"id":"skin","name":"default","attachments":{{{}}}}}]}},"#,
                list("attachments")
            ),
            &format!(r#""animations":[{}{twin}],"#, animation("move")),
            &fields(&["events", "stateMachines", "scripts"]),
            "}",
        ];
        parts.concat().into_bytes()
    }
}

pub(crate) fn id(bone: usize) -> String {
    format!("b{bone}")
}

pub(crate) fn ids(bones: impl Iterator<Item = usize>) -> Vec<String> {
    bones.map(id).collect()
}

pub(crate) fn named(number: usize, mut constraint: Value) -> Value {
    constraint["id"] = format!("c{number}").into();
    constraint["name"] = constraint["id"].clone();
    constraint
}
