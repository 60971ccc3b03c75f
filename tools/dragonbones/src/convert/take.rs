//! One clip, played as DragonBones plays it and sampled densely.

use kurbo::{Affine, Point};
use rayon::prelude::*;

use super::bones::corners;
use super::fit::{Curve, Hint, Sample, SampleKind};
use super::json::rounded;
use super::scene::{Origin, Scene};
use crate::model::{Clip, Timeline, Transform, Tweened, inverse};
use crate::play::INSTANT;
use crate::play::pose::pose;
use crate::play::schedule::{Playhead, Schedule, Stretch};
use crate::report::{Error, Report, Result};

/// Samples to a frame. A clip with more than [`DENSE_POSES`] bone poses at that rate gets fewer.
const SAMPLES_PER_FRAME: f64 = 8.0;
const DENSE_POSES: f64 = 1e6;

/// How many pixels a vertex may stray from the straight line between two samples, and how often the
/// time between them is halved to get there.
const MOST_BULGE: f64 = 0.5;
const MOST_HALVINGS: u32 = 7;

/// The times of keys are multiples of this many seconds.
pub(super) const TICK: f64 = 1e-6;

/// Seconds between the two keys that make a jump out of a tween.
const JUMP: f64 = 2.0 * TICK;

/// The numbers in the moments that are posed side by side, before the budget is asked about them.
const BATCH_NUMBERS: usize = 1 << 19;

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
        let mut sampler = Sampler { scene, schedules: &schedules, moments: Vec::new(), report };
        let batch = (BATCH_NUMBERS / sampler.moment_size()).max(1);
        times.chunks(batch).try_for_each(|times| sampler.add_all(times))?;
        let moments = sampler.moments.into_iter().map(|m| (m.sample, m.playheads, m.pose));
        let (samples, playheads, poses) = moments.collect();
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
        let mut hints = Vec::new();
        for stretch in self.schedules[node].stretches() {
            for timeline in timelines(stretch.clip) {
                hints.extend(stretch.arrivals(timeline).map(|(time, key)| {
                    let reached = self.samples.partition_point(|s| s.time <= time + 2.0 * INSTANT);
                    Hint { sample: reached.saturating_sub(1), curve: Curve::like(&key.tween) }
                }));
            }
        }
        hints
    }
}

struct Moment<'a> {
    time: f64,
    sample: Sample,
    playheads: Vec<Playhead<'a>>,
    pose: Vec<Placed>,
}

/// How the bones get from one moment to the next.
enum Way<'a> {
    /// No sample fits between the two.
    Instant,
    Straight,
    /// Halfway they are here, which is off the straight line.
    Through(Moment<'a>),
}

struct Sampler<'s, 'a> {
    scene: &'s Scene<'a>,
    schedules: &'s [Schedule<'a>],
    moments: Vec<Moment<'a>>,
    report: &'s mut Report,
}

