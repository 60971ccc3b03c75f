//! Asks a port what a failure cannot do without, by shrinking it.

use std::borrow::Cow;

use proptest::strategy::ValueTree;

use super::trace::Trace;
use crate::compare::Level;
use crate::conditioning::LIBRARIES;
use crate::feature;
use crate::generate::Scenario;
use crate::judge::{Inquiry, Judge};
use crate::plan::{Plan, PlayError};
use crate::port::{Load, Port, PortError};
use crate::recording::{Queries, Sample};
use crate::result::{Failure, SymptomKind};

/// Two ports that play the same scenarios.
pub(crate) struct Pair<'a> {
    /// The side that is taken to be right.
    pub authority: &'a mut dyn Port,
    pub suspect: &'a mut dyn Port,
    pub level: Level,
}

/// A scenario, and what the authority gave for it.
pub(crate) struct Rehearsal {
    plan: Plan,
    pub document: String,
    queries: Option<Queries>,
    played: Result<Vec<Sample>, PlayError>,
}

impl Rehearsal {
    pub fn new(scenario: &Scenario, authority: &mut dyn Port) -> Self {
        let (plan, queries) = (Plan::from_calls(scenario.calls()), scenario.queries());
        let document = serde_json::to_string(scenario.document()).expect("every key is a string");
        let load =
            Load { detail: true, queries: queries.as_ref(), ..Load::new(document.as_bytes()) };
        Self { played: plan.play(authority, &load), plan, document, queries }
    }
}

/// What came of one scenario.
pub(crate) enum Trial {
    Agreed,
    /// The samples differ, but only where a last-bit change in the maths would do the same.
    IllConditioned,
    /// The suspect has only bones, and the scenario has more.
    Unsupported,
    /// They agree until the built-in runtime reaches one of its limits.
    OverLimit(String),
    /// The authority itself did not get through the calls, so there is nothing to compare with.
    Unplayable(PlayError),
    /// With the authority's samples.
    Failed(Box<Failure>, Vec<Sample>),
}

/// How long to go on shrinking.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub trials: usize,
    /// The trials that end the port, since each takes a start.
    pub restarts: usize,
    /// The trials that hang.
    pub hangs: usize,
}

/// What shrinking has come to.
pub(crate) struct Shrunk {
    /// The smallest scenario found that fails in the same way, and its trace up to the failure.
    pub scenario: Scenario,
    pub needed: Trace,
}

