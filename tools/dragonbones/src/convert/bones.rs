//! Bones, IK constraints and their timelines.

use kurbo::{Affine, Point, Rect};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::fit::{Channel, stepped_keys, switches};
use super::inherit::{Inherit, Track};
use super::json::{Names, rounded, timeline};
use super::scene::{Origin, Scene};
use super::take::Take;
use crate::model::{BoneChannel, Ik, Transform, axes, wrap_degrees};
use crate::play::pose::ik_setting;

/// A keyable number of a bone.
struct Property {
    name: &'static str,
    /// The timelines of the source that drive it.
    channel: BoneChannel,
    /// Its value in OpenBone's space, where y and the angles have the other sign.
    of: fn(&Transform) -> f64,
    places: i32,
}

const PROPERTIES: [Property; 6] = [
    Property { name: "x", channel: BoneChannel::Translate, of: |t| t.position.x, places: 4 },
    Property { name: "y", channel: BoneChannel::Translate, of: |t| -t.position.y, places: 4 },
    Property { name: "rotation", channel: BoneChannel::Rotate, of: |t| -t.rotation, places: 4 },
    Property { name: "scaleX", channel: BoneChannel::Scale, of: |t| t.scale.x, places: 6 },
    Property { name: "scaleY", channel: BoneChannel::Scale, of: |t| t.scale.y, places: 6 },
    Property { name: "shearY", channel: BoneChannel::Rotate, of: |t| -t.skew, places: 4 },
];

/// Finds the inherit mode under which each bone needs the least baking.
pub(super) struct InheritVote {
    /// By bone and candidate: the unsound samples, and the numbers that differ from the keyed.
    costs: Vec<Vec<(usize, usize)>>,
}

impl InheritVote {
    pub fn new(scene: &Scene) -> Self {
        let costs =
            (0..scene.bones.len()).map(|bone| vec![(0, 0); Inherit::candidates(scene, bone).len()]);
        Self { costs: costs.collect() }
    }

    pub fn count(&mut self, scene: &Scene, take: &Take) {
        let open = self.costs.par_iter_mut().enumerate().filter(|(_, costs)| costs.len() > 1);
        open.for_each(|(bone, costs)| {
            for (&inherit, cost) in Inherit::candidates(scene, bone).iter().zip(costs) {
                let track = Track::new(scene, take, bone, inherit, true);
                cost.0 += track.unsound;
                if take.poses.iter().any(|pose| pose[bone].world != pose[bone].unsolved) {
                    cost.0 += Track::new(scene, take, bone, inherit, false).unsound;
                }
                for (local, pose) in track.locals.iter().zip(&take.poses) {
                    cost.1 += differences(local, &pose[bone].local);
                }
            }
        });
    }

    pub fn result(&self, scene: &Scene) -> Vec<Inherit> {
        let winners = self.costs.iter().enumerate().map(|(bone, costs)| {
            let candidates = Inherit::candidates(scene, bone).iter().zip(costs);
            candidates
                .min_by_key(|(_, cost)| **cost)
                .map_or(Inherit::Normal, |(inherit, _)| *inherit)
        });
        winners.collect()
    }
}

fn differences(a: &Transform, b: &Transform) -> usize {
    let angles = [a.rotation - b.rotation, a.skew - b.skew].map(|d| wrap_degrees(d).to_radians());
    let gaps = [angles[0], angles[1], a.scale.x - b.scale.x, a.scale.y - b.scale.y];
    gaps.iter().filter(|gap| gap.abs() > 1e-4).count()
}

/// An IK constraint of the scene.
#[derive(Clone)]
pub(super) struct Chain<'a> {
    pub name: String,
    /// One or two bones of the scene.
    pub bones: Vec<usize>,
    node: usize,
    index: usize,
    source: &'a Ik,
}

