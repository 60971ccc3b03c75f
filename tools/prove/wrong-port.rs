//! The port that diagnosis.py compiles with the mutants. It leaves out the harness, which takes longer to build than they do.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use base64::prelude::{BASE64_STANDARD, Engine};
use openbone_session::{Call, CallError, Play};
use serde_json::{Value, from_value, json};

fn answer(session: &mut Option<Box<dyn Play>>, request: Value) -> Result<Value, CallError> {
    if request["call"] == "hello" {
        return Ok(json!({ "protocol": 1, "name": "a wrong port", "pipelining": true }));
    }
    if let Some(document) = request["base64"].as_str() {
        let document = BASE64_STANDARD.decode(document).expect("base64");
        let (detail, scripts) = (request["detail"] == true, request["scripts"] != false);
        let queries = from_value(request["queries"].clone()).expect("queries");
        *session = Some(openbone_session::open(&document, detail, scripts, queries)?);
        return Ok(json!({}));
    }
    let session = session.as_mut().expect("a document");
    match from_value(request).expect("a call") {
        Call::Sample => Ok(Value::from_iter([("sample", session.sample()?.to_value())])),
        call => session.call(&call).map(|()| json!({})),
    }
}

fn main() -> io::Result<()> {
    let mut session = None;
    for line in io::stdin().lines() {
        let request = serde_json::from_str(&line?)?;
        let reply = match catch_unwind(AssertUnwindSafe(|| answer(&mut session, request))) {
            Ok(Ok(reply)) => reply,
            Ok(Err(CallError::Refused(why) | CallError::OverLimit(why))) => {
                json!({ "refused": why })
            }
            Ok(Err(error)) => json!({ "error": error.to_string() }),
            Err(_) => json!({ "error": "the runtime panicked" }),
        };
        let mut line = serde_json::to_vec(&reply)?;
        line.push(b'\n');
        io::stdout().write_all(&line)?;
    }
    Ok(())
}
