//! Events, sounds and "play this clip" actions.

use super::{Field, Reader};
use crate::model::{Action, ActionKind};
use crate::report::Result;

impl Reader<'_> {
    /// Reads a name, or a list of actions. Those that state no kind are of `kind`.
    pub(super) fn actions(&self, field: Field, kind: ActionKind) -> Result<Vec<Action>> {
        match field.as_str() {
            Some(_) => Ok(vec![self.action(field, field, kind)?]),
            // 4.5 has an object of playback settings here, which the official runtime skips too.
            None if !field.is_list() => Ok(Vec::new()),
            None => (field.items()?)
                .map(|item| match item.get("gotoAndPlay") {
                    clip if clip.exists() => self.action(item, clip, ActionKind::Play),
                    _ => self.action(item, item.get("name"), stated_kind(item).unwrap_or(kind)),
                })
                .collect(),
        }
    }

    /// The actions of one key. Those that name no bone or slot get the timeline's.
    pub(super) fn key_actions(
        &self,
        key: Field,
        bone: Option<usize>,
        slot: Option<usize>,
    ) -> Result<Vec<Action>> {
        use ActionKind::{Event, Play, Sound};
        let mut all = Vec::new();
        for (name, kind) in [
            ("event", Event),
            ("sound", Sound),
            ("action", Play),
            ("events", Event),
            ("actions", Play),
        ] {
            all.extend(self.actions(key.get(name), kind)?.into_iter().map(|action| Action {
                bone: action.bone.or(bone),
                slot: action.slot.or(slot),
                ..action
            }));
        }
        Ok(all)
    }

    fn action(&self, field: Field, name: Field, kind: ActionKind) -> Result<Action> {
        Ok(Action {
            kind,
            name: name.text(),
            bone: self.bone(field.get("bone")),
            slot: self.slot(field.get("slot")),
            ints: field.get("ints").numbers()?,
            floats: field.get("floats").numbers()?,
            strings: field.get("strings").items()?.map(Field::text).collect(),
        })
    }
}

fn stated_kind(action: Field) -> Option<ActionKind> {
    match action.get("type").text().to_ascii_lowercase().as_str() {
        "" => None,
        "frame" | "10" => Some(ActionKind::Event),
        "sound" | "11" => Some(ActionKind::Sound),
        _ => Some(ActionKind::Play),
    }
}
