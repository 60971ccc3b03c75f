//! What plays at one moment, as far as the calls and the expected sample tell.

use serde_json::Value;

use super::outline::{Outline, find, find_named};
use crate::json::items;
use crate::recording::{Call, Sample, Step};

/// An animation that may be writing to the pose.
pub(super) struct Clip<'a> {
    pub animation: &'a Value,
    /// The time within it, where that is certain.
    pub time: Option<f64>,
    /// The slider that plays it.
    pub slider: Option<&'a Value>,
}

#[derive(Default)]
pub(super) struct Playing<'a> {
    pub clips: Vec<Clip<'a>>,
    /// The state machine that runs.
    pub machine: Option<&'a Value>,
}

impl<'a> Playing<'a> {
    pub fn new(outline: &'a Outline, calls: &[Step], expected: &Sample) -> Self {
        let document = &outline.document;
        let mut playing = Self::default();
        calls
            .iter()
            .filter(|step| !step.fails)
            .for_each(|step| playing.follow(document, &step.call));
        let animations = items(&document["animations"]);
        let clip = |id, slider| Clip { animation: find(animations, "id", id), time: None, slider };
        for layer in playing.machine.iter().flat_map(|machine| items(&machine["layers"])) {
            let states = items(&layer["states"]);
            let active = find(
                states,
                "name",
                &expected.value()["states"][layer["name"].as_str().unwrap_or_default()],
            );
            let blended = items(&active["blend"]).iter();
            playing.clips.extend(blended.map(|it| clip(&it["animation"], None)));
            playing.clips.push(clip(&active["animation"], None));
            let fading = items(&layer["transitions"]).iter().filter(|it| {
                it["to"] == active["id"]
                    && it["duration"].as_f64().is_some_and(|duration| duration > 0.0)
            });
            let left = fading.map(|it| &find(states, "id", &it["from"])["animation"]);
            playing.clips.extend(left.map(|id| clip(id, None)));
        }
        let sliders = outline.list("sliders").iter();
        playing.clips.extend(sliders.map(|it| clip(&it["animation"], Some(it))));
        playing.clips.retain(|clip| !clip.animation.is_null());
        playing
    }

    fn follow(&mut self, document: &'a Value, call: &Call) {
        let clip = |name: &str, time| Clip {
            animation: find_named(&document["animations"], name),
            time,
            slider: None,
        };
        match call {
            &Call::Advance { dt, steps } => {
                for clip in &mut self.clips {
                    let duration = clip.animation["duration"].as_f64().unwrap_or_default();
                    let time = clip.time.map(|time| time + dt * steps as f64);
                    clip.time = time.filter(|_| duration > 0.0).map(|it| it.rem_euclid(duration));
                }
            }
            Call::Play { animation, looping } => {
                self.machine = None;
                self.clips.push(clip(animation, looping.then_some(0.0)));
            }
            Call::SetAnimation { animation, .. } | Call::AddAnimation { animation, .. } => {
                self.clips.push(clip(animation, None))
            }
            Call::ClearTracks => self.clips.clear(),
            Call::UseStateMachine { name } => {
                let machines = &document["stateMachines"];
                self.machine =
                    Some(if name.is_empty() { &machines[0] } else { find_named(machines, name) });
                self.clips.clear();
            }
            _ => {}
        }
    }
}