impl Pair<'_> {
    /// Plays a scenario on both. `libraries` get the chance to excuse a difference.
    pub fn trial(&mut self, scenario: &Scenario, libraries: u64, inquiry: Inquiry) -> Trial {
        let rehearsal = Rehearsal::new(scenario, self.authority);
        self.trial_after(rehearsal, libraries, inquiry)
    }

    /// The same, where the authority has played already.
    pub fn trial_after(&mut self, rehearsal: Rehearsal, libraries: u64, inquiry: Inquiry) -> Trial {
        let Rehearsal { plan, document, queries, played } = rehearsal;
        let detail = self.suspect.info().has_feature("detail");
        let load = Load { detail, queries: queries.as_ref(), ..Load::new(document.as_bytes()) };
        let judge = Judge { plan: &plan, load: Some(load), level: self.level, libraries, inquiry };
        let (recorded, limit) = match until_limit(played) {
            Ok(played) => played,
            Err(stop) => return Trial::Unplayable(stop),
        };
        let (mut actual, limit) = match until_limit(plan.play(self.suspect, &load)) {
            Ok((samples, own_limit)) => (samples, own_limit.or(limit)),
            // Past a limit of the authority's there is no telling what is right.
            Err(stop) if limit.is_some() && stop.samples.len() >= recorded.len() => {
                (stop.samples, limit)
            }
            Err(stop) if feature::unclaimed(self.suspect.info(), &load, &stop).is_some() => {
                return Trial::Unsupported;
            }
            Err(stop) => return Trial::Failed(judge.stop(&stop).into(), recorded),
        };
        let mut expected = Cow::Borrowed(recorded.as_slice());
        if limit.is_some() {
            expected.to_mut().truncate(actual.len());
            actual.truncate(expected.len());
        }
        if !detail {
            expected.to_mut().iter_mut().for_each(Sample::remove_detail);
        }
        match (judge.samples(&expected, &actual, Some(self.suspect)), limit) {
            ((_, Some(failure)), _) => Trial::Failed(failure.into(), recorded),
            (_, Some(limit)) => Trial::OverLimit(limit),
            ((measures, _), _) if measures.excused > 0 => Trial::IllConditioned,
            _ => Trial::Agreed,
        }
    }

    /// Makes a scenario smaller for as long as it fails as `failure` does, and tells `progress` of each step. It does
    /// not slip to a degenerate value that the scenario lacked, where some other fault may wait.
    pub fn shrink(
        &mut self,
        scenario: Scenario,
        failure: &Failure,
        mut budget: Budget,
        progress: &dyn Fn(&Scenario),
    ) -> Shrunk {
        let trace = |scenario: &Scenario, failure: Option<&Failure>| {
            let symptom = failure.and_then(|it| it.fault.as_ref().ok());
            let steps = symptom.map_or_else(|| scenario.calls(), |it| it.steps.clone());
            scenario.with_load(true, |load| Trace::of(load, &steps))
        };
        let (original, mut tree) =
            (trace(&scenario, None).degenerate_sites(), scenario.clone().shrinker());
        let mut best = Shrunk { needed: trace(&scenario, Some(failure)), scenario };
        let mut on_trial = tree.simplify();
        while on_trial && budget.trials > 0 && budget.restarts > 0 && budget.hangs > 0 {
            let scenario = tree.current();
            let trial = self.trial(&scenario, LIBRARIES, Inquiry::default());
            budget.trials -= 1;
            budget.restarts -= usize::from(!self.suspect.is_running());
            let mut is_kept = false;
            if let Trial::Failed(shown, expected) = trial {
                budget.hangs -= usize::from(shown.kind() == Ok(SymptomKind::Hangs));
                let needed = trace(&scenario, Some(&shown));
                // A case that takes no sample checks nothing, so it could not join a suite.
                is_kept = shown.is_like(failure)
                    && !expected.is_empty()
                    && needed.degenerate_sites().is_subset(&original);
                if is_kept {
                    progress(&scenario);
                    best = Shrunk { scenario, needed };
                }
            }
            on_trial = if is_kept { tree.simplify() } else { tree.complicate() };
        }
        best
    }
}

/// The samples of a run, with the limit of the built-in runtime that cut it short, if one did.
fn until_limit(
    played: Result<Vec<Sample>, PlayError>,
) -> Result<(Vec<Sample>, Option<String>), PlayError> {
    match played {
        Ok(samples) => Ok((samples, None)),
        Err(PlayError { error: PortError::OverLimit(limit), samples, .. }) => {
            Ok((samples, Some(limit)))
        }
        Err(stop) => Err(stop),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::port::Builtin;
    use crate::recording::Call;

    /// The lamp, starting one looping sound every 2 seconds for this long.
    fn trial_of(seconds: f64) -> Trial {
        let mut lamp: Value =
            serde_json::from_str(include_str!("../../../runtime/examples/lamp.obone")).unwrap();
        lamp["events"][0]["audio"] = "hum".into();
        lamp["audio"] = json!({ "sounds": [{ "id": "hum", "asset": "a", "loop": true }] });
        let steps = [
            Call::Play { animation: "sway".into(), looping: true },
            Call::Advance { dt: seconds, steps: 1 },
        ];
        let scenario =
            Scenario::new(&Load::new(lamp.to_string().as_bytes()), &steps.map(Into::into));
        let (authority, suspect) = (&mut Builtin::new(), &mut Builtin::new());
        Pair { authority, suspect, level: Level::Exact }.trial(
            &scenario.unwrap(),
            0,
            Inquiry::default(),
        )
    }

    #[test]
    fn a_scenario_over_the_limit_on_voices_is_set_apart() {
        assert!(matches!(trial_of(8_192.0), Trial::Agreed));
        assert!(matches!(trial_of(8_194.0), Trial::OverLimit(why) if why.contains("`voices`")));
    }
}
