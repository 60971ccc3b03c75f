//! Frame events and sound events, and warnings about the playing of clips.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::json::rounded;
use super::scene::Scene;
use super::take::Take;
use crate::model::{Action, ActionKind, Clip};
use crate::play::INSTANT;
use crate::play::timeline::Cursor;
use crate::report::{Report, Result, listed};

#[derive(Default)]
pub(super) struct Events<'a> {
    /// The events that clips fire, and whether each is only ever a sound.
    names: BTreeMap<&'a str, bool>,
    /// What the warnings will name.
    nested: BTreeSet<&'a str>,
    with_origin: BTreeSet<&'a str>,
    with_lists: BTreeSet<&'a str>,
    repeating: BTreeSet<&'a str>,
    out_of_step: BTreeSet<&'a str>,
    color_fades: BTreeSet<&'a str>,
}

impl<'a> Events<'a> {
    /// The event keys of `clip`. As in DragonBones, the sounds of nested armatures are heard, but
    /// their frame events do not reach the outer armature's listeners.
    pub fn keys(
        &mut self,
        scene: &Scene,
        clip: &'a Clip,
        take: &Take<'a>,
        report: &mut Report,
    ) -> Result<Vec<Value>> {
        self.note_playback(scene, clip, take, report);
        let mut fired: Vec<(f64, &Action)> = Vec::new();
        for (node, schedule) in take.schedules.iter().enumerate() {
            for &(time, action) in &schedule.actions {
                match action.kind {
                    ActionKind::Play => {}
                    ActionKind::Event if node > 0 => self.nested.extend([action.name.as_str()]),
                    // A guest's loop that starts just as the clip ends belongs to the next loop.
                    _ if node > 0 && time > 0.0 && time > take.duration() - INSTANT => {}
                    _ => fired.push((time.min(take.duration()), action)),
                }
            }
        }
        fired.sort_by(|a, b| a.0.total_cmp(&b.0));
        let text =
            |action: &Action| action.name.len() + action.strings.first().map_or(0, String::len);
        report.spend(fired.iter().map(|(_, action)| 64 + text(action)).sum(), 1)?;
        Ok(fired.into_iter().map(|(time, action)| self.key(time, action)).collect())
    }

    fn key(&mut self, time: f64, action: &'a Action) -> Value {
        let name = action.name.as_str();
        *self.names.entry(name).or_insert(true) &= action.kind == ActionKind::Sound;
        if action.bone.is_some() || action.slot.is_some() {
            self.with_origin.insert(name);
        }
        if action.ints.len().max(action.floats.len()).max(action.strings.len()) > 1 {
            self.with_lists.insert(name);
        }

        let mut key = json!({ "time": time, "event": id(name) });
        let payload = [
            ("int", action.ints.first().map(|&int| json!(rounded(int, 0)))),
            ("float", action.floats.first().map(|float| json!(float))),
            ("string", action.strings.first().map(|string| json!(string))),
        ];
        for (field, value) in payload {
            if let Some(value) = value {
                key[field] = value;
            }
        }
        key
    }

    fn note_playback(&mut self, scene: &Scene, clip: &'a Clip, take: &Take, report: &mut Report) {
        if clip.play_times > 1 {
            self.repeating.insert(&clip.name);
        }
        let hand_overs = clip.actions.iter().map(|(_, action)| action).filter(|a| a.is_hand_over());
        for next in hand_overs.filter(|action| scene.outermost().find_clip(&action.name).is_some())
        {
            report.warn(format_args!(
                "animation {:?} goes on to {:?} by itself in DragonBones: queue that after it",
                clip.name, next.name
            ));
        }
        let mut ends =
            take.playheads.last().into_iter().flatten().skip(1).filter_map(|head| head.cursor);
        let is_cut_short = |cursor: Cursor| {
            let loops = cursor.elapsed / f64::from(cursor.clip.frames);
            let mid_loop = loops < 0.5 || (loops - loops.round()).abs() > 1e-3;
            cursor.clip.play_times == 0 && cursor.clip.frames > 1 && mid_loop
        };
        if ends.any(is_cut_short) {
            self.out_of_step.insert(&clip.name);
        }
        // DragonBones moves a fading colour part of the way in each step, whatever its length.
        let mut fades = take.playheads.iter().flatten().filter_map(|head| head.fading_in);
        if fades.any(|(cursor, _)| !cursor.clip.colors.is_empty()) {
            self.color_fades.insert(&clip.name);
        }
    }

    /// The document's `events`.
    pub fn finish(self, report: &mut Report) -> Value {
        for (names, warning) in [
            (self.nested, "frame events of nested armatures are left out"),
            (self.with_origin, "events no longer name the bone or slot that fires them"),
            (self.with_lists, "events keep only their first int, float and string"),
            (self.repeating, "animations no longer know how many times to play"),
            (
                self.out_of_step,
                "a nested armature's loop is cut off at the end of these animations",
            ),
            (
                self.color_fades,
                "colours cross-fade evenly, not at DragonBones' pace, which depends on the frame rate, in these animations",
            ),
        ] {
            if !names.is_empty() {
                report.warn(format_args!("{warning}: {}", listed(names)));
            }
        }
        let events = self.names.into_iter().map(|(name, is_sound)| {
            let mut event =
                json!({ "id": id(name), "name": name, "int": 0, "float": 0, "string": "" });
            if is_sound {
                event["folder"] = "sounds".into();
            }
            event
        });
        events.collect()
    }
}

fn id(name: &str) -> String {
    format!("event:{name}")
}
