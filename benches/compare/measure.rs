//! The measurements. All times are in seconds.

use std::time::Duration;

use anyhow::{Context, Result};
use openbone_benches::{DT, frame};
use openbone_harness::port::PortSpec;
use openbone_runtime::{Document, Instance, Precision, Rig};

use crate::race::{Runner, local, race};
use crate::scene::{Scene, Stage};
use crate::spine::SpineC;
use crate::subject::{Subject, Twin};

const SIZES: [usize; 7] = [100, 300, 1_000, 3_000, 10_000, 30_000, 100_000];
/// Beyond this the peers take minutes to load a rig.
const MOST_PEER_BONES: usize = 10_000;
pub const BATCH_INSTANCES: usize = 256;
pub const BATCH_BONES: usize = 100;

pub struct Bench {
    pub spine_c: Option<SpineC>,
    pub reference: Option<PortSpec>,
    /// For each figure.
    pub time: Duration,
}

/// The time of one instance's frame on each runtime.
pub struct Frames {
    pub bones: usize,
    pub ours: f64,
    pub spine_c: Option<f64>,
    pub reference: Option<f64>,
}

pub struct SetUp {
    /// From the bytes of an `.obonb` to a rig.
    pub load: f64,
    /// From the same document's JSON to a `serde_json::Value`.
    pub parse: f64,
    pub instance: f64,
    pub instance_bytes: usize,
    /// After two seconds of frames.
    pub playing_bytes: usize,
}

impl Bench {
    pub fn characters(&self, subjects: &[Subject]) -> Result<Vec<[Frames; 4]>> {
        self.frames(subjects, Scene::ALL, self.time)
    }

    /// These get longer, because V8 goes on improving the reference's code for some ten thousand frames.
    pub fn documents(&self, subjects: &[Subject]) -> Result<Vec<Frames>> {
        Ok(self.frames(subjects, [Scene::Alone], 4 * self.time)?.into_flattened())
    }

    /// Races all of `subjects` in all of `scenes` at once, so that each figure's turns are spread over the whole time.
    fn frames<const N: usize>(
        &self,
        subjects: &[Subject],
        scenes: [Scene; N],
        time: Duration,
    ) -> Result<Vec<[Frames; N]>> {
        let (mut runners, mut entries) = (Vec::new(), Vec::new());
        for subject in subjects {
            for scene in scenes {
                let sides = self.sides(subject, scene);
                let sides = sides.with_context(|| format!("{}, {scene:?}", subject.name))?;
                // A crowd is at every part of its animation in each frame.
                let lap = if scene == Scene::Crowd { 1 } else { subject.lap };
                let places = sides.map(|side| {
                    let mut side = side?;
                    runners.push(Box::new(move |laps| side(laps * lap)) as Runner<'_>);
                    Some(runners.len() - 1)
                });
                entries.push((subject.rig.bones().len(), lap * scene.instances(), places));
            }
        }
        let times = race(&mut runners, time)?;
        let frames = |&(bones, frames, places): &(usize, usize, [Option<usize>; 3])| {
            let [ours, spine_c, reference] =
                places.map(|place| Some(times[place?] / frames as f64));
            Frames { bones, ours: ours.expect("our side always runs"), spine_c, reference }
        };
        Ok(entries.as_chunks().0.iter().map(|row| row.each_ref().map(frames)).collect())
    }

    /// Ours, and those of spine-c and the reference that take part.
    fn sides(&self, subject: &Subject, scene: Scene) -> Result<[Option<Runner<'static>>; 3]> {
        let ours: Runner<'_> = if matches!(subject.twin, Twin::None) {
            subject.on_ours()?
        } else {
            let mut stage = Stage::new(subject, scene)?;
            Box::new(move |frames| stage.play(frames))
        };
        if subject.rig.bones().len() > MOST_PEER_BONES {
            return Ok([Some(ours), None, None]);
        }
        let spine_c = self.spine_c.as_ref().map(|peer| peer.play(subject, scene));
        let reference = self.reference.as_ref().filter(|_| scene == Scene::Alone);
        let reference = reference.map(|port| subject.on_port(port));
        Ok([Some(ours), spine_c.transpose()?.flatten(), reference.transpose()?])
    }

    pub fn scaling(&self) -> Result<Vec<Frames>> {
        let swarms = SIZES.into_iter().map(Subject::swarm).collect::<Result<Vec<_>>>()?;
        Ok(self.frames(&swarms, [Scene::Alone], self.time)?.into_flattened())
    }

    pub fn set_up(&self, subject: &Subject) -> Result<SetUp> {
        let document = Document::from_bytes(&subject.bytes)?;
        let (binary, json) = (document.to_binary(Precision::Float32), document.to_json());
        Rig::from_bytes(&binary)?;
        let mut runners = [
            local(|| Rig::from_bytes(&binary)),
            local(|| serde_json::from_str::<serde_json::Value>(&json)),
            local(|| Instance::without_scripts(&subject.rig)),
        ];
        let times = race(&mut runners, self.time)?;
        let playing_bytes = bytes_held(|| {
            let mut instance = subject
                .start(Instance::without_scripts(&subject.rig))
                .expect("it started when it was opened");
            (0..120).for_each(|_| frame(&mut instance));
            instance
        });
        let instance_bytes = bytes_held(|| Instance::without_scripts(&subject.rig));
        Ok(SetUp {
            load: times[0],
            parse: times[1],
            instance: times[2],
            instance_bytes,
            playing_bytes,
        })
    }

    /// A step of many instances: in a plain loop, and through the batch API on two threads.
    pub fn batch(&self) -> Result<[f64; 2]> {
        let swarm = Subject::swarm(BATCH_BONES)?;
        let mut looped = vec![swarm.start(Instance::without_scripts(&swarm.rig))?; BATCH_INSTANCES];
        for (instance, phase) in looped.iter_mut().zip(0..) {
            instance.advance(f64::from(phase) * 0.37)?;
        }
        let mut batched = looped.clone();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
        let mut runners = [
            local(|| looped.iter_mut().try_for_each(|instance| instance.advance(DT))),
            local(|| pool.install(|| openbone_runtime::batch::advance(&mut batched, DT))),
        ];
        let times = race(&mut runners, self.time)?;
        Ok([times[0], times[1]])
    }
}

/// The size of an instance, and of the heap that it holds.
fn bytes_held(make: impl FnOnce() -> Instance) -> usize {
    let mut instance = None;
    let heap = allocation_counter::measure(|| instance = Some(make())).bytes_current;
    size_of::<Instance>() + heap as usize
}
