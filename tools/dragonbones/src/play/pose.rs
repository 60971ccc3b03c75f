//! From the local transforms of an armature's bones to their places in it.

use kurbo::{Affine, Vec2};

use super::schedule::Playhead;
use crate::model::{
    Armature, Bone, BoneChannel, Follow, Ik, Transform, axes, inverse, wrap_degrees,
};

/// A posed bone, in its armature's space.
#[derive(Clone, Copy)]
pub(crate) struct Posed {
    /// The transform that the keys give it.
    pub local: Transform,
    pub world: Affine,
    /// `world` before IK moved the bone itself, and its parent's at that moment.
    pub unsolved: Affine,
    pub unsolved_parent: Affine,
    /// The angles and scales that `world` was made from, unless it is a product of matrices.
    angles: Option<Transform>,
}

impl Posed {
    /// `world` as angles and scales. Inheritance and IK go by these, and their signs matter.
    fn global(&self) -> Transform {
        self.angles.unwrap_or_else(|| angles_of(self.world, self.local.scale))
    }
}

/// Every bone of `armature`, by index.
pub(crate) fn pose(armature: &Armature, playhead: &Playhead) -> Vec<Posed> {
    let mut poser = Poser { armature, playhead, posed: vec![None; armature.bones.len()] };
    for &bone in &armature.bone_order {
        poser.place(bone);
        for (index, ik) in armature.ik.iter().enumerate().filter(|(_, ik)| ik.root == bone) {
            let (bend_positive, weight) = ik_setting(armature, index, playhead);
            poser.solve(ik, bend_positive, weight);
        }
    }
    poser.posed.into_iter().flatten().collect()
}

/// Whether constraint `index` bends the positive way, and its weight.
pub(crate) fn ik_setting(armature: &Armature, index: usize, playhead: &Playhead) -> (bool, f64) {
    let ik = &armature.ik[index];
    let keyed = playhead.cursor.and_then(|cursor| {
        let timeline = cursor.clip.ik.get(&index)?;
        Some((timeline.held(cursor)[0] > 0.0, timeline.sample(cursor)[1]))
    });
    keyed.unwrap_or((ik.bend_positive, ik.weight))
}

fn local(armature: &Armature, bone: usize, playhead: &Playhead) -> Transform {
    let [x, y, rotation, skew, scale_x, scale_y] = playhead.blend(|cursor, fading_out| {
        let mut change = [0.0; 6];
        let Some(cursor) = cursor else { return change };
        for (channel, timeline) in cursor.clip.bones.get(&bone).into_iter().flatten() {
            let values = timeline.sample(cursor);
            for (index, value) in values.into_iter().enumerate() {
                match channel {
                    BoneChannel::Translate => change[index] += value,
                    BoneChannel::Rotate if fading_out => change[2 + index] += wrap_degrees(value),
                    BoneChannel::Rotate => change[2 + index] += value,
                    BoneChannel::Scale => change[4 + index] += value - 1.0,
                }
            }
        }
        change
    });
    let setup = &armature.bones[bone].transform;
    Transform {
        position: setup.position + Vec2::new(x, y),
        rotation: setup.rotation + rotation,
        skew: setup.skew + skew,
        scale: Vec2::new(setup.scale.x * (1.0 + scale_x), setup.scale.y * (1.0 + scale_y)),
    }
}

struct Poser<'a> {
    armature: &'a Armature,
    playhead: &'a Playhead<'a>,
    posed: Vec<Option<Posed>>,
}

