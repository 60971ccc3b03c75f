//! The host calls that every case comes down to.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::number;

/// One thing that a host does to an instance. Its JSON form is the same in a recording and in the port protocol.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "call", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the protocol's, which describes them")]
pub enum Call {
    /// Advances by `dt` seconds, `steps` times.
    Advance {
        #[serde(with = "number::any")]
        dt: f64,
        #[serde(deserialize_with = "number::whole")]
        steps: usize,
    },
    /// Takes a sample.
    Sample,
    /// Replaces a track's animation.
    SetAnimation {
        #[serde(deserialize_with = "number::whole")]
        track: usize,
        animation: String,
        #[serde(rename = "loop")]
        looping: bool,
        #[serde(default)]
        mix: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        speed: Option<f64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        alpha: Option<f64>,
    },
    /// Queues an animation on a track.
    AddAnimation {
        #[serde(deserialize_with = "number::whole")]
        track: usize,
        animation: String,
        #[serde(rename = "loop")]
        looping: bool,
        #[serde(default)]
        delay: f64,
        #[serde(default)]
        mix: f64,
    },
    /// Empties a track.
    ClearTrack {
        #[serde(deserialize_with = "number::whole")]
        track: usize,
    },
    /// Empties every track.
    ClearTracks,
    /// Leaves the state machine and plays on track 0.
    Play {
        animation: String,
        #[serde(rename = "loop")]
        looping: bool,
    },
    /// Sets the skin. An unknown name means none.
    SetSkin { name: Option<String> },
    /// Places the skeleton.
    Place { x: f64, y: f64, scale_x: f64, scale_y: f64 },
    /// Overrides a slot's text.
    SetText { slot: String, text: Option<String> },
    /// Asks an emitter for a burst. An unknown slot is ignored.
    EmitParticles { slot: String, count: f64 },
    /// Restarts every emitter.
    ResetParticles,
    /// Brings every physics constraint to rest.
    ResetPhysics,
    /// Starts a state machine.
    UseStateMachine { name: String },
    /// Sets an input to a boolean, a number or a string.
    SetInput { name: String, value: Value },
    /// Fires a trigger.
    Fire { name: String },
    /// Sends a pointer event, in skeleton space.
    Pointer {
        #[serde(rename = "type")]
        kind: PointerKind,
        x: f64,
        y: f64,
    },
    /// Mutes a bus, or the master for `None`. An unknown bus is ignored.
    SetBusMuted { bus: Option<String>, muted: Muted },
}

impl Call {
    /// The value of `call` in the JSON form.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Advance { .. } => "advance",
            Self::Sample => "sample",
            Self::SetAnimation { .. } => "setAnimation",
            Self::AddAnimation { .. } => "addAnimation",
            Self::ClearTrack { .. } => "clearTrack",
            Self::ClearTracks => "clearTracks",
            Self::Play { .. } => "play",
            Self::SetSkin { .. } => "setSkin",
            Self::Place { .. } => "place",
            Self::SetText { .. } => "setText",
            Self::EmitParticles { .. } => "emitParticles",
            Self::ResetParticles => "resetParticles",
            Self::ResetPhysics => "resetPhysics",
            Self::UseStateMachine { .. } => "useStateMachine",
            Self::SetInput { .. } => "setInput",
            Self::Fire { .. } => "fire",
            Self::Pointer { .. } => "pointer",
            Self::SetBusMuted { .. } => "setBusMuted",
        }
    }
}

/// A call of a case, and whether a port has to refuse it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The call.
    #[serde(flatten)]
    pub call: Call,
    /// The port has to refuse the call, and change nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fails: bool,
}

impl From<Call> for Step {
    fn from(call: Call) -> Self {
        Self { call, fails: false }
    }
}

/// What a pointer does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PointerKind {
    /// It is pressed.
    Down,
    /// It is released.
    Up,
    /// It moves.
    Move,
}

/// What becomes of a bus: `true`, `false` or `"toggle"` in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "true, false or \"toggle\"")]
pub enum Muted {
    /// The opposite of what it is.
    Toggle,
    /// Muted, or not.
    #[serde(untagged)]
    Set(bool),
}

/// What to ask of the bounding boxes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Queries {
    /// Which boxes contain `[x, y]`?
    pub points: Vec<[f64; 2]>,
    /// Which boxes does `[x1, y1, x2, y2]` touch?
    pub segments: Vec<[f64; 4]>,
    /// Does `[minX, minY, maxX, maxY]` overlap the bounds of all boxes?
    pub aabbs: Vec<[f64; 4]>,
    /// Which two boxes overlap first, with a second instance in its setup pose at `[x, y]`?
    pub others: Vec<[f64; 2]>,
}
