//! Shrinking: try one edit after another, keep those that leave the failure in place, and stop when none does.

use openbone_runtime::{Document, Rig};
use proptest::strategy::ValueTree;

use super::Scenario;
use super::edit::{Edit, Phase};
use super::mend::mend;

pub(super) struct Shrinker {
    /// The smallest scenario known to fail.
    best: Scenario,
    /// The scenario on trial.
    candidate: Option<Scenario>,
    phase: Phase,
    /// The edits of `best` in this phase, listed when first needed.
    edits: Option<Vec<Edit>>,
    /// The next of `edits` to try.
    cursor: usize,
    /// Whether an edit was kept since the first phase began. It may have made room for one that failed before.
    progressed: bool,
}

impl Shrinker {
    pub(super) fn new(best: Scenario) -> Self {
        Self {
            best,
            candidate: None,
            phase: Phase::FIRST,
            edits: None,
            cursor: 0,
            progressed: false,
        }
    }

    fn next_candidate(&mut self) -> Option<Scenario> {
        loop {
            let edits = self.edits.get_or_insert_with(|| self.phase.edits(&self.best.tree));
            if let Some(edit) = edits.get(self.cursor) {
                self.cursor += 1;
                let mut candidate = self.best.clone();
                edit.apply(&mut candidate.tree);
                mend(&mut candidate.tree);
                // Unless the failure is that it does not load, a document has to stay valid.
                if candidate != self.best
                    && has_bone_and_skin(&candidate)
                    && (loads(&candidate) || !loads(&self.best))
                {
                    return Some(candidate);
                }
                continue;
            }
            self.phase = match self.phase.next() {
                Some(phase) => phase,
                None if std::mem::take(&mut self.progressed) => Phase::FIRST,
                None => return None,
            };
            (self.edits, self.cursor) = (None, 0);
        }
    }
}

/// Every editor's document has both, so a port may count on them.
fn has_bone_and_skin(scenario: &Scenario) -> bool {
    scenario.bone_count() > 0 && scenario.document()["skeleton"]["skins"].get(0).is_some()
}

fn loads(scenario: &Scenario) -> bool {
    Document::from_value(scenario.document()).is_ok_and(|document| Rig::new(&document).is_ok())
}

impl ValueTree for Shrinker {
    type Value = Scenario;

    fn current(&self) -> Scenario {
        self.candidate.as_ref().unwrap_or(&self.best).clone()
    }

    /// The current scenario fails: keep it, and offer a smaller one.
    fn simplify(&mut self) -> bool {
        if let Some(candidate) = self.candidate.take() {
            self.best = candidate;
            self.progressed = true;
            // The list closes up over the edit that was kept, so the next one is now in its place.
            self.edits = None;
            self.cursor -= 1;
        }
        self.candidate = self.next_candidate();
        self.candidate.is_some()
    }

    /// The current scenario passes: offer another, or else go back to the best.
    fn complicate(&mut self) -> bool {
        let was_on_trial = self.candidate.is_some();
        if was_on_trial {
            self.candidate = self.next_candidate();
        }
        was_on_trial
    }
}
