//! Turns the differences of a failed case into their likely causes.
//!
//! One mistake makes many differences: a wrong state leads to a wrong pose, a wrong bone moves all bones below it,
//! and those move every vertex that they carry. Only what nothing else in the sample accounts for is a cause.

mod bones;
mod influence;
mod machine;
mod narrow;
mod outline;
mod playing;
mod rules;
mod slots;
#[cfg(test)]
mod tests;
mod words;

use serde_json::{Value, json};

pub(crate) use narrow::{Replay, narrow};
pub(crate) use outline::Outline;
pub(crate) use rules::cite;

use crate::check::CaseResult;
use crate::compare::{Difference, Mismatch, Segment};
use crate::recording::{Call, Sample, Step, number};
use playing::Playing;

/// How many independent causes are worded of one case.
const SHOWN_CAUSES: usize = 3;

/// Why a case's samples differ.
pub(crate) struct Explanation {
    /// The time of the first difference.
    pub t: Option<f64>,
    /// How many steps the instance had taken by then.
    pub step: usize,
    /// The likeliest first. Never empty.
    pub causes: Vec<Cause>,
    /// What else differs at that time, and how the time was found.
    remarks: Vec<String>,
    /// The last host call, if no more than one step came after it.
    last_call: Option<String>,
}

/// A difference that no other accounts for.
pub(crate) struct Cause {
    pub culprit: Culprit,
    /// What is wrong, as a sentence.
    headline: String,
    /// The values, and what acts on them.
    details: Vec<String>,
    /// The rules to read, the likeliest first.
    pub rules: Vec<&'static str>,
}

/// The part of a sample that is at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Culprit {
    /// A bone, by its place in the document.
    Bone(usize),
    /// A slot or what it draws, by the slot's name.
    Slot(String),
    /// Some other field of the sample.
    Field(String),
}

/// The first moment at which the two sides differ.
struct Scene<'a> {
    expected: &'a Sample,
    actual: &'a Sample,
    differences: Vec<&'a Difference>,
    outline: &'a Outline,
    playing: Playing<'a>,
}

impl<'a> Scene<'a> {
    /// The differences in a top-level field.
    fn within(&self, field: &'a str) -> impl Iterator<Item = &'a Difference> + '_ {
        self.differences.iter().copied().filter(move |it| key_at(it, 0) == Some(field))
    }

    /// The differences in each item of a top-level list.
    fn by_item(&self, field: &'a str) -> Vec<(usize, Vec<&'a Difference>)> {
        let all: Vec<_> = self.within(field).collect();
        all.chunk_by(|a, b| index_at(a, 1) == index_at(b, 1))
            .filter_map(|group| Some((index_at(group[0], 1)?, group.to_vec())))
            .collect()
    }

    fn differs_in(&self, field: &'a str) -> bool {
        self.within(field).next().is_some()
    }

    fn causes(&self) -> Vec<Cause> {
        let stages: [fn(&Self) -> Vec<Cause>; 3] =
            [Self::misshapen, |scene| machine::causes(scene), Self::posed];
        let found = stages.iter().map(|stage| stage(self)).find(|causes| !causes.is_empty());
        found.unwrap_or_else(|| self.differences.iter().take(1).map(|it| plain(it)).collect())
    }

    /// Faults in the form of the sample, after which its content means little.
    fn misshapen(&self) -> Vec<Cause> {
        let is_misshapen = |it: &&&Difference| match (&it.mismatch, it.path.len()) {
            (Mismatch::DecimalComma, _) | (_, 0) => true,
            (Mismatch::Length { .. }, 1) => matches!(key_at(it, 0), Some("bones" | "slots")),
            (_, depth) => depth == 1,
        };
        self.differences.iter().filter(is_misshapen).map(|it| plain(it)).collect()
    }

    fn posed(&self) -> Vec<Cause> {
        let mut pose = bones::Pose::new(self);
        let drawn = slots::causes(self, &mut pose);
        let mut causes = pose.causes();
        causes.extend(drawn);
        causes.extend(machine::outputs(self, causes.is_empty()));
        causes
    }

    /// How much differs in each field.
    fn extent(&self) -> Option<String> {
        let mut fields: Vec<&str> =
            self.differences.iter().filter_map(|it| key_at(it, 0)).collect();
        fields.dedup();
        let parts = fields.iter().map(|&field| match (field, self.by_item(field).len()) {
            ("bones", count @ 1..) => (count, words::count(count, "bone")),
            ("slots", count @ 1..) => (count, words::count(count, "slot")),
            ("draw", count @ 1..) => (count, words::count(count, "draw item")),
            _ => (1, format!("`{}`", field.escape_debug())),
        });
        let (counts, parts): (Vec<usize>, Vec<String>) = parts.unzip();
        (counts.iter().sum::<usize>() > 1)
            .then(|| format!("with its echoes, that step differs in {}", parts.join(", ")))
    }
}

/// A difference as a cause of its own.
fn plain(difference: &Difference) -> Cause {
    let headline = match (difference.path.is_empty(), &difference.mismatch) {
        (true, Mismatch::Missing) => "a sample is missing".into(),
        (true, Mismatch::Extra) => "there is a sample too many".into(),
        (true, _) => "a sample is no object".into(),
        (false, _) => format!("`{}` is wrong", difference.place()),
    };
    Cause {
        culprit: Culprit::Field(difference.place()),
        headline,
        details: vec![difference.mismatch.to_string()],
        rules: Vec::new(),
    }
}