impl<'a> Sampler<'_, 'a> {
    fn moment_size(&self) -> usize {
        let Scene { bones, nodes, slots, .. } = self.scene;
        let constraints: usize = nodes.iter().map(|node| node.armature.ik.len()).sum();
        (bones.len() + nodes.len() + constraints + 1) * PLACED_SIZE + 8 * slots.len()
    }

    fn charge(&mut self) -> Result<()> {
        let size = self.moment_size();
        self.report.borrow(1, size)?;
        self.report.check(self.moments.len().saturating_mul(size))
    }

    fn moment(&self, time: f64, kind: SampleKind) -> Result<Moment<'a>> {
        // Rounded down, a key is reached at its frame however the player adds up its steps.
        let key_time = rounded(((time + INSTANT) / TICK).floor() * TICK, 6);
        let (key_time, probe) = match kind {
            SampleKind::JustBefore => (rounded(key_time - JUMP, 6), time - INSTANT),
            _ => (key_time, time + INSTANT),
        };
        let playheads: Vec<_> = self.schedules.iter().map(|each| each.playhead(probe)).collect();
        let pose = place(self.scene, &playheads)?;
        Ok(Moment { time, sample: Sample { time: key_time, kind }, playheads, pose })
    }

    fn way(&self, from: &Moment, to: &Moment) -> Result<Way<'a>> {
        if to.time - from.time <= 2.0 * JUMP {
            return Ok(Way::Instant);
        }
        let middle = self.moment(from.time.midpoint(to.time), SampleKind::Between)?;
        let is_straight = is_midway(self.scene, [&from.pose, &middle.pose, &to.pose]);
        Ok(if is_straight { Way::Straight } else { Way::Through(middle) })
    }

    /// Adds a moment for each time. They, and the ways between them, are posed on rayon's thread pool.
    fn add_all(&mut self, times: &[(f64, SampleKind)]) -> Result<()> {
        // Gathered in order first, they give the same error in every run.
        let moments =
            Vec::from_par_iter(times.par_iter().map(|&(time, kind)| self.moment(time, kind)));
        let moments = moments.into_iter().collect::<Result<Vec<_>>>()?;
        let ways = Vec::from_par_iter(moments.par_iter().enumerate().map(|(index, to)| {
            let from = moments[..index].last().or(self.moments.last());
            self.way(from.unwrap_or(to), to)
        }));
        for (moment, way) in moments.into_iter().zip(ways) {
            self.charge()?;
            self.add(way?, moment, MOST_HALVINGS)?;
        }
        Ok(())
    }

    /// Adds `next`, after more samples if the `way` to it is a fast turn or holds a sudden flip.
    fn add(&mut self, way: Way<'a>, next: Moment<'a>, halvings: u32) -> Result<()> {
        if !matches!(way, Way::Instant) {
            self.charge()?;
        }
        if let (Way::Through(middle), Some(from)) = (way, self.moments.last()) {
            if halvings > 0 && next.time - from.time > 8.0 * JUMP {
                let (there, onwards) = (self.way(from, &middle)?, self.way(&middle, &next)?);
                self.add(there, middle, halvings - 1)?;
                return self.add(onwards, next, halvings - 1);
            }
            // A flip. A tween across it would pass through poses that DragonBones never shows, so it becomes a jump.
            let mut held = self.moment(from.time, SampleKind::Between)?;
            let time = rounded(held.sample.time + TICK, 6);
            held.sample = Sample { time, kind: SampleKind::JustBefore };
            self.charge()?;
            self.moments.push(held);
        }
        self.moments.push(next);
        Ok(())
    }
}

/// Whether the second pose is close to halfway between the others.
fn is_midway(scene: &Scene, poses: [&[Placed]; 3]) -> bool {
    scene.bones.iter().enumerate().all(|(index, bone)| {
        let runs_straight = corners(bone.extent).into_iter().all(|corner| {
            let [from, middle, to] = poses.map(|pose| pose[index].world * corner);
            from.midpoint(to).distance_squared(middle) <= MOST_BULGE * MOST_BULGE
        });
        runs_straight && bone.parent.is_none_or(|parent| is_midway_on_parent(index, parent, poses))
    })
}

/// The same for a bone's origin in its parent's space, which is what gets keyed. A bone that stands
/// still under a flattening parent races through that space.
fn is_midway_on_parent(bone: usize, parent: usize, [from, middle, to]: [&[Placed]; 3]) -> bool {
    let origin = |pose: &[Placed]| pose[bone].world * Point::ZERO;
    let is_at =
        |local: Point| (middle[parent].world * local).distance(origin(middle)) <= MOST_BULGE;
    let local = |pose: &[Placed]| Some(inverse(pose[parent].world)? * origin(pose));
    is_at(middle[bone].local.position.to_point())
        || local(from).zip(local(to)).is_none_or(|(from, to)| is_at(from.midpoint(to)))
}

fn schedules<'a>(
    scene: &Scene<'a>,
    clip: Option<&'a Clip>,
    report: &mut Report,
) -> Result<Vec<Schedule<'a>>> {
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

/// Why a time is sampled. Of two reasons for one time, the later in this list counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Anchor {
    Corner,
    Frame,
    /// A value may jump here.
    Key,
}

