//! Finds the bones that are off although all that they depend on is right.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use super::outline::Constraint;
use super::scene::{Scene, index_at};
use super::{Culprit, Origin, aspects, values};
use crate::compare::{Difference, Level, compare};
use crate::json::items;
use crate::recording::Sample;

const COMPONENTS: [&str; 6] = ["a", "b", "c", "d", "x", "y"];
/// A bone that is within the tolerances is still to blame for an error of which it makes at least this share.
const BLAMED_SHARE: f64 = 0.25;
/// What rounding both sides to four decimals can do.
const ROUNDING: f64 = 1.0001e-4;

/// How far something is off.
#[derive(Clone, Copy)]
pub(super) struct Drift {
    /// Where it should be.
    pub at: [f64; 2],
    /// The error of its position.
    pub shift: f64,
    /// The error of its axes, relative to their length.
    pub turn: f64,
}

impl Drift {
    /// How far it displaces a point at this distance.
    fn reach(self, distance: f64) -> f64 {
        self.shift + self.turn * distance
    }
}

/// The bones of a scene, and those found guilty so far.
pub(super) struct Pose<'s, 'a> {
    scene: &'s Scene<'a>,
    constraints: HashMap<usize, Vec<Constraint<'a>>>,
    /// The bones that the comparer rejects.
    off: BTreeMap<usize, Vec<&'a Difference>>,
    /// Errors up to this size may be those of rounding.
    noise: f64,
    visited: BTreeSet<usize>,
    culprits: BTreeSet<usize>,
}

impl<'s, 'a> Pose<'s, 'a> {
    pub fn new(scene: &'s Scene<'a>) -> Self {
        let mut pose = Self {
            scene,
            constraints: scene.outline.constraints(),
            off: scene.by_item("bones").into_iter().collect(),
            noise: if is_rounded(scene.expected) || is_rounded(scene.actual) {
                ROUNDING
            } else {
                0.0
            },
            visited: BTreeSet::new(),
            culprits: BTreeSet::new(),
        };
        // Without the tree, only the first is sure to have no wrong ancestor.
        let starts = if scene.outline.is_missing() { 1 } else { usize::MAX };
        for bone in Vec::from_iter(pose.off.keys().copied().take(starts)) {
            pose.climb(bone);
        }
        pose
    }

    pub fn is_off(&self) -> bool {
        !self.off.is_empty()
    }

    /// Whether one of these bones accounts for a drift. If so, it or a bone behind it becomes a culprit.
    pub fn takes_blame(&mut self, bones: &[usize], drift: Option<Drift>) -> bool {
        let guilty = bones.iter().find(|&&bone| self.accounts_for(bone, drift));
        guilty.inspect(|&&bone| self.climb(bone)).is_some()
    }

    /// Follows an error to its source.
    fn climb(&mut self, mut bone: usize) {
        let mut path = BTreeSet::new();
        while self.visited.insert(bone) {
            path.insert(bone);
            let drift = self.drift(bone);
            let mut sources = self.sources(bone).into_iter().filter(|it| !path.contains(it));
            match sources.find(|&source| self.accounts_for(source, drift)) {
                Some(source) => bone = source,
                None => drop(self.culprits.insert(bone)),
            }
        }
    }

    /// The bones from which a bone is computed. One below it moves with it, and so says nothing.
    fn sources(&self, bone: usize) -> Vec<usize> {
        let outline = self.scene.outline;
        let targets = self.constraints_on(bone).iter().flat_map(|&it| outline.targets(it));
        let keys_it = |animation: &Value| {
            items(&animation["timelines"]).iter().any(|it| it["id"] == outline.bone(bone)["id"])
        };
        let drivers = self.scene.playing.clips.iter().filter_map(|clip| {
            outline.find_bone(&clip.slider.filter(|_| keys_it(clip.animation))?["bone"])
        });
        let is_below = |other: usize| outline.ancestors(other).any(|it| it == bone);
        outline
            .parent(bone)
            .into_iter()
            .chain(targets.chain(drivers).filter(|&it| !is_below(it)))
            .collect()
    }

    fn constraints_on(&self, bone: usize) -> &[Constraint<'a>] {
        self.constraints.get(&bone).map_or(&[], Vec::as_slice)
    }

    /// A small turn of a shoulder is within the tolerances long after the hand has left them.
    fn accounts_for(&self, bone: usize, effect: Option<Drift>) -> bool {
        self.off.contains_key(&bone)
            || self.drift(bone).zip(effect).is_some_and(|(own, effect)| {
                let distance = (own.at[0] - effect.at[0]).hypot(own.at[1] - effect.at[1]).max(1.0);
                own.reach(distance) > BLAMED_SHARE * effect.reach(distance)
            })
    }

    fn matrices(&self, bone: usize) -> Option<([f64; 6], [f64; 6])> {
        self.scene.expected.bone(bone).zip(self.scene.actual.bone(bone))
    }

    fn drift(&self, bone: usize) -> Option<Drift> {
        let (expected, actual) = self.matrices(bone)?;
        let worst = |range: std::ops::Range<usize>| {
            range
                .map(|i| (expected[i] - actual[i]).abs())
                .filter(|&it| it > self.noise)
                .fold(0.0, f64::max)
        };
        let length =
            expected[..4].iter().fold(f64::MIN_POSITIVE, |length, it| it.abs().max(length));
        Some(Drift {
            at: [expected[4], expected[5]],
            shift: worst(4..6),
            turn: worst(0..4) / length,
        })
    }