fn key_at(difference: &Difference, depth: usize) -> Option<&str> {
    match difference.path.get(depth)? {
        Segment::Key(key) => Some(key),
        Segment::Index(_) => None,
    }
}

fn index_at(difference: &Difference, depth: usize) -> Option<usize> {
    match difference.path.get(depth)? {
        &Segment::Index(index) => Some(index),
        Segment::Key(_) => None,
    }
}

impl Explanation {
    /// Explains a case whose samples differ.
    pub(crate) fn of(result: &CaseResult) -> Option<Self> {
        let divergence = result.divergence.as_ref()?;
        let first = divergence.differences.first()?;
        let (outline, absent) = (Outline::of(result), Sample(Value::Null));
        let (calls, expected, actual, differences) = match &divergence.replay {
            Some(Replay::Found(it)) => {
                (it.calls.clone(), &it.expected, &it.actual, &it.differences)
            }
            _ => (
                narrow::calls_before(&result.case.plan(), first.sample),
                divergence.expected.get(first.sample).unwrap_or(&absent),
                divergence.actual.get(first.sample).unwrap_or(&absent),
                &divergence.differences,
            ),
        };
        let sample = differences.first()?.sample;
        let differences = differences.iter().take_while(|it| it.sample == sample).collect();
        let playing = Playing::new(&outline, &calls, expected);
        let scene = Scene { expected, actual, differences, outline: &outline, playing };

        let mut remarks = Vec::from_iter(scene.extent());
        let previous = first.sample.checked_sub(1).and_then(|it| divergence.expected.get(it)?.t());
        remarks.extend(match (&divergence.replay, previous) {
            (Some(Replay::Found(it)), _) if it.is_recorded => None,
            (Some(Replay::Found(_)), _) => {
                Some("that step lies between samples: the expected values are the built-in runtime's".into())
            }
            (Some(Replay::Agreed), _) => {
                Some("a replay did not differ: the port keeps state between cases, or is not deterministic".into())
            }
            (None, Some(t)) => Some(format!("the sample before, at t = {t:.4} s, is right")),
            (None, None) => None,
        });
        if outline.is_missing() && matches!(key_at(first, 0), Some("bones" | "slots")) {
            remarks.push("without the document, bones and slots have no names or parents".into());
        }
        let total = words::count(divergence.count, "difference");
        remarks.push(format!("{total} from the recording, first {first}"));
        let mut causes = scene.causes();
        if matches!(&divergence.replay, Some(Replay::Found(it)) if it.is_on_the_tick) {
            causes.iter_mut().take(1).for_each(|cause| rules::suspect_clock(cause, &scene.playing));
        }
        Some(Self {
            t: expected.t(),
            step: calls.iter().map(narrow::steps_in).sum(),
            causes,
            remarks,
            last_call: last_call(&calls),
        })
    }

    /// The explanation for people. The first line stands alone as a summary.
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, cause) in self.causes.iter().take(SHOWN_CAUSES).enumerate() {
            let opening = match (index, self.t) {
                (0, Some(t)) => format!("step {} (t = {t:.4} s)", self.step),
                (0, None) => format!("step {}", self.step),
                _ => "also".into(),
            };
            lines.push(format!("{opening}: {}", cause.headline));
            // The same mistake in another place needs no second account.
            if !cause.rules.is_empty()
                && self.causes[..index].iter().any(|it| it.rules == cause.rules)
            {
                continue;
            }
            let call = self.last_call.iter().filter(|_| index == 0);
            lines.extend(cause.details.iter().chain(call).map(|line| format!("  {line}")));
            if !cause.rules.is_empty() {
                lines.push(format!("  likely rules: {}", cite(&cause.rules)));
            }
        }
        if let Some(more @ 1..) = self.causes.len().checked_sub(SHOWN_CAUSES) {
            lines.push(format!("and {}", words::count(more, "more cause")));
        }
        lines.extend(self.remarks.iter().cloned());
        lines
    }

    /// The explanation for programs.
    pub(crate) fn to_json(&self) -> Value {
        let causes = self.causes.iter().take(SHOWN_CAUSES).map(|cause| {
            let culprit = match &cause.culprit {
                Culprit::Bone(index) => json!({ "bone": index }),
                Culprit::Slot(name) => json!({ "slot": name }),
                Culprit::Field(place) => json!({ "field": place }),
            };
            json!({ "culprit": culprit, "summary": cause.headline, "details": cause.details, "rules": cause.rules })
        });
        json!({ "step": self.step, "t": self.t.map(number::to_value), "causes": Value::from_iter(causes) })
    }
}

fn last_call(calls: &[Step]) -> Option<String> {
    let at = calls.iter().rposition(|step| !matches!(step.call, Call::Advance { .. }))?;
    let is_recent = calls[at..].iter().map(narrow::steps_in).sum::<usize>() <= 1;
    // The calls that start a case say nothing that its name does not.
    let has_advanced = calls[..at].iter().any(|step| matches!(step.call, Call::Advance { .. }));
    let call = serde_json::to_value(&calls[at]).ok().filter(|_| is_recent && has_advanced)?;
    Some(format!("right after {}", words::excerpt(&call)))
}
