//! The mixer's output in software: it resamples and sums the playing clips.

use std::collections::HashMap;
use std::sync::Arc;

use openbone_assets::sound::Clip;
use openbone_runtime::{AudioOutput, Play, VoiceId};

use super::SAMPLE_RATE;

#[derive(Default)]
pub(super) struct Voices {
    /// By asset id.
    clips: HashMap<String, Arc<Clip>>,
    playing: Vec<Voice>,
}

struct Voice {
    id: VoiceId,
    clip: Arc<Clip>,
    /// In frames of the clip.
    position: f64,
    /// Frames of the clip per frame of output.
    step: f64,
    looping: bool,
    gain: f32,
}

impl Voices {
    pub fn add_clip(&mut self, asset: &str, clip: Clip) {
        self.clips.entry(asset.to_owned()).or_insert_with(|| Arc::new(clip));
    }

    pub fn fill(&mut self, frames: &mut [[f32; 2]]) {
        frames.fill([0.0; 2]);
        self.playing.iter_mut().for_each(|voice| voice.add_to(frames));
        for sample in frames.as_flattened_mut() {
            *sample = if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) };
        }
    }
}

impl Voice {
    /// Interpolates linearly between the clip's frames.
    fn add_to(&mut self, frames: &mut [[f32; 2]]) {
        let clip = &self.clip.frames;
        let after_last = if self.looping { clip[0] } else { [0.0; 2] };
        for frame in frames {
            if self.looping && self.position >= clip.len() as f64 {
                self.position %= clip.len() as f64;
            }
            let index = self.position as usize;
            let Some(from) = clip.get(index) else { return };
            let to = clip.get(index + 1).unwrap_or(&after_last);
            let t = (self.position - index as f64) as f32;
            for side in 0..2 {
                frame[side] += (from[side] + (to[side] - from[side]) * t) * self.gain;
            }
            self.position += self.step;
        }
    }
}

impl AudioOutput for Voices {
    fn start(&mut self, play: &Play, gain: f64) {
        let Some(clip) = self.clips.get(&*play.asset).cloned() else { return };
        let step = play.rate * clip.rate / f64::from(SAMPLE_RATE);
        if !(step.is_finite() && step > 0.0) {
            return;
        }
        self.playing.push(Voice {
            id: play.voice,
            clip,
            position: 0.0,
            step,
            looping: play.looping,
            gain: gain as f32,
        });
    }

    fn set_gain(&mut self, voice: VoiceId, gain: f64) {
        if let Some(voice) = self.playing.iter_mut().find(|playing| playing.id == voice) {
            voice.gain = gain as f32;
        }
    }

    fn stop(&mut self, voice: VoiceId) {
        self.playing.retain(|playing| playing.id != voice);
    }

    fn duration(&self, asset: &str) -> Option<f64> {
        self.clips.get(asset).map(|clip| clip.frames.len() as f64 / clip.rate)
    }
}
