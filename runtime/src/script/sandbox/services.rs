//! What the prelude can ask of its host.

use serde_json::json;

use super::instrument::{Features, instrument};
use super::mail::{self, Mailbox, Names};
use crate::{ScriptApi, ScriptError, ScriptReply, ScriptRequest, mend_surrogates};

/// Answers the prelude's own requests, and passes on those of `ob`.
pub struct Services<'a> {
    pub(super) api: Option<&'a mut dyn ScriptApi>,
    pub(super) features: Features,
    pub(super) names: &'a mut Names,
    /// Why the script must not be entered again.
    pub(super) stopped: Option<String>,
}

impl Services<'_> {
    /// The prelude's `host.ask`. An error is to be thrown into the script.
    pub fn ask(&mut self, method: &str, argument: &str) -> Result<Option<String>, ScriptError> {
        Ok(match method {
            "stop" => {
                self.stopped = Some(argument.to_owned());
                None
            }
            "name" => self.names.add(text(argument)?).map(|number| number.to_string()),
            "instrument" => Some(self.instrument(&text(argument)?).to_string()),
            _ => return self.api.as_mut().map_or(Ok(None), |api| api.call(method, argument)),
        })
    }

    /// For the prelude's `host.direct`. None declines the request.
    pub fn answer(&mut self, request: ScriptRequest<'_>) -> Option<ScriptReply> {
        self.api.as_mut()?.answer(request)
    }

    /// The prelude's `host.post`: replaces a letter by its answer.
    pub fn post(&mut self, mailbox: &mut Mailbox) {
        let request = self.names.read(mailbox).zip(self.api.as_mut());
        mail::write(mailbox, request.and_then(|(request, api)| api.answer(request)));
    }

    /// What `eval` is to run in place of `code`, with the units that compiling it takes. Or else why it may not.
    fn instrument(&self, code: &str) -> serde_json::Value {
        match instrument(code, self.features) {
            Err(refusal) => json!(refusal.to_string().replace("SyntaxError: ", "")),
            Ok(done) if done.features.big_ints && !self.features.big_ints => {
                json!("only a script that names `BigInt` can compile code that uses it")
            }
            Ok(done) => json!([done.code, done.units]),
        }
    }
}

/// The string that `json` spells.
fn text(json: &str) -> Result<String, ScriptError> {
    serde_json::from_str(&mend_surrogates(json.into()))
        .map_err(|error| ScriptError::new(error.to_string()))
}