/// Every anchor, the moment before each key, and enough times between them.
fn sample_times(
    scene: &Scene,
    clip: Option<&Clip>,
    schedules: &[Schedule],
    report: &mut Report,
) -> Result<Vec<(f64, SampleKind)>> {
    let end = schedules[0].end;
    let mut times = vec![(0.0, SampleKind::Frame)];
    let Some(clip) = clip.filter(|_| end > 0.0) else { return Ok(times) };
    let anchors = anchors(clip, scene.outermost().frame_rate, schedules, report)?;

    let frames = schedules.iter().flat_map(Schedule::stretches).map(|stretch| stretch.frame);
    let shortest = frames.fold(end, f64::min);
    let affordable = end * scene.bones.len() as f64 / DENSE_POSES;
    let step = affordable.clamp(shortest / SAMPLES_PER_FRAME, shortest / 2.0).max(10.0 * JUMP);
    report.borrow(2 * anchors.len() + (end / step) as usize, PLACED_SIZE)?;
    for pair in anchors.windows(2) {
        let ((from, _), (to, anchor)) = (pair[0], pair[1]);
        let parts = ((to - from) / step - 1e-6).ceil();
        let between = (1..parts as usize).map(|i| from + (to - from) * i as f64 / parts);
        times.extend(between.map(|time| (time, SampleKind::Between)));
        times.extend((anchor == Anchor::Key).then_some((to, SampleKind::JustBefore)));
        times.push((
            to,
            if anchor == Anchor::Corner { SampleKind::Between } else { SampleKind::Frame },
        ));
    }
    Ok(times)
}

/// In order, from 0 to the end of the clip.
fn anchors(
    clip: &Clip,
    frame_rate: f64,
    schedules: &[Schedule],
    report: &mut Report,
) -> Result<Vec<(f64, Anchor)>> {
    let end = schedules[0].end;
    let frames = (0..=clip.frames).map(|frame| end * f64::from(frame) / f64::from(clip.frames));
    let mut anchors: Vec<_> = frames.map(|time| (time, Anchor::Frame)).collect();
    if clip.scale != 1.0 {
        // A slowed or hastened clip is shown at the armature's frames, which are not its own.
        let shown = (end * frame_rate) as usize;
        report.check(shown.saturating_mul(8))?;
        anchors.extend(
            (1..=shown)
                .map(|frame| (frame as f64 / frame_rate, Anchor::Frame))
                .filter(|(time, _)| *time < end - 2.0 * JUMP),
        );
    }
    for schedule in schedules {
        anchors.extend(schedule.changes().map(|time| (time, Anchor::Key)));
        for anchor in schedule.stretches().flat_map(key_anchors) {
            anchors.push(anchor);
            report.check(8 * anchors.len())?;
        }
    }
    report.borrow(anchors.len(), 8)?;
    anchors.retain(|(time, _)| (0.0..=end + INSTANT).contains(time));
    anchors.sort_by(|a, b| a.0.total_cmp(&b.0));
    anchors.dedup_by(|later, kept| {
        let same = later.0 - kept.0 < 2.0 * JUMP;
        if same && kept.0 > 0.0 && later.1 >= kept.1 {
            *kept = *later;
        }
        same
    });
    Ok(anchors)
}

/// The keys of a playing clip, and the corners of their curves.
fn key_anchors(stretch: Stretch<'_>) -> impl Iterator<Item = (f64, Anchor)> {
    fn of<'a, T>(
        stretch: Stretch<'a>,
        timeline: &'a Timeline<T>,
    ) -> impl Iterator<Item = (f64, Anchor)> {
        let frame = stretch.frame * timeline.scale;
        stretch.arrivals(timeline).flat_map(move |(time, key)| {
            let corners =
                key.tween.corners().map(move |after| (time + after * frame, Anchor::Corner));
            corners.chain([(time, Anchor::Key)])
        })
    }
    let clip = stretch.clip;
    let bones = clip.bones.values().flatten().map(|(_, timeline)| timeline);
    let tweened =
        bones.chain(clip.colors.values()).chain(clip.deforms.values()).chain(clip.ik.values());
    (tweened.flat_map(move |timeline| of(stretch, timeline)))
        .chain(clip.displays.values().flat_map(move |timeline| of(stretch, timeline)))
        .chain(clip.z_order.iter().flat_map(move |timeline| of(stretch, timeline)))
}

fn place(scene: &Scene, playheads: &[Playhead]) -> Result<Vec<Placed>> {
    let nodes = scene.nodes.iter().zip(playheads);
    let posed: Vec<_> = nodes.map(|(node, playhead)| pose(node.armature, playhead)).collect();
    let mut placed: Vec<Placed> = Vec::with_capacity(scene.bones.len());
    for bone in &scene.bones {
        let world_of =
            |bone: Option<usize>| bone.map_or(Affine::IDENTITY, |bone| placed[bone].world);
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
            return Err(Error::new(format_args!(
                "bone {:?} is scaled or moved out of range",
                bone.name
            )));
        }
        placed.push(next);
    }
    Ok(placed)
}
