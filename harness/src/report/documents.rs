//! What a hunt adds to a report.

use openbone_words::counted;

/// What came of a hunt's documents.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Documents {
    /// The name of the side that was taken to be right.
    pub authority: String,
    /// The seed that chose them.
    pub seed: u64,
    /// How many gave the same samples on both sides.
    pub agreed: usize,
    /// How many did not, for a cause that was not known.
    pub disagreed: usize,
    /// How many did not, for a known cause.
    pub known: usize,
    /// How many differ only where a last-bit change in the maths would do the same.
    pub ill_conditioned: usize,
    /// How many had slots or skins, which the port has not claimed.
    pub unsupported: usize,
    /// Those that agree until the built-in runtime reaches a limit, by number, with the limit.
    pub over_limit: Vec<(u64, String)>,
    /// Those that the authority did not get through, by number, with the cause.
    pub unplayable: Vec<(u64, String)>,
    /// How many were left, and why.
    pub not_tried: usize,
    /// See [`Self::not_tried`].
    pub stopped_by: Option<&'static str>,
    /// How many causes were seen beyond those that the hunt was to find.
    pub more_causes: usize,
}

impl Documents {
    pub(crate) fn new(authority: String, seed: u64) -> Self {
        Self { authority, seed, ..Self::default() }
    }

    pub(super) fn faults(&self) -> Vec<String> {
        let kinds =
            [(self.disagreed, "disagreed"), (self.unplayable.len(), "could not be recorded")];
        let counts = kinds.into_iter().filter(|(count, _)| *count > 0);
        let counts = counts.map(|(count, what)| format!("{} {what}", counted(count, "document")));
        counts.chain((self.agreed == 0).then(|| "none agreed".to_owned())).collect()
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let limits = self.over_limit.iter().map(|(number, limit)| {
            format!(
                "document {number} was compared only until the built-in runtime stopped: {limit}"
            )
        });
        let unplayable = self
            .unplayable
            .iter()
            .map(|(number, why)| format!("document {number} could not be recorded: {why}"));
        let more = (self.more_causes > 0).then(|| {
            format!("{} may lie beyond --max-findings", counted(self.more_causes, "more cause"))
        });
        limits.chain(unplayable).chain(more).collect()
    }

    /// The counts other than `agreed` and `disagreed`, each with its label.
    pub(super) fn others(&self) -> Vec<(usize, String)> {
        vec![
            (self.known, "disagreed for a known cause".into()),
            (self.ill_conditioned, "ill-conditioned, which only --exact compares".into()),
            (self.unsupported, "unsupported, since the port has only bones".into()),
            (self.over_limit.len(), "over a limit of the built-in runtime".into()),
            (self.unplayable.len(), "could not be recorded".into()),
            (
                self.not_tried,
                format!("not tried, because of {}", self.stopped_by.unwrap_or_default()),
            ),
        ]
    }
}
