//! One instance with its mixer, as the page drives it.

use std::mem;

use openbone_runtime::scene::{Masks, Pixels, Playing, Scene};
use openbone_runtime::{
    Error, InputInfo, InputKind, InputValue, Instance, LoadError, Mixer, Report, Rig,
};
use openbone_session::{Muted, PointerKind, input_value};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, sandbox};
use crate::speaker::Speaker;
use crate::{manifest, scene};

pub(crate) struct Player {
    instance: Instance<Sandbox>,
    mixer: Mixer<Speaker>,
    scene: Scene,
    table: scene::Table,
    /// Those that the page asked for last.
    pixels: Vec<u8>,
    /// The host has not heard of the present inputs.
    inputs_changed: bool,
}

impl Player {
    pub fn new(document: &[u8]) -> Result<Self, LoadError> {
        let rig = Rig::from_bytes(document)?;
        Ok(Self {
            instance: Instance::with_scripts(&rig, sandbox()),
            mixer: Mixer::new(rig.audio(), Speaker::default()),
            scene: Scene::new(Masks::Stencil),
            table: scene::Table::default(),
            pixels: Vec::new(),
            inputs_changed: false,
        })
    }

    pub fn manifest(&self) -> Value {
        manifest::describe(self.instance.rig())
    }

    /// Takes a `Request` of `js/types.d.ts`, whose fields the page has checked. Deriving a reader would add 39 KB.
    pub fn answer(&mut self, request: &Value) -> Result<Value, Box<dyn std::error::Error>> {
        let instance = &mut self.instance;
        let optional = |key: &str| request[key].as_str();
        let text = |key| optional(key).unwrap_or_default();
        let number = |key: &str| request[key].as_f64().unwrap_or(f64::NAN);
        match text("type") {
            "start" => {
                let (rig, animation) =
                    (instance.rig().clone(), optional("animation").filter(|name| !name.is_empty()));
                if let Some(playing) = Playing::choose(&rig, animation, optional("machine")) {
                    playing.start(instance, true)?;
                }
            }
            "scale" => {
                let size = [number("width"), number("height")];
                return Ok(scene::scale(instance.rig().artboard(), text("fit"), size));
            }
            "setInput" => instance.set_input(text("name"), input_value(&request["value"])?)?,
            "fire" => instance.fire(text("name"))?,
            "play" => {
                let had_machine = instance.state_machine().is_some();
                instance.play(text("animation"), request["loop"] == true)?;
                self.inputs_changed |= had_machine;
            }
            "setSkin" => {
                instance.set_skin(optional("name"))?;
                instance.repose();
            }
            "useStateMachine" => {
                instance.use_state_machine(text("name"))?;
                self.inputs_changed = true;
            }
            "setBusMuted" => {
                instance.set_bus_muted(
                    optional("bus"),
                    Muted::deserialize(&request["muted"])?.into(),
                )?;
            }
            "pointer" => {
                instance.pointer(
                    PointerKind::deserialize(&request["kind"])?.into(),
                    number("x"),
                    number("y"),
                );
            }
            "setDuration" => {
                self.mixer
                    .output_mut()
                    .durations
                    .insert(text("asset").to_owned(), number("seconds"));
            }
            "inputKind" => {
                let kind = instance.state_machine().and_then(|machine| {
                    Some(machine.inputs[machine.find_input(text("name"))?.index()].kind.as_str())
                });
                return Ok(json!({ "kind": kind }));
            }
            "playing" => {
                let machine = instance.state_machine().map(|machine| machine.name);
                let animation = instance.track(0).map(|track| track.animation);
                return Ok(json!({
                    "stateMachine": machine, "animation": animation, "skin": instance.skin(),
                }));
            }
            "readsPointer" => return Ok(instance.reads_pointer().into()),
            "inputs" => return Ok(self.inputs_message()),
            "particleDot" => return Ok(self.lend(Pixels::particle_dot())),
            "placeholder" => return Ok(self.lend(Pixels::placeholder())),
            other => return Err(format!("unknown request {other:?}").into()),
        }
        Ok(json!({}))
    }

    pub fn advance(&mut self, dt: f64) -> Result<(), Error> {
        self.mixer.update(dt);
        match self.instance.advance(dt) {
            // The page hears of it as of any other error of a script.
            Err(Error::ScriptTimeout(_)) => Ok(()),
            other => other,
        }
    }

    pub fn draw(&mut self) -> &[u32] {
        self.scene.clear();
        // Only clipping on the CPU can fail.
        _ = self.scene.add(&self.instance.draw_list());
        self.table.describe(&self.scene)
    }

    fn lend(&mut self, Pixels { width, rgba, .. }: Pixels) -> Value {
        self.pixels = rgba;
        scene::span(&self.pixels).into_iter().chain([width]).collect()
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

    /// The bridge's messages, the scripts' logs and the speaker's orders since the last time, if there are any.
    pub fn drain(&mut self) -> Option<Value> {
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
        let is_quiet = messages.is_empty() && logs.is_empty() && orders.is_empty();
        (!is_quiet).then(|| json!({ "messages": messages, "logs": logs, "orders": orders }))
    }
}
