//! Reads recordings.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value};

use super::{Call, Case, CaseKind, DT, FORMAT, Queries, Recording, Sample, number, step_count};
use crate::json;

/// The steps that one case may take: four and a half hours at 60 a second.
const MAX_STEPS: usize = 1_000_000;

/// A file is not a recording or a list that this version can use. The text gives the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", openbone_words::printable(.0))]
pub struct ReadError(pub(crate) String);

/// A file as JSON has it. `S` is a case's samples, which may be left unparsed.
#[derive(Deserialize)]
#[serde(expecting = "a recording: an object with `document` and `cases`")]
struct File<S> {
    cases: Option<Vec<FileCase<S>>>,
    #[serde(flatten)]
    header: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "a case: an object with `name` and `kind`")]
struct FileCase<S> {
    samples: Option<S>,
    #[serde(flatten)]
    fields: Map<String, Value>,
}

impl Recording {
    /// Reads a recording, whose cases need not have samples yet.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReadError> {
        let text = json::decode(bytes).map_err(ReadError)?;
        let (mut recording, samples) = Self::read_apart::<Vec<Sample>>(&text)?;
        for (case, samples) in recording.cases.iter_mut().zip(samples) {
            case.samples = samples.unwrap_or_default();
        }
        Ok(recording)
    }

    /// Reads a recording's header and cases, and passes over its samples.
    pub fn without_samples(bytes: &[u8]) -> Result<Self, ReadError> {
        Ok(Self::read_apart::<IgnoredAny>(&json::decode(bytes).map_err(ReadError)?)?.0)
    }

    /// Reads a recording without samples, and each case's samples as an `S`.
    pub(crate) fn read_apart<'a, S: Deserialize<'a>>(
        text: &'a str,
    ) -> Result<(Self, Vec<Option<S>>), ReadError> {
        let file: File<S> = json::parse(text).map_err(ReadError)?;
        let mut recording = read_header(file.header).map_err(ReadError)?;
        let cases = file.cases.ok_or_else(|| ReadError("`cases` is missing".into()))?;
        let mut samples = Vec::with_capacity(cases.len());
        for (index, case) in cases.into_iter().enumerate() {
            recording.cases.push(
                read_case(case.fields)
                    .map_err(|why| ReadError(format!("cases[{index}]: {why}")))?,
            );
            samples.push(case.samples);
        }
        Ok((recording, samples))
    }
}

fn read_header(mut fields: Map<String, Value>) -> Result<Recording, String> {
    match fields.shift_remove("format") {
        Some(format) if format == "openbone" => {
            return Err("this is an OpenBone document, not a recording".into());
        }
        Some(format) if format.as_f64() != Some(FORMAT as f64) => {
            return Err(format!(
                "the recording has format {format}, and this version reads format {FORMAT}"
            ));
        }
        _ => {}
    }
    if let Some(dt) =
        take::<f64>(&mut fields, "dt")?.filter(|&dt| number::round(dt) != number::round(DT))
    {
        return Err(format!(
            "`dt` is {dt}, but the step is always 1/60; a case of kind \"calls\" can take others"
        ));
    }
    let document: String = take(&mut fields, "document")?.ok_or("`document` is missing")?;
    let mut recording =
        Recording::new(take::<String>(&mut fields, "fixture")?.unwrap_or_default(), document);
    recording.recorded_by = take(&mut fields, "recordedBy")?;
    recording.exact = match take::<String>(&mut fields, "precision")?.as_deref() {
        None => false,
        Some("exact") => true,
        Some(other) => {
            return Err(format!("`precision` is {other:?}, but can only be \"exact\" or absent"));
        }
    };
    recording.detail = take(&mut fields, "detail")?.unwrap_or(false);
    recording.scripts = take(&mut fields, "scripts")?.unwrap_or(true);
    if let Some(every) = fields.shift_remove("sampleEvery") {
        let steps = number::whole(&every).ok().filter(|&steps| steps > 0);
        recording.sample_every =
            steps.ok_or(format!("`sampleEvery` is {every}, not a count of steps"))?;
    }
    recording.queries = take::<Queries>(&mut fields, "queries")?;
    recording.extra = fields;
    Ok(recording)
}

fn read_case(mut fields: Map<String, Value>) -> Result<Case, String> {
    let name: String = take(&mut fields, "name")?.ok_or("`name` is missing")?;
    let rules = take(&mut fields, "rules")?.unwrap_or_default();
    let kind = read_kind(&fields)?;
    if let Ok(Value::Object(known)) = serde_json::to_value(&kind) {
        fields.retain(|key, _| !known.contains_key(key));
    }
    Ok(Case { name, kind, rules, extra: fields, samples: Vec::new() })
}

fn read_kind(fields: &Map<String, Value>) -> Result<CaseKind, String> {
    let kind = CaseKind::deserialize(fields).map_err(|error| {
        // Serde's errors have no path, and a list of calls is long.
        let mut calls = fields.get("calls").and_then(Value::as_array).into_iter().flatten();
        match calls.position(|call| super::Step::deserialize(call).is_err()) {
            Some(index) => format!("calls[{index}]: {error}"),
            None => error.to_string(),
        }
    })?;
    let steps = match &kind {
        CaseKind::Setup { duration, .. }
        | CaseKind::Animation { duration, .. }
        | CaseKind::StateMachine { duration, .. } => {
            if *duration < 0.0 {
                return Err(format!("`duration` is negative: {duration}"));
            }
            step_count(*duration)
        }
        CaseKind::Calls { calls } => calls.iter().fold(0, |total: usize, step| match step.call {
            Call::Advance { steps, .. } => total.saturating_add(steps),
            _ => total,
        }),
        CaseKind::Invalid { .. } => 0,
    };
    if steps > MAX_STEPS {
        Err(format!("the case takes more than the limit of {MAX_STEPS} steps"))
    } else {
        Ok(kind)
    }
}

/// Removes a field and reads it. Null counts as absent.
fn take<T: DeserializeOwned>(
    fields: &mut Map<String, Value>,
    key: &str,
) -> Result<Option<T>, String> {
    serde_json::from_value(fields.shift_remove(key).unwrap_or_default())
        .map_err(|error| format!("`{key}`: {error}"))
}
