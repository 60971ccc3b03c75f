//! Sums up the script errors of a long run.

use std::collections::BTreeMap;

use crate::Report;

/// How many different messages are kept for one function of one script.
const MAX_MESSAGES: usize = 10;

/// Every function that has failed, with its first few messages, however long the run.
#[derive(Clone, Debug, Default)]
pub struct ScriptFailures {
    /// By the script and the function, as a message begins.
    places: BTreeMap<String, Place>,
}

#[derive(Clone, Debug, Default)]
struct Place {
    messages: Vec<String>,
    unlisted: u64,
}

impl ScriptFailures {
    /// Keeps a report if it is a script's error.
    pub fn note(&mut self, report: &Report) {
        let Report::Error { message, .. } = report else { return };
        let place = message.split_once(": ").map_or("", |(place, _)| place);
        let place = self.places.entry(place.to_owned()).or_default();
        match place.messages.contains(message) {
            true => {}
            false if place.messages.len() < MAX_MESSAGES => place.messages.push(message.clone()),
            false => place.unlisted += 1,
        }
    }

    /// What to warn of. A script's text is escaped, so that each is one harmless line.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.places.iter().flat_map(|(name, Place { messages, unlisted })| {
            let rest = (*unlisted > 0).then(|| format!("{name}: {unlisted} more errors"));
            messages.iter().cloned().chain(rest).map(|message| {
                let escape =
                    |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.into() };
                format!("a script failed: {}", message.chars().map(escape).collect::<String>())
            })
        })
    }
}
