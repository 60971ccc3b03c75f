//! The ways in which a character is played. `spine-c/src/main.rs` does the same on spine-c.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use openbone_benches::{DT, frame};
use openbone_runtime::{Instance, Playback, batch};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::subject::Subject;

pub const CROWD: usize = 500;
/// The seconds by which each instance of a crowd, and a second animation, is ahead of the one before.
const STAGGER: f64 = 0.137;
/// A turn begins where the last one ended, but within this many frames of the start: spine-c's time is a float32.
const PERIOD: usize = 600;
/// How far a cross-fade gets in a turn. Past the half, both formats show the attachments of the new animation.
const FADED: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scene {
    Alone,
    /// A cross-fade from the other animation.
    Fade,
    /// The other animation on a second track, at half its weight.
    SecondTrack,
    Crowd,
}

/// A scene on our runtime.
pub struct Stage {
    scene: Scene,
    instances: Vec<Instance>,
    animation: String,
    /// The first animation that is not `animation`, or else that one again.
    other: String,
    /// The frame at which the next turn begins.
    at: usize,
    /// One thread, for a crowd's batches.
    pool: Option<ThreadPool>,
}

impl Scene {
    pub const ALL: [Self; 4] = [Self::Alone, Self::Fade, Self::SecondTrack, Self::Crowd];

    pub fn instances(self) -> usize {
        if self == Self::Crowd { CROWD } else { 1 }
    }
}

impl Stage {
    pub fn new(subject: &Subject, scene: Scene) -> Result<Self> {
        let animation = subject.animation().context("it plays no animation")?;
        let mut names = subject.rig.animations().map(|animation| animation.name);
        let other = names.find(|&name| name != animation).unwrap_or(animation);
        let pool = (scene == Scene::Crowd).then(|| ThreadPoolBuilder::new().num_threads(1).build());
        Ok(Self {
            scene,
            instances: vec![Instance::without_scripts(&subject.rig); scene.instances()],
            animation: animation.to_owned(),
            other: other.to_owned(),
            at: 0,
            pool: pool.transpose()?,
        })
    }

    /// What tells the spine-c peer to play the same.
    pub fn arguments(&self) -> Vec<String> {
        let scene = match self.scene {
            Scene::Alone => vec![],
            Scene::Fade => vec!["fade".into(), self.other.clone()],
            Scene::SecondTrack => vec!["track".into(), self.other.clone()],
            Scene::Crowd => vec!["crowd".into(), CROWD.to_string()],
        };
        [vec![self.animation.clone()], scene].concat()
    }

    /// Starts the scene again, plays one frame, and times `frames` more.
    pub fn play(&mut self, frames: usize) -> Result<Duration> {
        self.start(frames)?;
        self.at = (self.at + frames + 1) % PERIOD;
        let instances = &mut self.instances;
        match &self.pool {
            Some(pool) => {
                pool.install(|| time(frames, || Ok(batch::advance_and_draw(instances, DT)?)))
            }
            None => time(frames, || {
                frame(&mut instances[0]);
                Ok(())
            }),
        }
    }

    /// Those of the last frame.
    pub fn vertices(&mut self) -> Vec<[f32; 2]> {
        let mut vertices = Vec::new();
        for instance in &mut self.instances {
            vertices.extend(instance.draw_list().iter().flat_map(|item| item.vertices()));
        }
        vertices
    }

    fn start(&mut self, frames: usize) -> Result<()> {
        let (animation, other, looping) = (&*self.animation, &*self.other, Playback::new(true));
        let now = self.at as f64 * DT;
        for (place, instance) in self.instances.iter_mut().enumerate() {
            instance.clear_tracks();
            let mut set = |track, name: &str, playback, ahead: f64| -> Result<()> {
                instance.set_animation(track, name, playback)?;
                instance.track_mut(track).context("the track is empty")?.seek(now + ahead);
                Ok(())
            };
            if self.scene == Scene::Fade {
                set(0, other, looping, STAGGER)?;
            }
            set(
                0,
                animation,
                looping.mix((frames + 1) as f64 * DT / FADED),
                place as f64 * STAGGER,
            )?;
            if self.scene == Scene::SecondTrack {
                set(1, other, looping.alpha(0.5), STAGGER)?;
            }
        }
        Ok(())
    }
}

fn time(frames: usize, mut frame: impl FnMut() -> Result<()>) -> Result<Duration> {
    frame()?;
    let start = Instant::now();
    (0..frames).try_for_each(|_| frame())?;
    Ok(start.elapsed())
}
