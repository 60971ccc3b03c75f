//! The port protocol, but for what `port.js` does: the handshake, base64 and the clock.

use openbone_runtime::{Instance, Rig};
use openbone_session::{Call, CallError, Play, Queries, Session, number};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::sandbox::sandbox;

#[derive(Default)]
pub(crate) struct Port {
    session: Option<Box<dyn Play>>,
}

#[derive(Deserialize)]
struct Load {
    #[serde(default)]
    detail: bool,
    scripts: Option<bool>,
    queries: Option<Queries>,
}

#[derive(Deserialize)]
struct Bench {
    dt: f64,
    #[serde(deserialize_with = "number::whole")]
    frames: usize,
}

impl Port {
    /// The reply to a request. `document` is the file of a `load`.
    pub fn answer(&mut self, request: Value, document: &[u8]) -> Result<Value, String> {
        let malformed = |error| format!("malformed request: {error}");
        let done = match request["call"].as_str() {
            Some("load") => self.load(Load::deserialize(request).map_err(malformed)?, document),
            Some("sample") => {
                let sample = self.session()?.sample().map_err(|why| why.to_string())?;
                return Ok([("sample", sample.to_value())].into_iter().collect());
            }
            Some("bench") => {
                let Bench { dt, frames } = Bench::deserialize(request).map_err(malformed)?;
                self.session()?.play_frames(dt, frames).map_err(|why| why.to_string())
            }
            _ => match self.session()?.call(&Call::deserialize(request).map_err(malformed)?) {
                Ok(()) => Ok(()),
                Err(CallError::Refused(why)) => Err(why),
                Err(other) => return Err(other.to_string()),
            },
        };
        Ok(done.map_or_else(|why| json!({ "refused": why }), |()| json!({})))
    }

    fn load(&mut self, load: Load, document: &[u8]) -> Result<(), String> {
        self.session = None;
        let rig = Rig::from_bytes(document).map_err(|why| why.to_string())?;
        let Load { detail, scripts, queries } = load;
        let session = if scripts == Some(false) {
            Session::new(Instance::without_scripts(&rig), detail, queries)
                .map(|it| Box::new(it) as _)
        } else {
            Session::new(Instance::with_scripts(&rig, sandbox()), detail, queries)
                .map(|it| Box::new(it) as _)
        };
        self.session = Some(session.map_err(|why| why.to_string())?);
        Ok(())
    }

    fn session(&mut self) -> Result<&mut Box<dyn Play>, &'static str> {
        self.session.as_mut().ok_or("no document is loaded")
    }
}
