//! One instance with its mixer, as the page drives it.

use std::mem;

use openbone_runtime::{
    Document, Error, InputInfo, InputKind, InputValue, Instance, LoadError, Mixer, Report, Rig,
};
use openbone_session::{CallError, Muted, PointerKind, input_value};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::manifest;
use crate::sandbox::{Sandbox, sandbox};
use crate::scene::Scene;
use crate::speaker::Speaker;

pub(crate) struct Player {
    instance: Instance<Sandbox>,
    mixer: Mixer<Speaker>,
    scene: Scene,
    /// The host has not heard of the present inputs.
    inputs_changed: bool,
}

/// The `Request` of `js/types.d.ts`.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Request {
    SetInput {
        name: String,
        value: Value,
    },
    Fire {
        name: String,
    },
    Play {
        animation: String,
        #[serde(rename = "loop")]
        looping: bool,
    },
    SetSkin {
        name: Option<String>,
    },
    UseStateMachine {
        name: String,
    },
    SetBusMuted {
        bus: Option<String>,
        muted: Muted,
    },
    Pointer {
        kind: PointerKind,
        x: f64,
        y: f64,
    },
    SetDuration {
        asset: String,
        seconds: f64,
    },
    Advance {
        dt: f64,
    },
    Inputs,
    Drain,
    Draw,
}

impl Player {
    pub fn new(document: &[u8]) -> Result<Self, LoadError> {
        let rig = Rig::new(&Document::from_utf8_or_binary(document)?)?;
        Ok(Self {
            instance: Instance::with_scripts(&rig, sandbox()),
            mixer: Mixer::new(rig.audio(), Speaker::default()),
            scene: Scene::default(),
            inputs_changed: false,
        })
    }

    pub fn manifest(&self) -> Value {
        manifest::describe(self.instance.rig())
    }

    pub fn answer(&mut self, request: Request) -> Result<Value, CallError> {
        let instance = &mut self.instance;
        match request {
            Request::SetInput { name, value } => instance.set_input(&name, input_value(&value)?)?,
            Request::Fire { name } => instance.fire(&name)?,
            Request::Play { animation, looping } => {
                let had_machine = instance.state_machine().is_some();
                instance.play(&animation, looping)?;
                self.inputs_changed |= had_machine;
            }
            Request::SetSkin { name } => instance.set_skin(name.as_deref())?,
            Request::UseStateMachine { name } => {
                instance.use_state_machine(&name)?;
                self.inputs_changed = true;
            }
            Request::SetBusMuted { bus, muted } => {
                instance.set_bus_muted(bus.as_deref(), muted.into())?;
            }
            Request::Pointer { kind, x, y } => instance.pointer(kind.into(), x, y),
            Request::SetDuration { asset, seconds } => {
                self.mixer.output_mut().durations.insert(asset, seconds);
            }
            Request::Advance { dt } => {
                self.mixer.update(dt);
                match instance.advance(dt) {
                    // The page hears of it as of any other error of a script.
                    Err(Error::ScriptTimeout(_)) => {}
                    other => other?,
                }
            }
            Request::Inputs => return Ok(self.inputs_message()),
            Request::Drain => return Ok(self.drain()),
            Request::Draw => return Ok(self.scene.build(&instance.draw_list())),
        }
        Ok(json!({}))
    }

    fn inputs_message(&self) -> Value {
        let describe = |input: &InputInfo| {
            let value =
                self.instance.input(&input.name).filter(|_| input.kind != InputKind::Trigger);
            let value = value.map(|value| match value {
                InputValue::Bool(flag) => json!(flag),
                InputValue::Number(number) => json!(number),
                text => json!(text.to_string()),
            });
            json!({ "name": *input.name, "type": input.kind.as_str(), "value": value })
        };
        let inputs = self.instance.state_machine().map_or(&[][..], |machine| machine.inputs);
        json!({ "type": "inputs", "inputs": inputs.iter().map(describe).collect::<Value>() })
    }

    /// The bridge's messages, the scripts' logs and the speaker's orders since the last time.
    fn drain(&mut self) -> Value {
        let (mut messages, mut logs) = (Vec::new(), Vec::new());
        for report in self.instance.drain_reports() {
            match report {
                Report::StateChange { layer, from, to, .. } => messages.push(json!({
                    "type": "stateChange", "layer": *layer, "from": from.as_deref(), "to": *to,
                })),
                Report::Error { message, .. } => {
                    messages.push(json!({ "type": "error", "message": message }))
                }
                Report::Dropped { what, count, limit, .. } => {
                    let message = format!("{count} {what} were dropped: {limit}");
                    messages.push(json!({ "type": "error", "message": message }))
                }
                Report::InputChange { .. } => self.inputs_changed = true,
                Report::Log { args, .. } => logs.push(args),
                _ => {}
            }
        }
        messages.extend(self.instance.drain_events().map(|event| {
            json!({
                "type": "event", "name": *event.name, "time": event.time,
                "int": event.int, "float": event.float, "string": *event.string,
            })
        }));
        if mem::take(&mut self.inputs_changed) {
            messages.push(self.inputs_message());
        }
        self.instance.drain_audio().for_each(|command| self.mixer.handle(&command));
        let orders = mem::take(&mut self.mixer.output_mut().orders);
        json!({ "messages": messages, "logs": logs, "orders": orders })
    }
}
