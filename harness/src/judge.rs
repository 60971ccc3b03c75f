//! Decides what one run of a port comes to.

use std::sync::LazyLock;

use openbone_runtime::{Document, Precision, Rig};
use openbone_words::printable;

use crate::compare::{Level, compare};
use crate::explain::{Disagreement, Explanation, Root};
use crate::plan::{Plan, PlayError, without_samples};
use crate::port::{Load, Port, PortError};
use crate::recording::{Call, DT, Sample, Step};
use crate::result::{
    Breach, CaseResult, Divergence, Failure, Measures, Status, Symptom, SymptomKind,
};
use crate::suite::{FileError, OpenCase};
use crate::{conditioning, feature};

/// How many differences a result keeps.
const KEPT_DIFFERENCES: usize = 20;

/// How much to find out about a failure, beyond that it is one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Inquiry {
    /// Replay it on the port, to find the first wrong step.
    pub narrow: bool,
    /// Read on past the first wrong sample, for other roots and for what stays right.
    pub survey: bool,
    /// Keep about this many coordinates of its poses.
    pub poses: Option<usize>,
}

/// A run, and how closely it is compared.
pub(crate) struct Judge<'a> {
    pub plan: &'a Plan,
    /// `None` where the document is not at hand.
    pub load: Option<Load<'a>>,
    pub level: Level,
    /// How many other maths libraries get the chance to excuse a difference.
    pub libraries: u64,
    pub inquiry: Inquiry,
}

impl Judge<'_> {
    /// Compares samples. `port` is the one that gave `actual`, if it can be asked again.
    pub fn samples(
        &self,
        expected: &[Sample],
        actual: &[Sample],
        port: Option<&mut dyn Port>,
    ) -> (Measures, Option<Failure>) {
        let Self { plan, load, level, libraries, inquiry } = *self;
        let mut comparison = compare(expected, actual, level);
        let excused = match load {
            Some(load) if level == Level::Tolerance => {
                conditioning::excuse(&mut comparison, [expected, actual], plan, &load, libraries)
            }
            _ => 0,
        };
        let document = load.map(|load| load.document);
        let run = Disagreement::new(document, plan, level, [expected, actual], &comparison);
        let failure = run.map(|mut run| {
            // A replay would stop at the first unstable number.
            if let (Some(port), Some(load), true) = (port, load, inquiry.narrow && excused == 0) {
                run.narrow(port, &load);
            }
            let explanation = run.explain(inquiry.survey && excused == 0);
            let fault = symptom(&explanation);
            let divergence = Divergence {
                differences: comparison
                    .differences
                    .iter()
                    .take(KEPT_DIFFERENCES)
                    .cloned()
                    .collect(),
                count: comparison.count,
                poses: inquiry.poses.and_then(|room| run.poses(&explanation, room)),
                explanation,
            };
            Failure { problem: None, divergence: Some(divergence), fault }
        });
        let is_misshapen = failure.as_ref().is_some_and(|it| it.fault.is_err());
        let samples = if is_misshapen { 0 } else { expected.len() };
        (Measures { samples, excused, worst: comparison.worst }, failure)
    }

    /// The failure of a port that did not get through the calls.
    pub fn stop(&self, stop: &PlayError) -> Failure {
        let steps = |kind| match stop.step {
            Some(step) => self.plan.steps[..=step].to_vec(),
            None if kind == SymptomKind::Misjudges => Vec::new(),
            // A port reads at load what we may first use much later, so a crash there can be in any rule of the document.
            None => self.tour(),
        };
        let symptom = |kind, places: &[&str]| Symptom {
            kind,
            steps: steps(kind),
            roots: vec![Root {
                places: places.iter().map(|&place| place.to_owned()).collect(),
                ..Root::default()
            }],
            spoiled: None,
        };
        let fault = match (&stop.error, stop.step) {
            (PortError::Unavailable(_), _) => Err(Breach::NoStart),
            (PortError::Unsupported(_), _) => Err(Breach::BrokenClaim),
            (PortError::Garbled(_), _) => Err(Breach::Garbled),
            (PortError::Refused(_) | PortError::OverLimit(_) | PortError::NotRefused, None) => {
                Ok(symptom(SymptomKind::Misjudges, &["load"]))
            }
            // These name nothing, so whatever they compute may have gone wrong.
            (PortError::Refused(_) | PortError::OverLimit(_), Some(step))
                if matches!(self.plan.steps[step].call, Call::Advance { .. } | Call::Sample) =>
            {
                Ok(symptom(SymptomKind::Misjudges, &[]))
            }
            (PortError::Refused(_) | PortError::OverLimit(_) | PortError::NotRefused, Some(_)) => {
                Ok(symptom(SymptomKind::Misjudges, &["call"]))
            }
            (PortError::TimedOut(_), _) => Ok(symptom(SymptomKind::Hangs, &[])),
            _ => Ok(symptom(SymptomKind::Breaks, &[])),
        };
        Failure { problem: Some(stop.to_string()), divergence: None, fault }
    }

    /// A look at each skin, and then the plan's calls and a step of each state machine and animation.
    fn tour(&self) -> Vec<Step> {
        let rig = self.load.and_then(|load| Rig::from_bytes(load.document).ok());
        let step = Call::Advance { dt: DT, steps: 1 };
        let skins = rig.iter().flat_map(Rig::skins).skip(1).flat_map(|name| {
            [
                Call::SetSkin { name: Some(name.into()) },
                step.clone(),
                Call::Sample,
                Call::SetSkin { name: None },
            ]
        });
        let machines = rig
            .iter()
            .flat_map(Rig::state_machines)
            .map(|it| Call::UseStateMachine { name: it.name.into() });
        let animations = rig
            .iter()
            .flat_map(Rig::animations)
            .map(|it| Call::Play { animation: it.name.into(), looping: true });
        let played = machines.chain(animations).flat_map(|start| [start, step.clone()]);
        let mut steps = Vec::from_iter(skins.map(Step::from));
        steps.extend(without_samples(&self.plan.steps));
        steps.extend(played.chain([Call::Sample]).map(Step::from));
        steps
    }
}

