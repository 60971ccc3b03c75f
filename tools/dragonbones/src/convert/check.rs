//! Plays converted bones in the OpenBone runtime, and tightens their keys until they are right.

use kurbo::Affine;
use openbone_runtime::{Document, Instance, Rig};
use serde_json::{Value, json};

use super::bones::{Skeleton, corners};
use super::take::Take;
use crate::play::INSTANT;
use crate::report::{Error, Report, Result};

/// How many pixels the bones may be off on a whole frame. With what deform keys add, that is 0.5.
const TOLERANCE: f64 = 0.4;

/// The errors of a chain of bones add up, but seldom all in one direction. So each timeline first
/// gets a large share of the tolerance, and a smaller one only if the whole turns out too far off.
const SHARES: [f64; 5] = [0.25, 0.12, 0.05, 0.015, 0.004];

/// The bone and IK timelines of one clip.
pub(super) struct Motion {
    pub timelines: Vec<Value>,
    /// The bones that are too far off, with how many pixels at worst.
    pub strays: Vec<(usize, f64)>,
}

impl Motion {
    pub fn fit<'a>(
        skeleton: &Skeleton<'_, 'a>,
        take: &Take<'a>,
        report: &mut Report,
    ) -> Result<Self> {
        let mut motion = Self { timelines: Vec::new(), strays: Vec::new() };
        for pixels in SHARES {
            report.borrow(take.samples.len(), 16 * skeleton.scene.bones.len())?;
            motion.timelines = skeleton.timelines(take, pixels);
            motion.strays = strays(skeleton, take, &motion.timelines)?;
            if motion.strays.is_empty() {
                break;
            }
        }
        Ok(motion)
    }
}

fn strays(skeleton: &Skeleton, take: &Take, timelines: &[Value]) -> Result<Vec<(usize, f64)>> {
    let mut json = super::empty_document("", skeleton);
    json["animations"] = json!([{
        "id": "clip", "name": "clip", "duration": take.duration(), "timelines": timelines, "events": [],
    }]);
    let rig =
        Document::from_value(&json).and_then(|document| Rig::new(&document)).map_err(Error::new)?;
    let mut instance = Instance::new(&rig);
    instance.play("clip", false).map_err(Error::new)?;

    let bones = &skeleton.scene.bones;
    let (mut now, mut worst) = (0.0, vec![0.0_f64; bones.len()]);
    for (sample, pose) in take.samples.iter().zip(&take.poses) {
        instance.advance(sample.time + INSTANT - now).map_err(Error::new)?;
        now = sample.time + INSTANT;
        for (index, played) in instance.bones().enumerate() {
            let m = played.world;
            let found = Affine::new([m.a, -m.c, -m.b, m.d, m.x, -m.y]);
            for corner in corners(bones[index].extent) {
                let off = (found * corner).distance(pose[index].world * corner);
                if off > TOLERANCE * sample.kind.slack() {
                    worst[index] = worst[index].max(off);
                }
            }
        }
    }
    Ok(worst.into_iter().enumerate().filter(|(_, off)| *off > 0.0).collect())
}
