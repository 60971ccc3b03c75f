//! The mixer's output: a list of orders for Web Audio (`js/audio.js`).

use std::collections::BTreeMap;

use openbone_runtime::{AudioOutput, Play, VoiceId};
use serde_json::{Value, json};

#[derive(Default)]
pub(crate) struct Speaker {
    pub orders: Vec<Value>,
    /// The seconds of each decoded file, by asset id.
    pub durations: BTreeMap<String, f64>,
}

impl AudioOutput for Speaker {
    fn start(&mut self, play: &Play, gain: f64) {
        self.orders.push(json!({
            "type": "start", "voice": play.voice.0, "gain": gain,
            "asset": *play.asset, "rate": play.rate, "loop": play.looping,
        }));
    }

    fn set_gain(&mut self, voice: VoiceId, gain: f64) {
        self.orders.push(json!({ "type": "gain", "voice": voice.0, "gain": gain }));
    }

    fn stop(&mut self, voice: VoiceId) {
        self.orders.push(json!({ "type": "stop", "voice": voice.0 }));
    }

    fn duration(&self, asset: &str) -> Option<f64> {
        self.durations.get(asset).copied()
    }
}