fn symptom(explanation: &Explanation) -> Result<Symptom, Breach> {
    let Explanation { origins, steps, roots, spoiled, .. } = explanation;
    origins[0].place.as_ref().ok_or(Breach::Misshapen)?;
    Ok(Symptom {
        kind: SymptomKind::Differs,
        steps: steps.clone(),
        roots: roots.clone(),
        spoiled: spoiled.clone(),
    })
}

/// Checks one case on a port.
pub(crate) fn on_port(
    case: &OpenCase<'_>,
    port: &mut dyn Port,
    level: Level,
    inquiry: Inquiry,
) -> Result<CaseResult, FileError> {
    let (result, plan, load) =
        (CaseResult::new(case, level), case.plan(), case.load_for(port.info())?);
    // Finding the features takes another reading of the document.
    let features = if port.info().lacks_a_feature() { case.features() } else { Default::default() };
    if let Some(lacking) = feature::lacking(port.info(), &features, &plan) {
        return Ok(CaseResult { status: Status::Unsupported, lacking: Some(lacking), ..result });
    }
    if plan.times.is_empty() && !plan.only_refuses() {
        let problem = "the case takes no sample, so it would check nothing";
        return Ok(result.failed(Failure::breach(Breach::EmptyCase, problem)));
    }
    if plan.invalid
        && let Err(why) = poses_a_valid_document(port, load.document)
    {
        let problem =
            format!("a refusal shows nothing from a port that fails a valid document too: {why}");
        return Ok(result.failed(Failure::breach(Breach::NothingPlays, problem)));
    }
    let judge = judge_of(case, &plan, Some(load), result.level, inquiry);
    let (played, expected) = play_and_read(case, &plan, port, &load);
    match played {
        Ok(actual) => compared(case, &judge, [expected?, actual], load.detail, Some(port)),
        Err(mut stop) => {
            if let lacking @ Some(_) = feature::unclaimed(port.info(), &load, &stop) {
                return Ok(CaseResult { status: Status::Unsupported, lacking, ..result });
            }
            if stop.step.is_none() {
                stop.request = format!("loading {}", printable(case.document_path()));
            }
            Ok(result.failed(judge.stop(&stop)))
        }
    }
}

