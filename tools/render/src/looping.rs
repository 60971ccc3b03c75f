//! Which frames make a loop, and when it has settled into repeating itself.

use openbone_runtime::Instance;

use crate::{Error, Run, STEP};

/// How long physics and particles get to settle, in seconds. A longer animation gets one loop.
const MOST_SECONDS: f64 = 20.0;

/// The frames of an animation that lasts for `intervals` of them. A loop leaves out its end, which is its start again.
/// Anything else goes on until a frame shows its last pose.
pub fn frame_count(intervals: f64, looping: bool) -> usize {
    let count = if looping { intervals.round() } else { (intervals - 1e-6).ceil() + 1.0 };
    count.max(1.0) as usize
}

/// The pass of a looping animation that is the one to capture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settled {
    /// Its start, in seconds of a [`Run`].
    pub start: f64,
    /// Whether it still ends otherwise than it starts.
    pub has_seam: bool,
}

impl Settled {
    /// Plays a copy of `instance`, which is about to loop an animation of `duration` seconds, until a pass ends within a quarter
    /// of a pixel of how it started. That is the first pass, unless there are physics or particles.
    pub fn find(instance: &Instance, duration: f64, pixels_per_unit: f64) -> Result<Self, Error> {
        if !(STEP..f64::INFINITY).contains(&duration) {
            return Ok(Self::default());
        }
        let tolerance = (0.25 / pixels_per_unit) as f32;
        let mut run = Run::new(instance.clone(), Vec::new())?;
        let (mut before, last) = (vertices(&mut run), (MOST_SECONDS / duration).ceil());
        for pass in (0..=last as u32).map(f64::from) {
            run.advance_to((pass + 1.0) * duration)?;
            let after = vertices(&mut run);
            let moved = before.iter().zip(&after).any(|(a, b)| (a - b).abs() > tolerance);
            if !moved && before.len() == after.len() {
                return Ok(Self { start: pass * duration, has_seam: false });
            }
            before = after;
        }
        Ok(Self { start: last * duration, has_seam: true })
    }

    /// What to tell the user about the animation called `name`, if anything.
    pub fn warning(&self, name: &str) -> Option<String> {
        self.has_seam.then(|| {
            format!("animation {name:?} has a seam: its particles or physics end otherwise than they start")
        })
    }
}

fn vertices(run: &mut Run) -> Vec<f32> {
    let mut all = Vec::new();
    for item in run.instance_mut().draw_list().iter() {
        all.extend_from_slice(item.vertices().as_flattened());
    }
    all
}
