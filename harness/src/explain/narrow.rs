//! Finds the first step at which a port differs, by replaying a case on it and on our runtime.

use std::collections::BTreeSet;
use std::slice;

use super::Disagreement;
use crate::compare::{Difference, Level, compare};
use crate::plan::{Plan, without_samples};
use crate::port::{Builtin, Load, Port};
use crate::recording::{Call, Sample, Step};

/// How many samples one replay takes. A longer stretch is searched in rounds, each finer than the last.
const PROBES: usize = 64;
/// Factors on `dt` that outweigh the rounding of any sum of steps, and are far too small to move a pose.
const CLOCK_RATES: [f64; 2] = [1.0 - 1e-11, 1.0 + 1e-11];

/// What a replay showed.
#[derive(Clone, Debug)]
pub(super) enum Replay {
    /// The port differed again.
    Found(Box<Probe>),
    /// This time the port was right.
    Agreed,
}

/// The earliest point of a replay at which the port differed from our runtime.
#[derive(Clone, Debug)]
pub(super) struct Probe {
    /// The calls that lead there, with a sample at the last point that was right and one here.
    pub steps: Vec<Step>,
    pub expected: Sample,
    pub actual: Sample,
    pub differences: Vec<Difference>,
    /// It is the very point at which the recording first differs.
    pub is_recorded: bool,
    /// Our runtime makes the port's first difference too, if its clock is off in the last bits.
    pub is_on_the_tick: bool,
}

impl Disagreement<'_> {
    /// Replays the run up to its first wrong sample. Nothing is concluded if the port breaks down, or if our runtime
    /// does not give the expected samples itself. The verdict never changes.
    pub(crate) fn narrow(&mut self, port: &mut dyn Port, load: &Load<'_>) {
        self.replay = replay(self, port, load);
    }
}

fn replay(run: &Disagreement<'_>, port: &mut dyn Port, load: &Load<'_>) -> Option<Replay> {
    let sample = run.first_sample();
    let ours = run.plan.play(&mut Builtin::new(), load).ok()?;
    compare(run.expected.get(..=sample)?, ours.get(..=sample)?, run.level).agrees().then_some(())?;

    let calls = without_samples(through_sample(&run.plan.steps, sample));
    // A point is a number of ticks: of calls, with each step of an advance counted as one.
    let end: usize = calls.iter().map(ticks_in).sum();
    let (mut right, mut wrong, mut found) = (0, end, Replay::Agreed);
    loop {
        let stride = (wrong - right).div_ceil(PROBES).max(1);
        let points = probe_points(&calls, (right..wrong).step_by(stride).skip(1), wrong);
        let Some((at, mut probe)) = first_wrong(&calls, &points, port, load, run.level)? else {
            return Some(found);
        };
        probe.is_recorded = points[at] == end;
        let next = (at.checked_sub(1).map_or(right, |before| points[before]), points[at]);
        probe.steps = with_samples(&calls, &[next.0, next.1][usize::from(next.0 == 0)..]);
        if stride == 1 || next == (right, wrong) {
            let steps = with_samples(&calls, &points[..=at]);
            probe.is_on_the_tick =
                CLOCK_RATES.iter().any(|&rate| errs_alike(&probe, &steps, rate, load));
            return Some(Replay::Found(Box::new(probe)));
        }
        found = Replay::Found(Box::new(probe));
        (right, wrong) = next;
    }
}

/// Whether our runtime, with its clock at this rate, leaves the expected value for the port's.
fn errs_alike(probe: &Probe, steps: &[Step], rate: f64, load: &Load<'_>) -> bool {
    let mut steps = steps.to_vec();
    for step in &mut steps {
        if let Call::Advance { dt, .. } = &mut step.call {
            *dt *= rate;
        }
    }
    let samples = Plan::from_calls(steps).play(&mut Builtin::new(), load);
    let Some(ours) = samples.ok().and_then(|mut samples| samples.pop()) else { return false };
    let differs_there = |other: &Sample| {
        let comparison = compare(slice::from_ref(&ours), slice::from_ref(other), Level::Tolerance);
        comparison.differences.iter().any(|it| it.path == probe.differences[0].path)
    };
    differs_there(&probe.expected) && !differs_there(&probe.actual)
}

/// Those of `wanted` that follow a step, and `last`. Between a host call and the next step, a port may differ in ways
/// that the case does not test.
fn probe_points(calls: &[Step], wanted: impl Iterator<Item = usize>, last: usize) -> Vec<usize> {
    let (mut points, mut ticks) = (BTreeSet::from_iter(wanted), 0);
    for step in calls {
        ticks += ticks_in(step);
        if step.fails || !matches!(step.call, Call::Advance { .. }) {
            points.remove(&ticks);
        }
    }
    points.into_iter().chain([last]).collect()
}

/// The first of `points` at which the two differ, if any. `None` if either did not get through the calls.
fn first_wrong(
    calls: &[Step],
    points: &[usize],
    port: &mut dyn Port,
    load: &Load<'_>,
    level: Level,
) -> Option<Option<(usize, Probe)>> {
    let plan = Plan::from_calls(with_samples(calls, points));
    let mut expected = plan.play(&mut Builtin::new(), load).ok()?;
    let mut actual = plan.play(port, load).ok()?;
    if !load.detail {
        actual.iter_mut().for_each(Sample::remove_detail);
    }
    let mut differences = compare(&expected, &actual, level).differences;
    Some(differences.first().map(|first| first.sample).map(|at| {
        differences.retain(|it| it.sample == at);
        let (expected, actual) = (expected.swap_remove(at), actual.swap_remove(at));
        let (steps, is_recorded, is_on_the_tick) = (Vec::new(), false, false);
        (at, Probe { steps, expected, actual, differences, is_recorded, is_on_the_tick })
    }))
}

/// The calls up to the last of `points`, with a sample at each.
fn with_samples(calls: &[Step], points: &[usize]) -> Vec<Step> {
    let (mut steps, mut ticks) = (Vec::new(), 0);
    let mut calls = calls.iter().cloned();
    let mut rest = None;
    for &point in points {
        while ticks < point {
            let Some(mut step) = rest.take().or_else(|| calls.next()) else { break };
            if let Call::Advance { dt, steps } = &mut step.call
                && !step.fails
                && *steps > point - ticks
            {
                rest = Some(Call::Advance { dt: *dt, steps: *steps - (point - ticks) }.into());
                *steps = point - ticks;
            }
            ticks += ticks_in(&step);
            steps.push(step);
        }
        steps.push(Call::Sample.into());
    }
    steps
}

/// The calls up to and including a sample, or all if there is no such sample.
pub(super) fn through_sample(steps: &[Step], sample: usize) -> &[Step] {
    let stretches = steps.split_inclusive(|step| step.call == Call::Sample);
    &steps[..stretches.take(sample + 1).map(<[Step]>::len).sum()]
}

fn ticks_in(step: &Step) -> usize {
    match step.call {
        Call::Advance { steps, .. } if !step.fails => steps.max(1),
        _ => 1,
    }
}

/// How many times a call moves the time. An advance by 0 only poses.
pub(super) fn steps_in(step: &Step) -> usize {
    match step.call {
        Call::Advance { dt, steps } if !step.fails && dt != 0.0 => steps,
        _ => 0,
    }
}
