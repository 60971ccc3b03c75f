//! The seam between state machines and whatever runs their scripts.
//!
//! Whatever crosses it is what JSON can hold, as in the reference, so a script can hold on to nothing of the host's.

use std::convert::Infallible;

use crate::ScriptError;

mod failures;
#[cfg(feature = "scripting")]
mod quickjs;
mod request;
pub mod sandbox;

pub use failures::ScriptFailures;
#[cfg(feature = "scripting")]
pub use quickjs::{QuickJs, QuickJsScript};
pub use request::{ScriptReply, ScriptRequest};

/// A JavaScript engine for a document's scripts.
///
/// The runtime reports an error from any of these methods and carries on.
pub trait ScriptHost {
    /// A loaded script, with its own global variables. Dropping it unloads the script.
    type Script;

    /// When this is false, the runtime skips scripts and never calls the methods.
    const ENABLED: bool = true;

    /// A state machine is about to take a step, which is what a budget for all scripts goes by.
    fn begin_step(&mut self) {}

    /// Runs the top level of `code`. `name` is for error messages.
    fn load(
        &mut self,
        name: &str,
        code: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<Self::Script, ScriptError>;

    /// Whether the script has a function of this name at its top level.
    fn has(
        &mut self,
        script: &mut Self::Script,
        function: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<bool, ScriptError>;

    /// Calls that function with the arguments in the JSON array `args_json`.
    fn call(
        &mut self,
        script: &mut Self::Script,
        function: &str,
        args_json: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<(), ScriptError>;
}

/// What a script reaches through its global `ob`. The runtime implements it.
pub trait ScriptApi {
    /// Calls `ob.<method>` with the arguments in the JSON array `args_json`.
    ///
    /// The result is JSON too, or `None` for `undefined`. An error is to be thrown into the script.
    fn call(&mut self, method: &str, args_json: &str) -> Result<Option<String>, ScriptError>;

    /// Does what [`call`](Self::call) would for the same arguments, without any text to write or read.
    ///
    /// `None` says that it has done nothing, and that `call` has the result or the error.
    fn answer(&mut self, _request: ScriptRequest<'_>) -> Option<ScriptReply> {
        None
    }
}

#[cfg(feature = "scripting")]
type Builtin = QuickJs;
#[cfg(not(feature = "scripting"))]
type Builtin = NoScripts;

/// The [`ScriptHost`] of [`Instance::new`](crate::Instance::new): `QuickJs` with its default limits, if the feature
/// `scripting` is on.
#[derive(Debug, Default)]
pub struct DefaultScripts(Builtin);

impl ScriptHost for DefaultScripts {
    type Script = <Builtin as ScriptHost>::Script;

    const ENABLED: bool = Builtin::ENABLED;

    fn begin_step(&mut self) {
        self.0.begin_step();
    }

    fn load(
        &mut self,
        name: &str,
        code: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<Self::Script, ScriptError> {
        self.0.load(name, code, api)
    }

    fn has(
        &mut self,
        script: &mut Self::Script,
        function: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<bool, ScriptError> {
        self.0.has(script, function, api)
    }

    fn call(
        &mut self,
        script: &mut Self::Script,
        function: &str,
        args_json: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<(), ScriptError> {
        self.0.call(script, function, args_json, api)
    }
}

/// A [`ScriptHost`] with which a document plays as if it had no scripts.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoScripts;

impl ScriptHost for NoScripts {
    type Script = Infallible;

    const ENABLED: bool = false;

    fn load(
        &mut self,
        name: &str,
        _: &str,
        _: &mut dyn ScriptApi,
    ) -> Result<Infallible, ScriptError> {
        Err(ScriptError::new(format!("script {name:?}: scripts are turned off")))
    }

    fn has(
        &mut self,
        script: &mut Infallible,
        _: &str,
        _: &mut dyn ScriptApi,
    ) -> Result<bool, ScriptError> {
        match *script {}
    }

    fn call(
        &mut self,
        script: &mut Infallible,
        _: &str,
        _: &str,
        _: &mut dyn ScriptApi,
    ) -> Result<(), ScriptError> {
        match *script {}
    }
}
