//! The native sandbox: one QuickJS runtime for each script.

mod clock;
mod direct;
mod ffi;
mod math;
mod meter;
mod musl;
mod realm;
mod shortcuts;
mod stack;

use std::fmt;

use self::realm::{Native, Realm};
use super::sandbox::{Sandbox, Script, ScriptLimits};
use super::{ScriptApi, ScriptError, ScriptHost};

/// Runs scripts in a QuickJS sandbox, where they reach nothing but `ob`.
///
/// Each script has its own heap and globals. A clone of the host shares its
/// [`total_heap_bytes`](ScriptLimits::total_heap_bytes).
#[derive(Clone, Debug, Default)]
pub struct QuickJs(Sandbox<Native>);

/// A script that [`QuickJs`] has loaded.
pub struct QuickJsScript(Script<Realm>);

impl QuickJs {
    /// A host with these limits.
    pub fn new(limits: ScriptLimits) -> Self {
        Self(Sandbox::new(Native::default(), limits))
    }

    /// Compiles `code` as loading would, and runs none of it.
    ///
    /// ```
    /// use openbone_runtime::QuickJs;
    ///
    /// assert!(QuickJs::check_syntax("function onStart() { ob.fire('go') }").is_ok());
    /// let error = QuickJs::check_syntax("let a;\nlet 1;").unwrap_err();
    /// assert!(error.to_string().starts_with("line 2: SyntaxError"));
    /// ```
    pub fn check_syntax(code: &str) -> Result<(), ScriptError> {
        Self::default().on_own_stack(|sandbox| sandbox.check_syntax(code))
    }

    fn on_own_stack<T>(&mut self, work: impl FnOnce(&mut Sandbox<Native>) -> T) -> T {
        stack::switch(self.0.limits().stack_bytes, || work(&mut self.0))
    }
}

impl ScriptHost for QuickJs {
    type Script = QuickJsScript;

    fn begin_step(&mut self) {
        self.0.begin_step();
    }

    fn load(
        &mut self,
        name: &str,
        code: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<QuickJsScript, ScriptError> {
        self.on_own_stack(|sandbox| sandbox.load(name, code, api)).map(QuickJsScript)
    }

    fn has(
        &mut self,
        script: &mut QuickJsScript,
        function: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<bool, ScriptError> {
        self.on_own_stack(|sandbox| sandbox.has(&mut script.0, function, api))
    }

    fn call(
        &mut self,
        script: &mut QuickJsScript,
        function: &str,
        args_json: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<(), ScriptError> {
        self.on_own_stack(|sandbox| sandbox.call(&mut script.0, function, args_json, api))
    }
}

impl fmt::Debug for QuickJsScript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QuickJsScript").field("name", &self.0.name()).finish_non_exhaustive()
    }
}
