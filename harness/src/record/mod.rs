//! Makes recordings: the cases of a document, and their samples.

mod derive;

use std::io::{self, Write};

pub use derive::{derive_cases, derive_cases_without_scripts};

use openbone_words::printable;

use crate::feature;
use crate::plan::Plan;
use crate::port::{Load, Port};
use crate::recording::{CaseKind, Recording, Writer};
use crate::suite::Suite;

/// A recording cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// The document or the port is at fault. The text gives the case, if there is one, and the cause.
    #[error("{0}")]
    Play(String),
    /// The output is.
    #[error(transparent)]
    Write(#[from] io::Error),
}

fn in_case(name: &str, cause: impl std::fmt::Display) -> RecordError {
    RecordError::Play(format!("case \"{}\": {cause}", printable(name)))
}

/// Plays the cases of a recording, and writes it with their samples as those are taken. If the recording says what made
/// it, it then names this port.
///
/// Invalid cases with documents of their own are left to [`confirm_refusals`].
pub fn record(
    mut recording: Recording,
    document: &[u8],
    port: &mut dyn Port,
    out: impl Write,
) -> Result<(), RecordError> {
    if recording.detail && !port.info().has_feature("detail") {
        return Err(RecordError::Play("the port lacks feature `detail`".into()));
    }
    if let Some(name) = &mut recording.recorded_by {
        name.clone_from(&port.info().name);
    }
    let load = Load {
        detail: recording.detail,
        scripts: recording.scripts,
        queries: recording.queries.as_ref(),
        ..Load::new(document)
    };
    let features = if port.info().lacks_a_feature() {
        feature::of_document(document)
    } else {
        Default::default()
    };
    let mut writer = Writer::new(out, &recording)?;
    for case in &recording.cases {
        writer.start_case(case)?;
        if matches!(case.kind, CaseKind::Invalid { document: Some(_) }) {
            continue;
        }
        let plan = Plan::new(&case.kind, recording.sample_every);
        if let Some(lacking) =
            feature::lacking(port.info(), &feature::of_case(&features, &plan, &load), &plan)
        {
            return Err(in_case(&case.name, lacking));
        }
        for sample in plan.samples(port, &load).map_err(|error| in_case(&case.name, error))? {
            writer.sample(&sample.map_err(|error| in_case(&case.name, error))?)?;
        }
    }
    Ok(writer.finish()?.flush()?)
}

/// Makes sure that the port refuses each invalid document that a case names, which lies in `suite`.
pub fn confirm_refusals(
    recording: &Recording,
    suite: &Suite,
    port: &mut dyn Port,
) -> Result<(), RecordError> {
    for case in &recording.cases {
        let CaseKind::Invalid { document: Some(path) } = &case.kind else { continue };
        let document = suite.read_document(path).map_err(|error| in_case(&case.name, error))?;
        let plan = Plan::new(&case.kind, recording.sample_every);
        plan.play(port, &Load::new(&document)).map_err(|error| in_case(&case.name, error))?;
    }
    Ok(())
}
