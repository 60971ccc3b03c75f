//! What a game gets beyond the reference's behaviour, and the shape of the crate that it links.

mod dress;
mod engine;
mod imports;
mod saving;
mod steer;
mod timing;
mod tracks;
mod transform;
mod travel;

use openbone_runtime::{Document, Instance, Rig};
use serde_json::{Value, json};

const DT: f64 = 1.0 / 60.0;

fn bone(name: &str, parent: Option<&str>, [x, y, rotation, length]: [f64; 4]) -> Value {
    json!({
        "id": format!("b_{name}"), "name": name, "parent": parent.map(|it| format!("b_{it}")), "length": length,
        "x": x, "y": y, "rotation": rotation, "scaleX": 1, "scaleY": 1, "shearX": 0, "shearY": 0,
    })
}

fn slot(name: &str, bone: &str, attachment: &str) -> Value {
    json!({ "id": format!("s_{name}"), "name": name, "bone": format!("b_{bone}"), "attachment": attachment })
}

fn square(name: &str) -> Value {
    json!({ "type": "shape", "name": name, "shape": "rect", "x": 0, "y": 0, "rotation": 0, "width": 20, "height": 20, "fill": "#fff" })
}

fn timeline([target, id, property]: [&str; 3], keys: &[(f64, Value)]) -> Value {
    let keys = keys.iter().map(|(time, value)| json!({ "time": time, "value": value }));
    json!({ "target": target, "id": id, "property": property, "keys": Value::from_iter(keys) })
}

fn animation(name: &str, duration: f64, timelines: &[Value]) -> Value {
    json!({ "id": format!("a_{name}"), "name": name, "duration": duration, "timelines": timelines })
}

/// A leg with IK, hair with physics, a hand with two weapons, a trail of smoke, and skins.
fn hero_document() -> Value {
    let smoke = json!({
        "type": "particles", "rate": 240, "speed": [0, 0], "lifetime": [0.3, 0.9], "startSize": [2, 2], "endSize": [2, 2],
    });
    json!({
        "format": "openbone", "version": 1,
        "skeleton": {
            "bones": [
                bone("root", None, [0.0; 4]),
                bone("hip", Some("root"), [0.0, 90.0, 0.0, 0.0]),
                bone("thigh", Some("hip"), [0.0, 0.0, -90.0, 50.0]),
                bone("shin", Some("thigh"), [50.0, 0.0, 0.0, 50.0]),
                bone("foot", Some("shin"), [50.0, 0.0, 0.0, 0.0]),
                bone("goal", Some("root"), [10.0, 10.0, 0.0, 0.0]),
                bone("hair", Some("hip"), [-10.0, 60.0, 200.0, 40.0]),
                bone("hand", Some("hip"), [30.0, 20.0, 0.0, 10.0]),
                bone("cape", Some("hip"), [0.0; 4]),
            ],
            "slots": [slot("weapon", "hand", "sword"), slot("hat", "hip", "hat"), slot("coat", "cape", "coat"), slot("smoke", "hand", "smoke")],
            "skins": [
                { "id": "k_0", "name": "default", "attachments": {
                    "s_weapon": { "sword": square("sword"), "axe": square("axe") }, "s_smoke": { "smoke": smoke },
                } },
                { "id": "k_1", "name": "red", "attachments": { "s_hat": { "hat": square("red hat") } } },
                { "id": "k_2", "name": "blue", "attachments": { "s_hat": { "hat": square("blue hat") } } },
                { "id": "k_3", "name": "warm", "bones": ["b_cape"], "attachments": { "s_coat": { "coat": square("coat") } } },
            ],
            "ik": [{ "id": "c_leg", "name": "leg", "bones": ["b_thigh", "b_shin"], "target": "b_goal", "mix": 1, "bendPositive": true }],
            "physics": [{
                "id": "c_hair", "name": "hair", "bone": "b_hair", "x": 0.5, "y": 0.5, "rotate": 1, "fps": 60,
                "mix": 1, "inertia": 0.8, "strength": 60, "damping": 4, "mass": 1,
            }],
        },
        "animations": [animation("swing", 1.0, &[
            timeline(["bone", "b_hand", "rotation"], &[(0.0, json!(0)), (1.0, json!(90))]),
            timeline(["slot", "s_weapon", "attachment"], &[(0.0, json!("sword"))]),
            timeline(["slot", "s_weapon", "color"], &[(0.0, json!("#0000ff"))]),
            timeline(["ik", "c_leg", "mix"], &[(0.0, json!(1))]),
            timeline(["particles", "s_smoke", "emitting"], &[(0.0, json!(true))]),
        ])],
        "stateMachines": [
            {
                "id": "m_main", "name": "main",
                "inputs": [{ "id": "i_hit", "name": "hit", "type": "bool", "default": false }],
                "listeners": [{ "id": "p", "slot": "s_weapon", "event": "down", "actions": [{ "type": "setInput", "input": "i_hit", "value": true }] }],
            },
            { "id": "m_other", "name": "other", "inputs": [{ "id": "i_hit", "name": "hit", "type": "bool", "default": false }] },
        ],
    })
}

fn rig(document: &Value) -> Rig {
    Rig::new(&Document::from_value(document).unwrap()).unwrap()
}

fn hero() -> Instance {
    Instance::new(&rig(&hero_document()))
}

fn run(instance: &mut Instance, frames: usize) {
    (0..frames).for_each(|_| instance.advance(DT).unwrap());
}

fn origin(instance: &Instance, bone: &str) -> [f64; 2] {
    instance.bone(bone).unwrap().world.origin()
}

/// The middle of each particle, oldest first.
fn smoke(instance: &mut Instance) -> Vec<[f64; 2]> {
    let middle =
        |quad: &[[f32; 2]]| [0, 1].map(|axis| f64::from(quad[0][axis] + quad[2][axis]) / 2.0);
    let items = instance.draw_list().iter().filter(|item| item.slot_name() == "smoke");
    items.flat_map(|item| item.vertices().chunks(4).map(middle)).collect()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-3;
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(is_near);
    assert!(agree, "{found:?} is not {expected:?}");
}
