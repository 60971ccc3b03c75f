//! Why an instance refused a call.

use std::cmp::Reverse;
use std::fmt;

use crate::LimitExceeded;

/// A call that an [`Instance`](crate::Instance) refused.
///
/// The instance is as it was before the call, except after [`Error::Limit`] and [`Error::ScriptTimeout`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The document has nothing of that name or id.
    #[error(transparent)]
    NotFound(NotFound),
    /// A [`BoneId`](crate::BoneId) or the like came from another rig, or an input's from another state machine.
    #[error("the id belongs to another rig or state machine")]
    ForeignId,
    /// Inputs belong to a state machine, and none is running.
    #[error("no state machine is running")]
    NoStateMachine,
    /// The time step is NaN or infinite.
    #[error("cannot advance by {0} seconds: the step must be finite")]
    StepNotFinite(f64),
    /// Another number is NaN or infinite. It would stay in the track's time, or in physics and particles, for good.
    #[error("{what} must be finite, but is {value}")]
    #[non_exhaustive]
    NotFinite {
        /// What the number was given as.
        what: &'static str,
        /// The number.
        value: f64,
    },
    /// The step was taken, but it crossed too many events to report them all, or more sounds play than it can keep
    /// track of.
    #[error("the step is {0}")]
    Limit(LimitExceeded),
    /// The state machine has scripts, and this build has no engine for them.
    #[error(
        "the state machine has scripts: turn on the cargo feature `scripting` to run them, or use \
         `Instance::without_scripts` to play without"
    )]
    NeedsScripts,
    /// The instance is a clone of one whose scripts were running.
    #[error(
        "running scripts cannot be cloned: call `use_state_machine` to start the clone's afresh, or make the \
         original with `Instance::without_scripts`, whose clones go on to the same bits"
    )]
    ScriptsNotCloned,
    /// The call needs smooth mixing, and the instance is [held](crate::Instance::set_mixing) to the reference's.
    #[error(
        "the instance is held to the reference's mixing: call `set_mixing(Mixing::Smooth)` first"
    )]
    ReferenceMixing,
    /// The step was taken, but a script ran into [`ScriptLimits::deadline`](crate::ScriptLimits::deadline). From here
    /// on, a faster machine might play the document differently.
    #[error(transparent)]
    ScriptTimeout(ScriptError),
    /// The bytes are no state that this instance can take on.
    #[error(transparent)]
    Restore(#[from] RestoreError),
}

/// Why [`Instance::restore`](crate::Instance::restore) refused its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    /// They do not begin as a saved state does.
    #[error("this is not a saved state: it does not begin with \"OBST\"")]
    NotAState,
    /// They were cut short or changed.
    #[error("the saved state is damaged or cut short: its checksum does not match")]
    Damaged,
    /// A later release wrote them, in this version of the format.
    #[error("the saved state has version {0} of the format, which needs a newer runtime")]
    Version(u32),
    /// The instance that saved them played another document, or another revision of this one.
    #[error("the state was saved from another document, or from another revision of this one")]
    OtherRig,
    /// Their checksum is right, but they hold something that does not fit the rig, its limits or this platform.
    #[error("the saved state is invalid or over a limit: {what} before byte {offset}")]
    #[non_exhaustive]
    Invalid {
        /// What it is, for a person to read.
        what: &'static str,
        /// Where it ends.
        offset: usize,
    },
    /// They were saved while scripts ran, and this instance runs scripts.
    #[error(
        "the state was saved while scripts ran, and their variables are not in it: restore it into an \
         `Instance::without_scripts` to go on without them, or call `use_state_machine` to start afresh"
    )]
    Scripts,
}

pub(crate) fn finite(what: &'static str, value: f64) -> Result<f64, Error> {
    if value.is_finite() { Ok(value) } else { Err(Error::NotFinite { what, value }) }
}

/// A script failed to compile, threw, or ran into a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ScriptError {
    pub(crate) message: String,
    pub(crate) kind: ScriptErrorKind,
}

impl ScriptError {
    /// An error that displays as `message`.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), kind: ScriptErrorKind::Threw }
    }

    /// The kind of cause.
    pub fn kind(&self) -> ScriptErrorKind {
        self.kind
    }
}

/// Why a script failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScriptErrorKind {
    /// It did not compile, threw, or returned a promise. This is also the kind of [`ScriptError::new`].
    Threw,
    /// It has used up a budget of work, or was stopped for good by an earlier call.
    Budget,
    /// A heap is full.
    Memory,
    /// The clock stopped it, which on another machine it might not have.
    Deadline,
    /// The engine itself failed.
    Engine,
}

/// A name that the document lacks. Its message lists names that it has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotFound {
    kind: NameKind,
    name: String,
    known: Vec<String>,
    unlisted: usize,
}

/// What a name was meant to be the name of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the format's own words")]
pub enum NameKind {
    Animation,
    Attachment,
    Bone,
    Bus,
    Constraint,
    ConstraintProperty,
    /// A slot that some skin gives particles.
    Emitter,
    Input,
    Skin,
    Slot,
    StateMachine,
}

impl NameKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Animation => "animation",
            Self::Attachment => "attachment",
            Self::Bone => "bone",
            Self::Bus => "bus",
            Self::Constraint => "constraint",
            Self::ConstraintProperty => "constraint property",
            Self::Emitter => "emitter",
            Self::Input => "input",
            Self::Skin => "skin",
            Self::Slot => "slot",
            Self::StateMachine => "state machine",
        }
    }
}

impl NotFound {
    /// What was looked for.
    pub fn kind(&self) -> NameKind {
        self.kind
    }

    /// The name that was asked for.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Error {
    #[cold]
    pub(crate) fn not_found<'a>(
        kind: NameKind,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        rule!("frame.names", degenerate);
        const LISTED: usize = 12;
        let mut known = Vec::from_iter(known);
        if known.len() > LISTED {
            known.sort_by_cached_key(|other| Reverse(likeness(name, other)));
        }
        Self::NotFound(NotFound {
            kind,
            name: name.to_owned(),
            known: known.iter().take(LISTED).map(|&it| it.to_owned()).collect(),
            unlisted: known.len().saturating_sub(LISTED),
        })
    }
}

/// How much of their starts and their ends two names share. One slip of the keys leaves nearly all of that.
fn likeness(name: &str, other: &str) -> usize {
    let is_same = |(a, b): &(u8, u8)| a.eq_ignore_ascii_case(b);
    name.bytes().zip(other.bytes()).take_while(is_same).count()
        + name.bytes().rev().zip(other.bytes().rev()).take_while(is_same).count()
}

impl fmt::Display for NotFound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "no {} named {:?}; there ", self.kind.as_str(), self.name)?;
        match self.known.as_slice() {
            [] => f.write_str("are none"),
            [only] => write!(f, "is only {only:?}"),
            [first, rest @ ..] => {
                write!(f, "are {first:?}")?;
                rest.iter().try_for_each(|name| write!(f, ", {name:?}"))?;
                if self.unlisted > 0 { write!(f, " and {} more", self.unlisted) } else { Ok(()) }
            }
        }
    }
}

impl std::error::Error for NotFound {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_many_names_the_nearest_are_listed() {
        let names = Vec::from_iter((0..30).map(|it| format!("bone-{it}")).chain(["grip".into()]));
        for slip in ["gripp", "Grip", "grp", "frip"] {
            let text =
                Error::not_found(NameKind::Bone, slip, names.iter().map(|it| &**it)).to_string();
            assert!(text.contains(r#"there are "grip", "bone-0""#), "{text}");
            assert!(text.ends_with("and 19 more"), "{text}");
        }
    }
}
