//! The value of a timeline at a point in its clip.

use std::f64::consts::PI;

use crate::model::{Clip, Key, Timeline, Tween, Tweened, wrap_degrees};

/// A point in the playing of a clip.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub clip: &'a Clip,
    /// The frames since it started, over all its loops.
    pub elapsed: f64,
    /// The clip is the one being converted, so its end is its last frame and not a new loop.
    pub outermost: bool,
}

impl<T> Timeline<T> {
    /// Whether it keeps time with its clip.
    fn is_in_step(&self) -> bool {
        self.scale == 1.0 && self.offset == 0.0
    }

    fn frame(&self, cursor: Cursor) -> f64 {
        let (frames, plays) = (f64::from(cursor.clip.frames), f64::from(cursor.clip.play_times));
        let elapsed = cursor.elapsed.max(0.0) / self.scale + self.offset * frames;
        if cursor.outermost && self.is_in_step() {
            elapsed.min(frames)
        } else if frames == 0.0 || (plays > 0.0 && elapsed >= plays * frames) {
            frames
        } else {
            elapsed % frames
        }
    }

    fn index(&self, frame: f64) -> usize {
        self.keys.partition_point(|key| f64::from(key.frame) <= frame).saturating_sub(1)
    }

    /// The value of the last key that has been reached.
    pub fn held(&self, cursor: Cursor) -> &T {
        &self.keys[self.index(self.frame(cursor))].value
    }

    /// Each key as it is reached, with the [`Cursor::elapsed`] of that moment, from the start of the
    /// loop that `elapsed` lies in. Endless if the clip is.
    pub fn arrivals<'a>(
        &'a self,
        clip: &Clip,
        elapsed: f64,
    ) -> impl Iterator<Item = (f64, &'a Key<T>)> + use<'a, T> {
        let frames = f64::from(clip.frames);
        let loops = loops(clip, (elapsed / self.scale / frames.max(1.0) + self.offset) as u32);
        let loops = loops.take(if self.keys.len() == 1 { 1 } else { usize::MAX });
        loops.flat_map(move |start| {
            self.keys.iter().map(move |key| {
                ((start + f64::from(key.frame) - self.offset * frames) * self.scale, key)
            })
        })
    }
}

/// The elapsed frames at the start of each of a clip's plays, from play `first` on.
pub(crate) fn loops(clip: &Clip, first: u32) -> impl Iterator<Item = f64> + use<> {
    let plays = match (clip.frames, clip.play_times) {
        (0, _) => 1,
        (_, 0) => u32::MAX,
        (_, plays) => plays,
    };
    let frames = f64::from(clip.frames);
    (first..plays).map(move |play| f64::from(play) * frames)
}

impl Tweened {
    pub fn sample(&self, cursor: Cursor) -> Vec<f64> {
        let frame = self.frame(cursor);
        let index = self.index(frame);
        let (key, clip) = (&self.keys[index], cursor.clip);
        let last_play = f64::from(clip.frames) * (f64::from(clip.play_times) - 1.0);
        let (next, end) = match self.keys.get(index + 1) {
            Some(next) => (next, next.frame),
            // While another loop is to come, the last key moves on to the first.
            None if key.frame < clip.frames
                && (clip.play_times == 0 || cursor.elapsed < last_play) =>
            {
                (&self.keys[0], clip.frames)
            }
            None => return key.value.clone(),
        };

        let progress = key.tween.ease((frame - f64::from(key.frame)) / f64::from(end - key.frame));
        let shorten = self.closes_short && index + 1 == self.keys.len();
        let values = key.value.iter().zip(&next.value);
        values
            .map(|(from, to)| {
                from + progress * if shorten { wrap_degrees(to - from) } else { to - from }
            })
            .collect()
    }
}

impl Tween {
    /// The frames after its key at which a sampled curve turns sharply.
    pub fn corners(&self) -> impl Iterator<Item = f64> {
        let count = if let Self::Curve { samples, .. } = self { samples.len() } else { 0 };
        let step = 1.0 / (count + 1) as f64;
        let bend = move |t: f64| self.ease(t - step) + self.ease(t + step) - 2.0 * self.ease(t);
        let knots = (1..=count).map(move |knot| knot as f64 * step);
        knots.filter(move |&t| bend(t).abs() > 0.01).map(move |t| t * (count - 1) as f64)
    }

    /// How far the value has come when the time has come `t` of the way.
    fn ease(&self, t: f64) -> f64 {
        let towards = |eased: f64, strength: f64| t + (eased - t) * strength;
        match self {
            Self::Hold => 0.0,
            Self::Linear => t,
            Self::In(strength) => towards(t * t, *strength),
            Self::Out(strength) => towards(t * (2.0 - t), *strength),
            Self::InOut(strength) => towards((1.0 - (t * PI).cos()) / 2.0, *strength),
            Self::Curve { samples, .. } => {
                let place = t * (samples.len() + 1) as f64;
                let height = |knot: usize| match knot.checked_sub(1) {
                    None => 0.0,
                    Some(index) => samples.get(index).copied().unwrap_or(1.0),
                };
                let knot = place as usize;
                height(knot) + (height(knot + 1) - height(knot)) * place.fract()
            }
        }
    }
}
