//! One clip, played as DragonBones plays it and sampled densely.

use kurbo::Affine;

use super::fit::{Curve, Hint, Sample, SampleKind};
use super::scene::{Origin, Scene};
use crate::model::{Clip, Timeline, Transform, Tweened};
use crate::play::INSTANT;
use crate::play::pose::pose;
use crate::play::schedule::{Playhead, Schedule};
use crate::report::{Error, Report, Result};

/// Samples to a frame. A clip with more than [`DENSE_POSES`] bone poses at that rate gets fewer.
const SAMPLES_PER_FRAME: f64 = 8.0;
const DENSE_POSES: f64 = 1e6;

/// Seconds between the two keys that make a jump out of a tween.
const JUMP: f64 = 2e-6;

/// How many numbers a [`Placed`] holds.
const PLACED_SIZE: usize = size_of::<Placed>() / size_of::<f64>();

/// A bone of the scene at one sample. The matrices are in the outermost armature's space.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub local: Transform,
    pub world: Affine,
    /// Before IK moved the bone itself: its matrix, and its parent's.
    pub unsolved: Affine,
    pub unsolved_parent: Affine,
}

pub(super) struct Take<'a> {
    /// By node.
    pub schedules: Vec<Schedule<'a>>,
    pub samples: Vec<Sample>,
    /// By sample, then by node.
    pub playheads: Vec<Vec<Playhead<'a>>>,
    /// By sample, then by bone.
    pub poses: Vec<Vec<Placed>>,
}

impl<'a> Take<'a> {
    /// Without a clip it is the setup pose, in one sample.
    pub fn new(scene: &Scene<'a>, clip: Option<&'a Clip>, report: &mut Report) -> Result<Self> {
        let schedules = schedules(scene, clip, report)?;
        let times = sample_times(scene, clip, &schedules, report)?;
        let constraints: usize = scene.nodes.iter().map(|node| node.armature.ik.len()).sum();
        let things = scene.bones.len() + scene.nodes.len() + constraints + 1;
        report.borrow(times.len(), things * PLACED_SIZE + 8 * scene.slots.len())?;

        let (mut samples, mut playheads, mut poses) = (Vec::new(), Vec::new(), Vec::new());
        for (time, kind) in times {
            // Rounded down, a key is reached at its frame however the player adds up its steps.
            let key_time = ((time + INSTANT) * 1e6).floor() / 1e6;
            let (key_time, probe) = match kind {
                SampleKind::JustBefore => (((key_time - JUMP) * 1e6).round() / 1e6, time - INSTANT),
                _ => (key_time, time + INSTANT),
            };
            let heads: Vec<_> = schedules.iter().map(|schedule| schedule.playhead(probe)).collect();
            poses.push(place(scene, &heads)?);
            playheads.push(heads);
            samples.push(Sample { time: key_time, kind });
        }
        Ok(Self { schedules, samples, playheads, poses })
    }

    pub fn duration(&self) -> f64 {
        self.schedules[0].end
    }

