//! The content of text attachments: templates, filled with a state machine's inputs.

mod pattern;
mod template;

pub(crate) use template::Template;
