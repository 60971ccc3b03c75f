//! The checks of playing.

use std::hint::black_box;
use std::sync::LazyLock;

use openbone_runtime::{
    Budget, Document, InputKind, Instance, Playback, Pointer, QuickJs, Rig, ScriptHost,
    ScriptLimits,
};
use openbone_validate::validate;
use serde_json::json;

/// Ordinary steps, and those that a paused game or a broken clock gives.
pub(crate) const STEPS: [f64; 5] = [0.0, 1.0 / 60.0, 0.7, -0.3, 1e9];
/// How many animations, skins, machines, inputs and slots are tried, so that one input stays quick.
const TRIED: usize = 4;

/// A document that loads plays without a panic or a hang, and what it draws can be handed to a GPU.
pub fn play(data: &[u8]) {
    let Ok(rig) = Rig::from_bytes(data) else { return };
    validate(data, None).unwrap();
    let mut limits = ScriptLimits::default();
    // An input takes dozens of steps, and libFuzzer calls it a hang after 10 seconds.
    limits.step = Budget::Checks(100);
    (limits.load, limits.call) = (Budget::Checks(20), Budget::Checks(20));
    let mut instance = Instance::with_scripts(&rig, QuickJs::new(limits));

    let mut skins = rig.skins();
    for (track, animation) in rig.animations().take(TRIED).enumerate() {
        instance.set_skin(skins.next()).unwrap();
        instance.set_animation(track / 2, animation.name, Playback::new(true).mix(0.2)).unwrap();
        instance.queue_animation(2, animation.name, 0.1, Playback::new(false).alpha(0.5)).unwrap();
        step(&mut instance, &STEPS[..3]);
    }
    for slot in rig.slots().iter().take(TRIED) {
        let _ = instance.emit_particles(&*slot.name, 1e12);
        let _ = instance.hit_test(&*slot.name, 0.0, 0.0);
    }
    step(&mut instance, &STEPS[1..]);

    for machine in rig.state_machines().take(TRIED) {
        instance.use_state_machine(machine.name).unwrap();
        step(&mut instance, &STEPS[..2]);
        for input in machine.inputs.iter().take(2 * TRIED) {
            let _ = match input.kind {
                InputKind::Trigger => instance.fire(&input.name),
                _ => instance.set_input(&input.name, 1.0),
            };
        }
        for pointer in [Pointer::Move, Pointer::Down, Pointer::Up] {
            instance.pointer(pointer, 0.0, 0.0);
        }
        step(&mut instance, &STEPS[1..]);
    }
}

pub(crate) fn step<H: ScriptHost>(instance: &mut Instance<H>, steps: &[f64]) {
    for &dt in steps {
        // A step may be over a limit.
        let _ = instance.advance(dt);
        instance.drain_events().for_each(drop);
        instance.drain_audio().for_each(drop);
        instance.drain_reports().for_each(drop);
        let boxes = instance.bounding_boxes();
        black_box(
            boxes.containing(0.0, 0.0).chain(boxes.touching_segment([-9.0; 2], [9.0; 2])).count(),
        );
        let list = instance.draw_list();
        let masks = list.masks().count();
        for item in list.iter() {
            black_box((item.kind(), item.blend(), item.texture(), item.uvs(), item.indices()));
            black_box((item.attachment_name(), item.dark(), item.stroke(), item.text()));
            assert!(item.mask().is_none_or(|mask| mask < masks));
            assert!(
                item.vertex_colors().is_none_or(|colors| colors.len() == item.vertices().len())
            );
        }
    }
}

/// The first 8 bytes are the value of the input `n`, and the rest is a template. Escaping its braces gives it back.
pub fn template(data: &[u8]) {
    let Some((number, text)) = data.split_first_chunk() else { return };
    let text = String::from_utf8_lossy(text);
    let mut instance = Instance::new(&LABEL);
    instance.use_state_machine("").unwrap();
    let _ = instance.set_input("n", f64::from_le_bytes(*number));
    let mut show = |template: &str| {
        instance.set_text("label", Some(template)).unwrap();
        instance.advance(0.0).unwrap();
        instance.draw_list().iter().next().unwrap().text().unwrap().content.to_owned()
    };
    show(&text);
    assert_eq!(show(&text.replace('{', "{{").replace('}', "}}")), text);
}

static LABEL: LazyLock<Rig> = LazyLock::new(|| {
    let input = |name: &str, kind: &str, default| json!({ "id": name, "name": name, "type": kind, "default": default });
    let text = json!({ "type": "text", "name": "text", "text": "", "font": "serif", "color": "#fff", "align": "left" });
    let document = json!({
        "format": "openbone", "version": 1, "images": [], "animations": [],
        "skeleton": {
            "bones": [{ "id": "root", "x": 0, "y": 0, "rotation": 0, "scaleX": 1, "scaleY": 1, "shearX": 0, "shearY": 0 }],
            "slots": [{ "id": "label", "name": "label", "bone": "root", "color": "#fff", "attachment": "text" }],
            "skins": [{ "id": "skin", "name": "default", "attachments": { "label": { "text": text } } }]
        },
        "stateMachines": [{
            "id": "machine", "name": "machine", "layers": [], "listeners": [], "scripts": [],
            "inputs": [input("n", "number", json!(0)), input("on", "bool", json!(true)), input("who", "string", json!("{é}"))]
        }]
    });
    Rig::new(&Document::from_value(&document).unwrap()).unwrap()
});
