//! Finds where a failed case first goes wrong: the step, and the bone, slot or state.
//!
//! One mistake makes many differences: a wrong state leads to a wrong pose, a wrong bone moves all bones below it,
//! and those move every vertex that they carry. Only what nothing else in the sample accounts for is an origin. Which
//! rule is at fault takes the other cases too, and is for [`crate::diagnose`] to say.

mod aspects;
mod bones;
mod influence;
mod machine;
mod narrow;
mod numerics;
mod outline;
mod playing;
mod poses;
mod scene;
mod slots;
mod survey;
#[cfg(test)]
mod tests;
mod values;

use openbone_words::counted;
use serde_json::Value;

pub(crate) use aspects::Aspects;
use narrow::Replay;
use outline::Outline;
use playing::Playing;
pub(crate) use poses::Poses;
use scene::{Scene, key_at};
pub(crate) use survey::{Root, Spoiled};

use crate::compare::{Comparison, Level};
use crate::plan::{Plan, without_samples};
use crate::recording::{Call, Sample, Step};

/// How many independent origins are worded of one case.
const SHOWN_ORIGINS: usize = 3;

/// Both sides of a run whose samples differ, as they were compared.
pub(crate) struct Disagreement<'a> {
    document: Option<&'a [u8]>,
    plan: &'a Plan,
    level: Level,
    expected: &'a [Sample],
    actual: &'a [Sample],
    /// It has a difference.
    comparison: &'a Comparison,
    /// What a replay against our runtime showed, if there was one.
    replay: Option<Replay>,
}

/// Where a case's samples first differ.
#[derive(Clone, Debug)]
pub(crate) struct Explanation {
    /// The time of the first difference.
    pub t: Option<f64>,
    /// How many steps the instance had taken by then.
    pub step: usize,
    /// The first few, the likeliest first. Never empty.
    pub origins: Vec<Origin>,
    /// What else differs at that time, and how the time was found.
    remarks: Vec<String>,
    /// The calls that lead there. They end with the first wrong sample, and the samples before it are right.
    pub steps: Vec<Step>,
    /// Those of all origins, and then those of later samples, if the run was surveyed.
    pub roots: Vec<Root>,
    /// `None` unless the run was surveyed.
    pub spoiled: Option<Spoiled>,
}

/// A difference that no other accounts for.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub culprit: Culprit,
    /// Where it lies, in the words of [`openbone_spec::Rule::can_show_in`]. `None` for a sample that is misshapen.
    pub place: Option<String>,
    /// In what ways it is wrong, where that can be told.
    pub aspects: Aspects,
    /// What is wrong, as a sentence.
    pub headline: String,
    /// The values, and what acts on them.
    pub details: Vec<String>,
    /// The rules whose breach is known to leave just such an error.
    pub signs: Vec<&'static str>,
}

/// The part of a sample that is at fault.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Culprit {
    /// A bone, by its place in the document.
    Bone(usize),
    /// A slot or what it draws, by the slot's name.
    Slot(String),
    /// Some other field of the sample.
    Field(String),
}

impl Origin {
    fn new(culprit: Culprit, place: impl Into<String>, headline: String) -> Self {
        let (aspects, details, signs) = Default::default();
        Self { culprit, place: Some(place.into()), aspects, headline, details, signs }
    }
}

