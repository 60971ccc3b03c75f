//! Makes recordings: the cases of a document, and their samples.

mod derive;

pub use derive::derive_cases;

use crate::feature;
use crate::plan::Plan;
use crate::port::{Load, Port};
use crate::recording::{CaseKind, Recording};
use crate::suite::Suite;

/// A recording cannot be made. The text gives the case, if there is one, and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RecordError(String);

fn in_case(name: &str, cause: impl std::fmt::Display) -> RecordError {
    RecordError(format!("case {name:?}: {cause}"))
}

/// Makes the samples of every case anew. If the recording says what made it, it then names this port.
///
/// Invalid cases with documents of their own are left to [`confirm_refusals`].
pub fn record(
    recording: &mut Recording,
    document: &[u8],
    port: &mut dyn Port,
) -> Result<(), RecordError> {
    if recording.detail && !port.info().has_feature("detail") {
        return Err(RecordError("the port lacks feature `detail`".into()));
    }
    let load = Load {
        detail: recording.detail,
        queries: recording.queries.as_ref(),
        ..Load::new(document)
    };
    let features = if port.info().features.is_some() {
        feature::of_document(document)
    } else {
        Default::default()
    };
    for case in &mut recording.cases {
        if matches!(case.kind, CaseKind::Invalid { document: Some(_) }) {
            continue;
        }
        let plan = Plan::new(&case.kind, recording.sample_every);
        if let Some(lacking) =
            feature::lacking(port.info(), &feature::of_case(&features, &plan, &load), &plan)
        {
            return Err(in_case(&case.name, lacking));
        }
        case.samples = plan.play(port, &load).map_err(|error| in_case(&case.name, error))?;
    }
    if let Some(name) = &mut recording.recorded_by {
        name.clone_from(&port.info().name);
    }
    Ok(())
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