impl<'a> Chain<'a> {
    /// In the order that they are solved.
    pub fn all(scene: &Scene<'a>) -> Vec<Self> {
        let (mut chains, mut names) = (Vec::new(), Names::default());
        for (node, each) in scene.nodes.iter().enumerate() {
            let prefix = scene.prefix(each);
            for (index, source) in each.armature.ik.iter().enumerate() {
                let name = names.unique(&format!("{prefix}{}", source.name));
                let bones =
                    [source.root].into_iter().chain(source.tip).map(|b| each.bones[b]).collect();
                chains.push(Self { name, bones, node, index, source });
            }
        }
        chains.sort_by_key(|chain| chain.bones[0]);
        chains
    }

    fn id(&self) -> String {
        format!("ik:{}", self.name)
    }

    /// OpenBone's bend and mix. Its bend is a side of the screen; DragonBones' follows a mirror.
    fn setting(&self, scene: &Scene, take: &Take, sample: usize) -> (bool, f64) {
        let armature = scene.nodes[self.node].armature;
        let (positive, weight) =
            ik_setting(armature, self.index, &take.playheads[sample][self.node]);
        let mirrored = take.poses[sample][self.bones[0]].unsolved_parent.determinant() < 0.0;
        (self.bones.len() == 1 || positive == mirrored, weight.clamp(0.0, 1.0))
    }
}

/// The bones of the document, and the IK constraints that stay constraints.
pub(super) struct Skeleton<'s, 'a> {
    pub scene: &'s Scene<'a>,
    pub chains: Vec<Chain<'a>>,
    inherits: &'s [Inherit],
    rest: &'s Take<'a>,
    /// By bone: whether one of `chains` turns it.
    constrained: Vec<bool>,
    setup: Vec<Transform>,
}

impl<'s, 'a> Skeleton<'s, 'a> {
    pub fn new(
        scene: &'s Scene<'a>,
        rest: &'s Take<'a>,
        inherits: &'s [Inherit],
        chains: Vec<Chain<'a>>,
    ) -> Self {
        let mut constrained = vec![false; scene.bones.len()];
        chains.iter().flat_map(|chain| &chain.bones).for_each(|&bone| constrained[bone] = true);
        let setup = (0..scene.bones.len())
            .map(|bone| Track::new(scene, rest, bone, inherits[bone], constrained[bone]).locals[0])
            .collect();
        Self { scene, chains, inherits, rest, constrained, setup }
    }

    pub fn bones_json(&self) -> Vec<Value> {
        let bones = self.scene.bones.iter().enumerate().map(|(index, bone)| {
            let parent = bone.parent.map(|parent| self.scene.bones[parent].id());
            let mut json = json!({ "id": bone.id(), "name": bone.name, "parent": parent, "length": bone.length });
            for property in &PROPERTIES {
                json[property.name] = rounded((property.of)(&self.setup[index]), property.places).into();
            }
            json["shearX"] = 0.into();
            json["inherit"] = self.inherits[index].name().into();
            json
        });
        bones.collect()
    }

    pub fn ik_json(&self) -> Vec<Value> {
        let id = |bone: usize| self.scene.bones[bone].id();
        let chains = self.chains.iter().map(|chain| {
            let (bend_positive, mix) = chain.setting(self.scene, self.rest, 0);
            json!({
                "id": chain.id(), "name": chain.name,
                "bones": chain.bones.iter().map(|&bone| id(bone)).collect::<Vec<_>>(),
                "target": id(self.scene.nodes[chain.node].bones[chain.source.target]),
                "mix": mix, "bendPositive": bend_positive,
                "softness": 0, "stretch": false, "compress": false,
            })
        });
        chains.collect()
    }

    /// The timelines of `take`. No one of them moves a vertex by much more than `pixels` too far.
    pub fn timelines(&self, take: &Take<'a>, pixels: f64) -> Vec<Value> {
        let reach = reach(self.scene, take);
        let bones = reach.par_iter().enumerate();
        let mut timelines: Vec<_> = bones
            .flat_map_iter(|(bone, &reach)| self.bone_timelines(take, bone, reach, pixels))
            .collect();
        for chain in &self.chains {
            self.ik_timelines(take, chain, pixels / reach[chain.bones[0]] / 3.0, &mut timelines);
        }
        timelines.retain(|timeline| timeline["keys"] != json!([]));
        timelines
    }