    /// The culprits, in the document's order.
    pub fn origins(&self) -> Vec<Origin> {
        self.culprits.iter().map(|&bone| self.origin(bone)).collect()
    }

    fn origin(&self, bone: usize) -> Origin {
        let outline = self.scene.outline;
        let mut headline = format!("bone {} is off", outline.bone_name(bone));
        if let Some(parent) = outline.parent(bone).filter(|it| !self.off.contains_key(it)) {
            headline += &format!(", while its parent {} is right", outline.bone_name(parent));
        }
        let mut origin = Origin::new(Culprit::Bone(bone), "bones", headline);
        let slight =
            if self.off.contains_key(&bone) { Vec::new() } else { self.slight_differences(bone) };
        let differences = self.off.get(&bone).cloned().unwrap_or_else(|| slight.iter().collect());
        // The worst of the axes and the worst of the position say it all.
        let (axes, position): (Vec<_>, Vec<_>) =
            differences.iter().partition(|it| index_at(it, 2).is_none_or(|index| index < 4));
        for difference in [&axes, &position].into_iter().filter_map(|group| values::worst(group)) {
            let component = index_at(difference, 2).and_then(|index| COMPONENTS.get(index));
            origin.details.push(format!(
                "{}: {}",
                component.unwrap_or(&"matrix"),
                difference.mismatch
            ));
        }
        if !slight.is_empty() {
            origin
                .details
                .push("that is within the tolerances, but what hangs on this bone is not".into());
        }
        if let Some((expected, actual)) = self.matrices(bone) {
            let parent = outline.parent(bone).and_then(|parent| self.scene.expected.bone(parent));
            origin.aspects = aspects::of_bone(expected, actual, parent);
            origin.details.extend(in_words(expected, actual));
        }
        origin.add_numerics(&differences);
        self.add_influences(&mut origin, bone, !axes.is_empty(), !position.is_empty());
        origin
    }

    fn add_influences(&self, origin: &mut Origin, bone: usize, axes: bool, position: bool) {
        let (scene, outline) = (self.scene, self.scene.outline);
        let (fields, constraints) = (outline.bone(bone), self.constraints_on(bone));
        for &constraint in constraints {
            origin.add_constraint(scene, constraint);
        }
        origin.add_bindings(scene, fields);
        origin.add_scripts(scene, fields);
        // Unless a constraint mixes them up, x and y move only the position, and the other values only the axes.
        let can_cause = |property: &Value| {
            !constraints.is_empty()
                || if property == "x" || property == "y" { position } else { axes }
        };
        origin.add_timelines(scene, "", |it| {
            it["target"] == "bone" && it["id"] == fields["id"] && can_cause(&it["property"])
        });
        for Constraint { kind, fields } in constraints {
            let what = format!("{} is ", values::name(fields));
            origin.add_timelines(scene, &what, |it| {
                it["target"] == *kind && it["id"] == fields["id"]
            });
            origin.add_bindings(scene, fields);
            origin.add_timelines(scene, "its path is ", |it| {
                *kind == "path" && it["target"] == "deform" && it["id"] == fields["target"]
            });
        }
        if axes && fields["inherit"].as_str().is_some_and(|mode| mode != "normal") {
            origin.details.push(format!("inherits as {}", values::text(&fields["inherit"])));
        }
        if outline.list("skins").iter().any(|skin| items(&skin["bones"]).contains(&fields["id"])) {
            origin.details.push("belongs to a skin".into());
        }
    }

    /// The differences of a bone that the comparer tolerates.
    fn slight_differences(&self, bone: usize) -> Vec<Difference> {
        let alone = |sample: &Sample| {
            [Sample::from(serde_json::json!({ "bones": [sample.value()["bones"][bone]] }))]
        };
        compare(&alone(self.scene.expected), &alone(self.scene.actual), Level::Exact).differences
    }
}

fn is_rounded(sample: &Sample) -> bool {
    let numbers = sample.list("bones").iter().flat_map(items).filter_map(Value::as_f64);
    numbers.map(|number| number * 1e4).all(|scaled| (scaled - scaled.round()).abs() < 1e-6)
}

/// The error of a matrix as an animator would see it, unless it is too small for that.
fn in_words(expected: [f64; 6], actual: [f64; 6]) -> Option<String> {
    let angle = |[a, _, c, ..]: [f64; 6]| c.atan2(a).to_degrees();
    let lengths = |[a, b, c, d, ..]: [f64; 6]| [a.hypot(c), b.hypot(d)];
    let is_mirrored = |[a, b, c, d, ..]: [f64; 6]| a * d < b * c;
    let is_visible = |error: f64| (1e-3..1e9).contains(&error.abs());
    let turn = (angle(actual) - angle(expected) + 180.0).rem_euclid(360.0) - 180.0;
    let [scale_x, scale_y] = [0, 1].map(|axis| lengths(actual)[axis] / lengths(expected)[axis]);
    let [x, y] = [4, 5].map(|index| actual[index] - expected[index]);
    let parts = [
        is_visible(turn).then(|| format!("turned by {turn:+.3}°")),
        is_visible((scale_x - 1.0).hypot(scale_y - 1.0))
            .then(|| format!("scaled by ({scale_x:.3}, {scale_y:.3})")),
        (is_mirrored(expected) != is_mirrored(actual)).then(|| "mirrored".into()),
        is_visible(x.hypot(y)).then(|| format!("moved by ({x:.3}, {y:.3})")),
    ];
    let parts = Vec::from_iter(parts.into_iter().flatten());
    (!parts.is_empty()).then(|| format!("the port's is {}", parts.join(", ")))
}
