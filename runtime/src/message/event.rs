//! Events.

use std::sync::Arc;

/// An event that an animation's key, a listener or a script fired.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The name.
    pub name: Arc<str>,
    /// The id in the document.
    pub id: Arc<str>,
    /// The key's time in its animation. From a listener or a script, the seconds that the state machine has run.
    pub time: f64,
    /// The first number of the payload. Editors put an integer here.
    pub int: f64,
    /// The second number of the payload.
    pub float: f64,
    /// The text of the payload.
    pub string: Arc<str>,
    /// The name of the animation whose key it is. Empty from a listener or a script.
    pub animation: Arc<str>,
    /// The track that played that animation. None from a state machine. Ours, outside the spec.
    pub track: Option<usize>,
}