impl<'a> Disagreement<'a> {
    /// `None` if the comparison found no difference.
    pub(crate) fn new(
        document: Option<&'a [u8]>,
        plan: &'a Plan,
        level: Level,
        [expected, actual]: [&'a [Sample]; 2],
        comparison: &'a Comparison,
    ) -> Option<Self> {
        let replay = None;
        (!comparison.agrees()).then_some(Self {
            document,
            plan,
            level,
            expected,
            actual,
            comparison,
            replay,
        })
    }

    fn first_sample(&self) -> usize {
        self.comparison.differences[0].sample
    }

    fn outline(&self) -> Outline {
        Outline::new(self.document, self.expected.first())
    }

    /// With `survey` it reads on past the first wrong sample.
    pub(crate) fn explain(&self, survey: bool) -> Explanation {
        let (outline, absent, sample) =
            (self.outline(), Sample::from(Value::Null), self.first_sample());
        let (steps, expected, actual, differences) = match &self.replay {
            Some(Replay::Found(it)) => {
                (it.steps.clone(), &it.expected, &it.actual, &it.differences)
            }
            _ => (
                narrow::through_sample(&self.plan.steps, sample).to_vec(),
                self.expected.get(sample).unwrap_or(&absent),
                self.actual.get(sample).unwrap_or(&absent),
                &self.comparison.differences,
            ),
        };
        let differences = differences.iter().take_while(|it| it.sample == differences[0].sample);
        let calls = without_samples(&steps);
        let playing = Playing::new(&outline, &calls, expected);
        let scene = Scene {
            expected,
            actual,
            differences: differences.collect(),
            outline: &outline,
            playing,
        };

        let mut origins = scene.origins();
        origins[0]
            .details
            .extend(last_calls(&calls).iter().flat_map(|it| it.lines()).map(Into::into));
        if matches!(&self.replay, Some(Replay::Found(it)) if it.is_on_the_tick) {
            origins[0].details.push(
                "the time is right on a key or a tick, where its last bit decides: check how you sum, wrap and compare it"
                    .into(),
            );
            origins[0].signs.extend(["track.time", "state.time", "timeline.local-time"]);
        }
        let mut roots = scene.roots(&origins);
        let spoiled = (survey && !roots.is_empty()).then(|| self.survey(&outline, &mut roots));
        let more = origins.drain(SHOWN_ORIGINS.min(origins.len())..).count();
        let more = (more > 0).then(|| format!("and {}", counted(more, "more such place")));
        let remarks =
            more.into_iter().chain(scene.extent()).chain(self.remarks(&outline)).collect();
        let step = calls.iter().map(narrow::steps_in).sum();
        Explanation { t: expected.t(), step, origins, remarks, steps, roots, spoiled }
    }

    fn remarks(&self, outline: &Outline) -> Vec<String> {
        let first = &self.comparison.differences[0];
        let previous = first.sample.checked_sub(1).and_then(|it| self.expected.get(it)?.t());
        let mut remarks = Vec::from_iter(match (&self.replay, previous) {
            (Some(Replay::Found(it)), _) if it.is_recorded => None,
            (Some(Replay::Found(_)), _) => Some(
                "the recording skips that step, so the expected values are the built-in runtime's"
                    .into(),
            ),
            (Some(Replay::Agreed), _) => Some(
                "the port was right when the case was played again, with other samples on the way"
                    .into(),
            ),
            (None, Some(t)) => Some(format!("the sample before, at t = {t:.4} s, is right")),
            (None, None) => None,
        });
        if outline.is_missing() && matches!(key_at(first, 0), Some("bones" | "slots")) {
            remarks.push("without the document, bones and slots have no names or parents".into());
        }
        let total = counted(self.comparison.count, "difference");
        remarks.push(format!("{total} from the recording, first {first}"));
        remarks
    }
}

impl Explanation {
    /// The explanation for people. The first line stands alone as a summary.
    pub(crate) fn lines(&self) -> Vec<String> {
        let first = &self.origins[0];
        let time = self.t.map(|t| format!(" (t = {t:.4} s)")).unwrap_or_default();
        let mut lines = vec![format!("step {}{time}: {}", self.step, first.headline)];
        lines.extend(first.details.iter().map(|line| format!("  {line}")));
        for origin in &self.origins[1..] {
            lines.push(format!("also: {}", origin.headline));
            // The same kind of mistake in another bone or slot needs no second account.
            if origin.place != first.place || origin.place.is_none() {
                lines.extend(origin.details.iter().map(|line| format!("  {line}")));
            }
        }
        lines.extend(self.remarks.iter().cloned());
        lines
    }
}

/// The last few host calls, where the case makes any after its first step.
fn last_calls(calls: &[Step]) -> Option<String> {
    const SHOWN: usize = 4;
    let is_step = |step: &Step| matches!(step.call, Call::Advance { .. });
    let at = calls.iter().rposition(|step| !is_step(step))?;
    // The calls that start a case say nothing that its name does not.
    calls[..at].iter().any(is_step).then_some(())?;
    let words = |step: &Step| values::excerpt(&serde_json::to_value(step).unwrap_or_default());
    let before = Vec::from_iter(calls[..at].iter().filter(|step| !is_step(step)));
    let before = before[before.len().saturating_sub(SHOWN - 1)..].iter().rev();
    let is_recent = calls[at..].iter().map(narrow::steps_in).sum::<usize>() <= 1;
    let last = format!("{}after {}", if is_recent { "right " } else { "" }, words(&calls[at]));
    Some(before.fold(last, |text, step| format!("{text}\n  and before that {}", words(step))))
}