    /// The source's own keys for a value of `node`. `timelines` finds them in a clip.
    pub fn hints<I>(&self, node: usize, timelines: impl Fn(&'a Clip) -> I) -> Vec<Hint>
    where
        I: IntoIterator<Item = &'a Tweened>,
    {
        let schedule = &self.schedules[node];
        let mut hints = Vec::new();
        for play in schedule.plays() {
            for timeline in timelines(play.2) {
                hints.extend(schedule.arrivals(play, timeline).map(|(time, key)| {
                    let reached = self.samples.partition_point(|s| s.time <= time + 2.0 * INSTANT);
                    Hint { sample: reached.saturating_sub(1), curve: Curve::like(&key.tween) }
                }));
            }
        }
        hints
    }
}

fn schedules<'a>(scene: &Scene<'a>, clip: Option<&'a Clip>, report: &mut Report) -> Result<Vec<Schedule<'a>>> {
    let mut all: Vec<Schedule> = Vec::new();
    for node in &scene.nodes {
        all.push(match node.host {
            None => Schedule::outermost(node.armature, clip, report)?,
            Some(host) => {
                let outer = &all[host.node];
                let commands = outer.commands(host.slot, |i| host.shows(i), host.plays, report)?;
                Schedule::nested(node.armature, outer.end, &commands, report)?
            }
        });
    }
    Ok(all)
}

/// Every whole frame, both sides of every key, and enough times between them.
fn sample_times(
    scene: &Scene,
    clip: Option<&Clip>,
    schedules: &[Schedule],
    report: &mut Report,
) -> Result<Vec<(f64, SampleKind)>> {
    let end = schedules[0].end;
    let Some(clip) = clip.filter(|_| end > 0.0) else { return Ok(vec![(0.0, SampleKind::Frame)]) };
    let frame = end / f64::from(clip.frames);

    // Each time, and whether a value may jump there.
    let mut anchors: Vec<_> = (0..=clip.frames).map(|i| (f64::from(i) * frame, false)).collect();
    let mut shortest = frame;
    for (schedule, node) in schedules.iter().zip(&scene.nodes) {
        anchors.extend(schedule.changes().map(|time| (time, true)));
        for play in schedule.plays() {
            shortest = shortest.min(play.2.scale / node.armature.frame_rate);
            for time in key_times(schedule, play) {
                report.spend(1, 2)?;
                anchors.push((time, true));
            }
        }
    }
    anchors.retain(|(time, _)| (0.0..=end + INSTANT).contains(time));
    anchors.sort_by(|a, b| a.0.total_cmp(&b.0));
    anchors.dedup_by(|later, kept| {
        let same = later.0 - kept.0 < 2.0 * JUMP;
        if same {
            *kept = (if kept.0 > 0.0 { later.0 } else { 0.0 }, kept.1 || later.1);
        }
        same
    });

    let affordable = end * scene.bones.len() as f64 / DENSE_POSES;
    let step = affordable.clamp(shortest / SAMPLES_PER_FRAME, shortest / 2.0).max(10.0 * JUMP);
    report.borrow(2 * anchors.len() + (end / step) as usize, PLACED_SIZE)?;
    let mut times = vec![(0.0, SampleKind::Frame)];
    for pair in anchors.windows(2) {
        let ((from, _), (to, may_jump)) = (pair[0], pair[1]);
        let parts = ((to - from) / step - 1e-6).ceil();
        let between = (1..parts as usize).map(|i| from + (to - from) * i as f64 / parts);
        times.extend(between.map(|time| (time, SampleKind::Between)));
        times.extend(may_jump.then_some((to, SampleKind::JustBefore)));
        times.push((to, SampleKind::Frame));
    }
    Ok(times)
}

/// When any key of a playing clip is reached.
fn key_times<'a>(schedule: &Schedule<'a>, play: (f64, f64, &'a Clip)) -> impl Iterator<Item = f64> {
    fn times<'a, T: 'a>(
        schedule: &Schedule<'a>,
        play: (f64, f64, &Clip),
        timelines: impl Iterator<Item = &'a Timeline<T>>,
    ) -> impl Iterator<Item = f64> {
        timelines.flat_map(move |timeline| schedule.arrivals(play, timeline)).map(|(time, _)| time)
    }
    let clip = play.2;
    let bones = clip.bones.values().flatten().map(|(_, timeline)| timeline);
    let tweened = bones.chain(clip.colors.values()).chain(clip.deforms.values()).chain(clip.ik.values());
    times(schedule, play, tweened)
        .chain(times(schedule, play, clip.displays.values()))
        .chain(times(schedule, play, clip.z_order.iter()))
}

fn place(scene: &Scene, playheads: &[Playhead]) -> Result<Vec<Placed>> {
    let nodes = scene.nodes.iter().zip(playheads);
    let posed: Vec<_> = nodes.map(|(node, playhead)| pose(node.armature, playhead)).collect();
    let mut placed: Vec<Placed> = Vec::with_capacity(scene.bones.len());
    for bone in &scene.bones {
        let world_of = |bone: Option<usize>| bone.map_or(Affine::IDENTITY, |bone| placed[bone].world);
        let next = match bone.origin {
            Origin::Fixed(local) => {
                let parent = world_of(bone.parent);
                let world = parent * local.matrix();
                Placed { local, world, unsolved: world, unsolved_parent: parent }
            }
            Origin::Posed { node, index } => {
                let (space, posed) = (world_of(scene.nodes[node].mount), &posed[node][index]);
                Placed {
                    local: posed.local,
                    world: space * posed.world,
                    unsolved: space * posed.unsolved,
                    unsolved_parent: space * posed.unsolved_parent,
                }
            }
        };
        let numbers = [next.world, next.unsolved].map(Affine::as_coeffs);
        if !numbers.as_flattened().iter().all(|number| number.abs() < 1e12) {
            return Err(Error::new(format_args!("bone {:?} is scaled or moved out of range", bone.name)));
        }
        placed.push(next);
    }
    Ok(placed)
}