impl Poser<'_> {
    /// Poses a bone whose parent has been posed, unless that was done already.
    fn place(&mut self, index: usize) -> Posed {
        if let Some(posed) = self.posed[index] {
            return posed;
        }
        let bone = &self.armature.bones[index];
        let local = local(self.armature, index, self.playhead);
        let parent = bone.parent.and_then(|parent| self.posed[parent]);
        let (world, angles) = match &parent {
            Some(parent) => inherit(bone, local, parent),
            None => (local.matrix(), Some(local)),
        };
        let unsolved_parent = parent.map_or(Affine::IDENTITY, |parent| parent.world);
        let mut posed = Posed { local, world, unsolved: world, unsolved_parent, angles };
        if let Some(followed) = bone.follows.and_then(|it| self.follow(it, world, posed.global())) {
            let world = followed.matrix();
            posed = Posed { world, unsolved: world, angles: Some(followed), ..posed };
        }
        *self.posed[index].insert(posed)
    }

    /// Where a transform constraint puts a bone. It mixes angles and scales as plain numbers, in the armature's space.
    fn follow(&self, follow: Follow, world: Affine, global: Transform) -> Option<Transform> {
        let Follow { target, local, position, rotation, scale } = follow;
        if [position.1, rotation.1, scale.1] == [0.0; 3] {
            return None;
        }
        let space = self.armature.bones[target].parent.filter(|_| local);
        let undo = space.and_then(|parent| inverse(self.posed[parent]?.world));
        let goal = undo.unwrap_or(Affine::IDENTITY) * self.posed[target]?.world;
        let (own, goal) = (angles_of(world, global.scale), angles_of(goal, Vec2::new(1.0, 1.0)));
        // The official runtime's angles run from -270 to 90 degrees.
        let [from, to] = [own.rotation, goal.rotation]
            .map(|angle| wrap_degrees(angle + 90.0 - 1e-9) - 90.0 + 1e-9);
        Some(Transform {
            position: own.position.lerp(goal.position + position.0, position.1),
            rotation: from + (to + rotation.0 - from) * rotation.1,
            scale: own.scale.lerp(goal.scale + scale.0, scale.1),
            ..own
        })
    }

    fn set_global(&mut self, index: usize, global: Transform) {
        self.posed[index] =
            Some(Posed { world: global.matrix(), angles: Some(global), ..self.place(index) });
    }

    /// DragonBones turns bones in the armature's space, so a scaled parent does not distort them.
    fn solve(&mut self, ik: &Ik, bend_positive: bool, weight: f64) {
        let target = self.place(ik.target).world.translation();
        let mut root = self.place(ik.root).global();
        let Some(tip_index) = ik.tip else {
            root.rotation += wrap_degrees(aim(&root, target) - root.rotation) * weight;
            return self.set_global(ik.root, root);
        };

        let posed = self.place(tip_index);
        let (mut tip, world) = (posed.global(), posed.world);
        let upper = tip.position - root.position;
        let lower = (axes(world)[0] * self.armature.bones[tip_index].length).length();
        let mirrored = self.place(ik.root).unsolved_parent.determinant() < 0.0;
        let wanted =
            elbow(target - root.position, upper.length(), lower, bend_positive != mirrored);
        let turn = wrap_degrees((wanted - upper.atan2()).to_degrees());

        root.rotation += turn * weight;
        let direction = Vec2::from_angle(upper.atan2() + (turn * weight).to_radians());
        tip.position = root.position + direction * upper.length();
        tip.rotation += (turn + wrap_degrees(aim(&tip, target) - turn - tip.rotation)) * weight;
        self.set_global(ik.root, root);
        self.set_global(tip_index, tip);
    }
}

/// The rotation at which a bone points at `target`.
fn aim(bone: &Transform, target: Vec2) -> f64 {
    (target - bone.position).atan2().to_degrees() + if bone.scale.x < 0.0 { 180.0 } else { 0.0 }
}

/// The direction, in radians, of the first of two limbs that are to reach as far as `span`.
fn elbow(span: Vec2, upper: f64, lower: f64, positive: bool) -> f64 {
    let distance = span.length();
    let opening = if distance >= upper + lower || distance + lower <= upper {
        0.0
    } else if distance + upper <= lower {
        if upper < lower { std::f64::consts::PI } else { 0.0 }
    } else {
        let cosine =
            (upper * upper + distance * distance - lower * lower) / (2.0 * upper * distance);
        cosine.clamp(-1.0, 1.0).acos()
    };
    span.atan2() + if positive { -opening } else { opening }
}

fn inherit(bone: &Bone, local: Transform, parent: &Posed) -> (Affine, Option<Transform>) {
    let inherits = bone.inherits;
    let mut own = local;
    if inherits.translation {
        own.position = (parent.world * local.position.to_point()).to_vec2();
    }

    if inherits.scale {
        if !inherits.rotation {
            own.rotation -= parent.global().rotation;
        }
        let world = (parent.world * own.matrix()).with_translation(own.position);
        return (world, None);
    }

    if inherits.rotation {
        let global = parent.global();
        let flipped = if global.scale.x < 0.0 { 180.0 } else { 0.0 };
        let mirrored = parent.world.determinant() < 0.0;
        own.rotation =
            global.rotation + flipped + if mirrored { -local.rotation } else { local.rotation };
        if mirrored && inherits.reflection {
            own.skew += 180.0;
        }
    }
    (own.matrix(), Some(own))
}

/// An axis keeps a positive scale if its `local_scale` is. Otherwise it keeps within a quarter turn
/// of its rest direction, and the scale takes the sign.
fn angles_of(world: Affine, local_scale: Vec2) -> Transform {
    let polar = |axis: Vec2, local: f64| {
        let sign = if local < 0.0 && axis.x < 0.0 { -1.0 } else { 1.0 };
        ((axis * sign).atan2().to_degrees(), axis.length() * sign)
    };
    let [x_axis, y_axis] = axes(world);
    let (rotation, scale_x) = polar(x_axis, local_scale.x);
    let (y_rotation, scale_y) = polar(-y_axis.turn_90(), local_scale.y);
    Transform {
        position: world.translation(),
        rotation,
        skew: y_rotation - rotation,
        scale: Vec2::new(scale_x, scale_y),
    }
}
