//! The measurements. All times are in seconds.

use std::time::Duration;

use anyhow::Result;
use openbone_benches::{DT, frame};
use openbone_harness::port::PortSpec;
use openbone_runtime::{Document, Instance, Precision, Rig};

use crate::race::{Runner, local, race};
use crate::spine::SpineC;
use crate::subject::{Character, Subject};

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

/// What spine-c plays in the place of a subject.
#[derive(Clone, Copy)]
pub enum Twin<'a> {
    None,
    /// The subject, translated.
    Swarm,
    Of(&'a Character),
}

/// The time of a frame on each runtime.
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
    /// Races all of `subjects` at once.
    pub fn frames(&self, subjects: &[&Subject], twin: Twin<'_>) -> Result<Vec<Frames>> {
        let mut runners: Vec<Runner<'_>> = Vec::new();
        let mut enter = |runner| {
            runners.push(runner);
            runners.len() - 1
        };
        let mut places = Vec::new();
        for subject in subjects {
            let bones = subject.rig.bones().len();
            let spine_c = self.spine_c.as_ref().filter(|_| bones <= MOST_PEER_BONES);
            let reference = self.reference.as_ref().filter(|_| bones <= MOST_PEER_BONES);
            let spine_c = spine_c.and_then(|peer| match twin {
                Twin::None => None,
                Twin::Swarm => Some(peer.play_swarm(subject)),
                Twin::Of(character) => Some(peer.play_character(character)),
            });
            let spine_c = spine_c.transpose()?.map(&mut enter);
            let reference =
                reference.map(|port| subject.on_port(port)).transpose()?.map(&mut enter);
            places.push((bones, enter(subject.on_ours()?), spine_c, reference));
        }
        let times = race(&mut runners, self.time)?;
        let time = |place: usize| times[place];
        let frames = places.into_iter().map(|(bones, ours, spine_c, reference)| Frames {
            bones,
            ours: time(ours),
            spine_c: spine_c.map(time),
            reference: reference.map(time),
        });
        Ok(frames.collect())
    }

    pub fn scaling(&self) -> Result<Vec<Frames>> {
        let swarms = SIZES.into_iter().map(Subject::swarm).collect::<Result<Vec<_>>>()?;
        self.frames(&swarms.iter().collect::<Vec<_>>(), Twin::Swarm)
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
