//! Our runtime, with a fault laid over what goes in and comes out.

use std::time::Duration;

use openbone_harness::port::{Builtin, Load, Port, PortError, PortInfo};
use openbone_harness::recording::{Call, Sample};
use openbone_runtime::Document;
use serde_json::json;

use crate::fault::Fault;

pub struct Misreader {
    runtime: Builtin,
    fault: Fault,
    /// The request at which it throws, because of something in the present document.
    chokes_at: Option<String>,
}

impl Misreader {
    pub fn new(fault: Fault) -> Self {
        Self { runtime: Builtin::new(), fault, chokes_at: None }
    }

    fn survive(&self, request: &str) -> Result<(), PortError> {
        if self.chokes_at.as_deref() == Some(request) { Err(exception()) } else { Ok(()) }
    }
}

fn exception() -> PortError {
    PortError::Failed("an exception".into())
}

impl Port for Misreader {
    fn info(&self) -> &PortInfo {
        self.runtime.info()
    }

    fn load(&mut self, load: &Load<'_>) -> Result<(), PortError> {
        self.chokes_at = None;
        self.runtime.load(load)?;
        let mut document = Document::from_bytes(load.document).expect("it has loaded").to_value();
        match &self.fault {
            Fault::Chokes(selector, request) if selector.is_in(&mut document) => {
                self.chokes_at = Some(request.clone());
                self.survive("load")
            }
            Fault::Reads(selector, edit) if selector.is_in(&mut document) => {
                selector.edit(&mut document, "doc", edit.as_ref());
                let (text, mut misread) = (document.to_string(), *load);
                misread.document = text.as_bytes();
                self.runtime.load(&misread)
            }
            _ => Ok(()),
        }
    }

    fn call(&mut self, call: &Call) -> Result<(), PortError> {
        self.survive(call.name())?;
        match &self.fault {
            Fault::Throws(name) if name == call.name() => Err(exception()),
            Fault::Skips(name) if name == call.name() => Ok(()),
            Fault::Refuses(name) if name == call.name() => Err(PortError::Refused("no".into())),
            Fault::Argument(name, edit) if name == call.name() => {
                let mut request = json!(call);
                edit.apply(request.as_object_mut().expect("a call is an object"));
                self.runtime.call(&serde_json::from_value(request).expect("the edit leaves a call"))
            }
            _ => self.runtime.call(call),
        }
    }

    fn sample(&mut self) -> Result<Sample, PortError> {
        self.survive("sample")?;
        let mut sample = self.runtime.sample()?;
        if let Fault::Writes(selector, edit) = &self.fault {
            sample.edit(|sample| selector.edit(sample, "sample", edit.as_ref()));
        }
        Ok(sample)
    }

    fn bench(&mut self, dt: f64, frames: usize) -> Result<Duration, PortError> {
        self.runtime.bench(dt, frames)
    }
}
