//! Lowers every kind of case to calls, and plays them on a port.

use std::collections::HashMap;

use openbone_session::Json;
use openbone_words::printable_json;

use crate::port::{Load, Port, PortError};
use crate::recording::{Action, Call, CaseKind, DT, Sample, Step, step_count};

/// The calls of a case, and the time of each sample among them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// The calls, in order.
    pub steps: Vec<Step>,
    /// The `t` of each [`Call::Sample`] in `steps`.
    pub times: Vec<f64>,
    /// The port has to refuse the document.
    pub invalid: bool,
}

/// A port did not get through a plan.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{request}: {error}")]
#[non_exhaustive]
pub struct PlayError {
    /// The index of the step that went wrong, or `None` if it was the loading.
    pub step: Option<usize>,
    /// The same in words.
    pub request: String,
    /// What went wrong.
    pub error: PortError,
    /// The samples until then.
    pub samples: Vec<Sample>,
}

impl Plan {
    /// Lowers a case. Upstream's kinds take a sample every `sample_every` steps.
    pub fn new(kind: &CaseKind, sample_every: usize) -> Self {
        let set_skin =
            |skin: &Option<String>| skin.clone().map(|name| Call::SetSkin { name: Some(name) });
        match kind {
            CaseKind::Setup { skin, duration } => {
                Self::stepped([set_skin(skin), None], *duration, &[], sample_every)
            }
            CaseKind::Animation { skin, animation, duration } => {
                let play = Call::Play { animation: animation.clone(), looping: true };
                Self::stepped([set_skin(skin), Some(play)], *duration, &[], sample_every)
            }
            CaseKind::StateMachine { skin, state_machine, duration, actions } => {
                let start = Call::UseStateMachine { name: state_machine.clone() };
                Self::stepped([set_skin(skin), Some(start)], *duration, actions, sample_every)
            }
            CaseKind::Calls { calls } => Self::from_calls(calls.clone()),
            CaseKind::Invalid { .. } => Self { invalid: true, ..Self::default() },
        }
    }

    /// These calls, with each sample at the running sum of the steps before it.
    pub fn from_calls(steps: Vec<Step>) -> Self {
        let mut times = Vec::new();
        let mut t = 0.0;
        for step in steps.iter().filter(|step| !step.fails) {
            match step.call {
                Call::Advance { dt, steps } => (0..steps).for_each(|_| t += dt),
                Call::Sample => times.push(t),
                _ => {}
            }
        }
        Self { steps, times, invalid: false }
    }

    fn stepped(
        start: [Option<Call>; 2],
        duration: f64,
        actions: &[Action],
        sample_every: usize,
    ) -> Self {
        let mut plan = Self {
            steps: start.into_iter().flatten().map(Step::from).collect(),
            ..Self::default()
        };
        plan.steps.push(Call::Advance { dt: 0.0, steps: 1 }.into());
        plan.push_sample(0.0);
        for step in 1..=step_count(duration) {
            // An action exactly halfway between two steps is due in both, as it is upstream.
            let start = (step - 1) as f64 * DT;
            let due = actions.iter().filter(|action| (action.t() - start).abs() <= DT / 2.0);
            plan.steps.extend(due.map(|action| Step::from(lower_action(action))));
            match plan.steps.last_mut() {
                Some(Step { call: Call::Advance { steps, .. }, .. }) => *steps += 1,
                _ => plan.steps.push(Call::Advance { dt: DT, steps: 1 }.into()),
            }
            if step.is_multiple_of(sample_every) {
                plan.push_sample(step as f64 * DT);
            }
        }
        plan
    }

    fn push_sample(&mut self, t: f64) {
        self.steps.push(Call::Sample.into());
        self.times.push(t);
    }

    /// Whether it takes no sample, and checks only that the port refuses a document or a call.
    pub fn only_refuses(&self) -> bool {
        self.times.is_empty() && (self.invalid || self.steps.iter().any(|step| step.fails))
    }

    /// Loads a document into a port, makes the calls and returns the samples.
    ///
    /// It is an error when the port refuses what it should do, or does what it should refuse.
    pub fn play(&self, port: &mut dyn Port, load: &Load<'_>) -> Result<Vec<Sample>, PlayError> {
        let mut samples = Vec::with_capacity(self.times.len());
        for sample in self.samples(port, load)? {
            match sample {
                Ok(sample) => samples.push(sample),
                Err(stop) => return Err(PlayError { samples, ..stop }),
            }
        }
        Ok(samples)
    }

    /// As [`Self::play`], but makes the calls as the samples are asked for. An error holds none of them.
    pub fn samples(
        &self,
        port: &mut dyn Port,
        load: &Load<'_>,
    ) -> Result<impl Iterator<Item = Result<Sample, PlayError>>, PlayError> {
        let stop = |step, request, error| PlayError { step, request, error, samples: Vec::new() };
        expect(port.load(load), self.invalid)
            .map_err(|error| stop(None, "loading the document".into(), error))?;
        port.foresee(&self.steps);
        let (mut voices, mut times) = (HashMap::new(), self.times.iter().copied());
        Ok(self.steps.iter().enumerate().filter_map(move |(index, step)| {
            let mut taken = None;
            let result = match &step.call {
                Call::Sample => port.sample().map(|mut sample| {
                    sample.stamp(times.next().unwrap_or(f64::NAN));
                    renumber_voices(&mut sample, &mut voices);
                    taken = Some(sample);
                }),
                call => port.call(call),
            };
            let result = expect(result, step.fails).map_err(|error| {
                let call = printable_json(&serde_json::to_string(&step.call).unwrap_or_default());
                stop(Some(index), format!("call {} {call}", index + 1), error)
            });
            result.map(|()| taken).transpose()
        }))
    }
}

pub(crate) fn without_samples(steps: &[Step]) -> Vec<Step> {
    steps.iter().filter(|step| step.call != Call::Sample).cloned().collect()
}

fn lower_action(action: &Action) -> Call {
    match action.clone() {
        Action::Fire { fire, .. } => Call::Fire { name: fire },
        Action::Input { input, value, .. } => Call::SetInput { name: input, value },
        Action::Pointer { pointer, x, y, .. } => Call::Pointer { kind: pointer, x, y },
    }
}

fn expect(result: Result<(), PortError>, refusal: bool) -> Result<(), PortError> {
    match result {
        Ok(()) if refusal => Err(PortError::NotRefused),
        Err(PortError::Refused(_) | PortError::OverLimit(_)) if refusal => Ok(()),
        other => other,
    }
}

/// Renames the port's own ids for playing sounds to `p1`, `p2`… in order of appearance.
fn renumber_voices(sample: &mut Sample, voices: &mut HashMap<String, usize>) {
    let ids = sample.objects_mut("audio").filter_map(|command| command.get_mut("id"));
    for id in ids.filter(|id| matches!(id, Json::Text(_) | Json::Number(_))) {
        let next = voices.len() + 1;
        let number = voices.entry(id.to_value().to_string()).or_insert(next);
        *id = format!("p{number}").as_str().into();
    }
}