/// Checks the samples that a port wrote for a case, which have the detail fields or not.
pub(crate) fn in_dump(
    case: &OpenCase<'_>,
    actual: Vec<Sample>,
    detail: bool,
    level: Level,
    inquiry: Inquiry,
) -> Result<CaseResult, FileError> {
    let plan = case.plan();
    let load = case.load().ok().map(|load| Load { detail: load.detail && detail, ..load });
    let judge = judge_of(case, &plan, load, CaseResult::new(case, level).level, inquiry);
    compared(case, &judge, [case.expected()?, actual], detail, None)
}

/// A case's samples from a port, and from its recording, which an idle core reads in the meantime.
fn play_and_read(
    case: &OpenCase<'_>,
    plan: &Plan,
    port: &mut dyn Port,
    load: &Load<'_>,
) -> (Result<Vec<Sample>, PlayError>, Result<Vec<Sample>, FileError>) {
    let mut expected = Ok(Vec::new());
    let played = rayon::in_place_scope(|scope| {
        scope.spawn(|_| expected = case.expected());
        plan.play(port, load)
    });
    (played, expected)
}

fn judge_of<'a>(
    case: &OpenCase<'_>,
    plan: &'a Plan,
    load: Option<Load<'a>>,
    level: Level,
    inquiry: Inquiry,
) -> Judge<'a> {
    Judge { plan, load, level, libraries: conditioning::libraries_for(case), inquiry }
}

fn compared(
    case: &OpenCase<'_>,
    judge: &Judge<'_>,
    [mut expected, mut actual]: [Vec<Sample>; 2],
    detail: bool,
    port: Option<&mut dyn Port>,
) -> Result<CaseResult, FileError> {
    let mut result = CaseResult::new(case, judge.level);
    if expected.is_empty() && !judge.plan.only_refuses() {
        let problem = "the expected recording has no samples";
        return Ok(result.failed(Failure::breach(Breach::EmptyCase, problem)));
    }
    result.without_detail = case.recording().detail && !detail && !expected.is_empty();
    match (case.recording().detail, detail) {
        (true, false) => expected.iter_mut().for_each(Sample::remove_detail),
        (false, true) => actual.iter_mut().for_each(Sample::remove_detail),
        _ => {}
    }
    let (measures, failure) = judge.samples(&expected, &actual, port);
    if measures.excused > 0 {
        result.status = Status::IllConditioned;
    }
    result.measures = measures;
    Ok(match failure {
        Some(failure) => result.failed(failure),
        None => result,
    })
}

/// The control for an invalid file: the port loads the least of documents, in the same encoding, and shows its bone.
fn poses_a_valid_document(port: &mut dyn Port, invalid: &[u8]) -> Result<(), String> {
    static FILES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        let document = Document::from_bytes(feature::CONTROL).expect("the control is valid");
        [feature::CONTROL.to_vec(), document.to_binary(Precision::Float64)]
    });
    let document = &FILES[usize::from(feature::is_binary(invalid))];
    let samples = Plan::from_calls(vec![Call::Sample.into()]).play(port, &Load::new(document));
    match samples.map_err(|stop| stop.to_string())?.first().and_then(|sample| sample.bone(0)) {
        Some(_) => Ok(()),
        None => Err("its sample has no bone".into()),
    }
}
