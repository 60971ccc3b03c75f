//! State machines.

use openbone_runtime::{BoneProperty, ConstraintKind};
use serde_json::Value;

use super::Code;
use super::cursor::{At, Quoted};
use super::index::{Ids, Index};

/// The source of a transition that any state can take.
const ANY_STATE: &str = "@any";
const ACTIONS: &[&str] = &[
    "setInput",
    "toggleInput",
    "fireTrigger",
    "reportEvent",
    "runScript",
    "playSound",
    "stopSound",
    "setEmitter",
    "emitParticles",
    "setMute",
];

struct Machine<'a, 'doc> {
    index: &'a Index<'doc>,
    inputs: Ids<'doc>,
}

pub(super) fn check<'doc>(data: &At<'_, 'doc>, index: &Index<'doc>) {
    let machine = Machine { index, inputs: Ids::named("input", &data.optional("inputs")) };
    Ids::named("layer", &data.optional("layers"));
    Ids::new("listener", &data.optional("listeners"));
    data.required("inputs").each(|input| machine.input(input));
    data.optional("bindings").each(|binding| machine.binding(binding));
    data.required("layers").each(|layer| machine.layer(layer));
    data.required("listeners").each(|listener| machine.listener(listener));
    data.required("scripts").each(|script| _ = index.scripts.resolve(script));
}

impl Machine<'_, '_> {
    fn input(&self, input: &At<'_, '_>) {
        match input.required("type").word(&["bool", "number", "string", "trigger"]) {
            Some("bool") => _ = input.expected("default").flag(),
            Some("number") => _ = input.expected("default").number(),
            Some("string") => _ = input.expected("default").text(),
            _ => {}
        }
        self.index.buses.resolve(&input.optional("mutes"));
    }

    fn binding(&self, binding: &At<'_, '_>) {
        self.inputs.resolve(&binding.required("input"));
        binding.required_numbers(&["inMin", "inMax"]);
        let targets = [&["bone", "slot"], &ConstraintKind::NAMES[..]].concat();
        let (objects, properties) = match binding.required("target").word(&targets) {
            Some("bone") => (&self.index.bones, BoneProperty::NAMES.to_vec()),
            Some("slot") => (&self.index.slots, vec!["color", "alpha"]),
            Some(kind) => (&self.index.constraints, ConstraintKind::property_names(kind)),
            None => return,
        };
        objects.resolve(&binding.required("object"));
        match binding.required("property").word(&properties) {
            Some("color") => {
                ["outMin", "outMax"].iter().for_each(|key| binding.required(key).color())
            }
            Some(_) => binding.required_numbers(&["outMin", "outMax"]),
            None => {}
        }
    }

    fn layer(&self, layer: &At<'_, '_>) {
        if layer.raw()["name"] == "__proto__" {
            layer.optional("name").warn(
                Code::NotPortable,
                "the reference leaves a layer of this name out of its states",
            );
        }
        let states = Ids::new("state of this layer", &layer.optional("states"));
        states.resolve(&layer.optional("entry"));
        layer.required("states").each(|state| {
            state.expected("name").text();
            self.playback(state);
            self.hooks(state);
            states.resolve(&state.optional("onComplete"));
        });
        layer.required("transitions").each(|transition| {
            if transition.raw()["from"] != ANY_STATE {
                states.resolve(&transition.required("from"));
            }
            states.resolve(&transition.required("to"));
            transition.expected("duration").number();
            transition.optional("exitTime").number();
            transition.required("conditions").each(|condition| self.condition(condition));
        });
    }

    fn playback(&self, state: &At<'_, '_>) {
        match state.required("type").word(&["animation", "blend1d", "exit"]) {
            Some("animation") => _ = self.index.animations.resolve(&state.optional("animation")),
            Some("blend1d") => {
                self.inputs.resolve(&state.expected("blendInput"));
                state.expected("blend").each(|entry| {
                    self.index.animations.resolve(&entry.required("animation"));
                    entry.required("value").number();
                });
            }
            _ => return,
        }
        state.required("speed").number();
        state.expected("loop").flag();
    }

    fn hooks(&self, state: &At<'_, '_>) {
        state.optional("scripts").each(|script| _ = self.index.scripts.resolve(script));
        state.optional("sounds").each(|hook| {
            self.index.sound(&hook.required("sound"));
            hook.required("on").word(&["enter", "exit"]);
            hook.expected("action").word(&["play", "stop"]);
            hook.optional("volume").number();
        });
        state.optional("emitters").each(|hook| {
            self.emitter(hook);
            hook.required("emitting").flag();
        });
        state.optional("inputs").each(|hook| self.assignment(hook));
    }

    fn condition(&self, condition: &At<'_, '_>) {
        let input = self.inputs.resolve(&condition.required("input"));
        if input.is_some_and(|input| input["type"] != "trigger") {
            condition.required("op").word(&["==", "!=", ">", "<", ">=", "<="]);
            condition.required("value");
        }
    }

    fn assignment(&self, assignment: &At<'_, '_>) {
        let input = self.inputs.resolve_id_or_name(&assignment.required("input"));
        if input.is_some_and(|input| input["type"] != "trigger") {
            assignment.required("value");
        }
    }

    fn emitter(&self, action: &At<'_, '_>) {
        let slot = action.required("slot");
        self.index.slot_shows(self.index.slots.resolve_id_or_name(&slot), "particles", &slot);
    }

    fn listener(&self, listener: &At<'_, '_>) {
        self.index.slots.resolve(&listener.optional("slot"));
        listener.required("event").word(&["down", "up", "enter", "exit", "move", "click"]);
        listener.required("actions").each(|action| self.action(action));
    }

    fn action(&self, action: &At<'_, '_>) {
        match action.required("type").word(ACTIONS) {
            Some("setInput") => self.assignment(action),
            Some("toggleInput" | "fireTrigger") => {
                _ = self.inputs.resolve_id_or_name(&action.required("input"))
            }
            Some("reportEvent") => _ = self.index.events.resolve(&action.required("event")),
            Some("runScript") => {
                let script = self.index.scripts.resolve(&action.required("script"));
                check_function(&action.required("fn"), script);
            }
            Some("playSound" | "stopSound") => {
                self.index.sound(&action.required("sound"));
                action.optional_numbers(&["volume", "fade"]);
            }
            Some("setEmitter") => {
                self.emitter(action);
                action.required("emitting").flag();
            }
            Some("emitParticles") => {
                self.emitter(action);
                action.required("count").number();
            }
            Some("setMute") => {
                self.index.buses.resolve(&action.nullable("bus"));
                let muted = action.required("muted");
                if !muted.raw().is_boolean() {
                    muted.word(&["toggle"]);
                }
            }
            _ => {}
        }
    }
}

/// A script can define a function in many ways, but hardly without spelling its name.
fn check_function(field: &At<'_, '_>, script: Option<&Value>) {
    /// Keeps many actions on a huge script from taking quadratic time.
    const LONGEST_SEARCHED: usize = 1 << 16;
    if let (Some(name), Some(code)) =
        (field.text(), script.and_then(|script| script["code"].as_str()))
        && code.len() <= LONGEST_SEARCHED
        && !code.contains(name)
    {
        field.warn(
            Code::DanglingReference,
            format_args!("the script has no function {}", Quoted(name)),
        );
    }
}
