//! Runs scripts in the QuickJS module that JavaScript holds (`js/sandbox.js`).

use std::collections::BTreeMap;

use openbone_runtime::{ScriptApi, ScriptError, ScriptHost};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::abi::ask_sandbox;

pub(crate) struct Sandbox {
    /// When false, every script loads as one without functions.
    enabled: bool,
    /// The next request is the first of a step.
    begins_step: bool,
}

pub(crate) struct Script {
    /// JavaScript's number for it. None if scripts are turned off.
    id: Option<u32>,
    name: String,
    /// The first answer to `has` stands, whatever the script defines later.
    known: BTreeMap<String, bool>,
}

#[derive(Deserialize)]
struct Reply {
    error: Option<String>,
    id: Option<u32>,
    /// Absent if the step's budget was spent before the question.
    found: Option<bool>,
}

impl Sandbox {
    pub fn new(enabled: bool) -> Self {
        Self { enabled, begins_step: false }
    }

    fn ask(&mut self, mut request: Value, api: &mut dyn ScriptApi) -> Result<Reply, String> {
        request["beginsStep"] = std::mem::take(&mut self.begins_step).into();
        let mut reply: Reply = ask_sandbox(&request, Some(api))?;
        reply.error.take().map_or(Ok(reply), Err)
    }
}

impl ScriptHost for Sandbox {
    type Script = Script;

    fn begin_step(&mut self) {
        self.begins_step = true;
    }

    fn load(
        &mut self,
        name: &str,
        code: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<Script, ScriptError> {
        let mut script = Script { id: None, name: name.to_owned(), known: BTreeMap::new() };
        if self.enabled {
            let reply = self.ask(json!({ "type": "load", "code": code }), api);
            script.id =
                reply.map_err(|cause| ScriptError::new(format!("script {name:?}: {cause}")))?.id;
        }
        Ok(script)
    }

    fn has(
        &mut self,
        script: &mut Script,
        function: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<bool, ScriptError> {
        let Some(id) = script.id else { return Ok(false) };
        if let Some(&known) = script.known.get(function) {
            return Ok(known);
        }
        let reply = self.ask(json!({ "type": "has", "id": id, "name": function }), api);
        let found = reply.map_err(|cause| script.failure(function, &cause))?.found;
        script.known.extend(found.map(|found| (function.to_owned(), found)));
        Ok(found == Some(true))
    }

    fn call(
        &mut self,
        script: &mut Script,
        function: &str,
        args_json: &str,
        api: &mut dyn ScriptApi,
    ) -> Result<(), ScriptError> {
        let request =
            json!({ "type": "call", "id": script.id, "name": function, "args": args_json });
        self.ask(request, api).map(drop).map_err(|cause| script.failure(function, &cause))
    }
}

impl Script {
    fn failure(&self, function: &str, cause: &str) -> ScriptError {
        ScriptError::new(format!("script {:?}, function {function}: {cause}", self.name))
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            // Nobody is left to tell of a failure.
            let _ = ask_sandbox::<Reply>(&json!({ "type": "unload", "id": id }), None);
        }
    }
}