    fn bone_timelines(&self, take: &Take<'a>, bone: usize, reach: f64, pixels: f64) -> Vec<Value> {
        let Origin::Posed { node, index } = self.scene.bones[bone].origin else {
            return Vec::new();
        };
        let track = Track::new(self.scene, take, bone, self.inherits[bone], self.constrained[bone]);
        let parent_scale =
            take.poses.iter().map(|pose| stretch(pose[bone].unsolved_parent)).fold(1.0, f64::max);

        let of_property = |property: &Property| {
            let values: Vec<f64> = track.locals.iter().map(property.of).collect();
            // How many pixels a change of 1 can move a vertex.
            let lever = match property.channel {
                BoneChannel::Translate => parent_scale,
                BoneChannel::Rotate => reach.to_radians(),
                BoneChannel::Scale => reach / values.iter().map(|v| v.abs()).fold(0.01, f64::max),
            };
            let hints = take.hints(node, |clip| {
                let timelines = clip.bones.get(&index).into_iter().flatten();
                timelines.filter(|(channel, _)| *channel == property.channel).map(|(_, keys)| keys)
            });
            let channel =
                Channel { samples: &take.samples, values, width: 1, tolerance: pixels / lever };
            let setup = [(property.of)(&self.setup[bone])];
            let keys =
                channel.keys(&hints, &setup, |value| rounded(value[0], property.places).into());
            timeline("bone", &self.scene.bones[bone].id(), property.name, keys)
        };
        PROPERTIES.iter().map(of_property).collect()
    }

    fn ik_timelines(&self, take: &Take<'a>, chain: &Chain, tolerance: f64, out: &mut Vec<Value>) {
        let (bend, mix) = chain.setting(self.scene, self.rest, 0);
        let setting = |sample| chain.setting(self.scene, take, sample);
        let bends = switches(&take.samples, &bend, |sample| setting(sample).0);
        let bends = stepped_keys(&bends, |&positive| json!(if positive { 1 } else { -1 }));
        out.push(timeline("ik", &chain.id(), "bend", bends));

        let values = (0..take.samples.len()).map(|sample| setting(sample).1).collect();
        let channel = Channel { samples: &take.samples, values, width: 1, tolerance };
        let hints = take.hints(chain.node, |clip| clip.ik.get(&chain.index));
        let mixes = channel.keys(&hints, &[mix], |value| rounded(value[0], 6).into());
        out.push(timeline("ik", &chain.id(), "mix", mixes));
    }
}

pub(super) fn corners(rect: Rect) -> [Point; 4] {
    [(rect.x0, rect.y0), (rect.x1, rect.y0), (rect.x1, rect.y1), (rect.x0, rect.y1)]
        .map(Point::from)
}

/// The length of the longer axis of `matrix`.
pub(super) fn stretch(matrix: Affine) -> f64 {
    let [x, y] = axes(matrix);
    x.length().max(y.length())
}

/// For each bone, how far from it the farthest vertex that it moves ever gets, or a little more.
fn reach(scene: &Scene, take: &Take) -> Vec<f64> {
    let mut reach = vec![1.0_f64; scene.bones.len()];
    for (index, bone) in scene.bones.iter().enumerate().rev() {
        let mut from_parent = 0.0_f64;
        for pose in &take.poses {
            let origin = pose[index].world * Point::ZERO;
            let distances =
                corners(bone.extent).map(|corner| origin.distance(pose[index].world * corner));
            reach[index] = distances.into_iter().fold(reach[index], f64::max);
            if let Some(parent) = bone.parent {
                from_parent = from_parent.max(origin.distance(pose[parent].world * Point::ZERO));
            }
        }
        if let Some(parent) = bone.parent {
            reach[parent] = reach[parent].max(from_parent + reach[index]);
        }
    }
    reach
}
