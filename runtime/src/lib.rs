//! A bit-exact runtime for OpenBone 2D skeletal animation.

#[allow(dead_code)]
mod animation;
#[allow(dead_code)]
mod format;
#[allow(dead_code)]
mod input;
#[allow(dead_code, unused_imports)]
pub mod js;
mod limits;
mod script;
mod simd;
#[allow(dead_code, unused_imports)]
mod text;

pub use format::{Document, LoadError, Precision, json_text};
pub use input::InputValue;
pub use limits::{LimitExceeded, Limits};
#[cfg(feature = "scripting")]
pub use script::{Budget, QuickJs, QuickJsScript, ScriptLimits};
pub use script::{NoScripts, ScriptApi, ScriptError, ScriptHost};
#[doc(hidden)]
pub use simd::InstructionSet;
