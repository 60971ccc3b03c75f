//! Each function gives a document as JSON, with a looping animation `move` of two seconds.
//!
//! But for the [`character`], the bones form creatures of twenty: a body with five limbs. A rig for one feature is a crowd of
//! [`CROWD_BONES`] plus that feature, so the feature costs what that rig takes more than [`crowd`].

use serde_json::{Value, json};

pub use crate::character::character;
use crate::draft::{Draft, id, ids, named};

/// The bones of [`crowd`], and of the rigs that add to it.
pub const CROWD_BONES: usize = 200;

/// The vertices of each creature's mesh in [`skinned`].
pub const MESH_VERTICES: usize = 400;

const CREATURE_BONES: usize = 20;
const LIMB_BONES: usize = 4;

/// A region on every bone and two timelines a bone, with a curve on half of the keys.
pub fn swarm(bones: usize) -> Vec<u8> {
    let mut draft = creatures(bones, 0.5);
    for bone in 0..bones {
        draft.region(bone);
        if bone % 10 == 0 {
            draft.fade(bone);
        }
    }
    draft.finish()
}

/// Bones and their timelines alone, with a curve on the share `curved` of the keys.
pub fn bare(bones: usize, curved: f64) -> Vec<u8> {
    creatures(bones, curved).finish()
}

/// What the rigs below add to.
pub fn crowd() -> Vec<u8> {
    bare(CROWD_BONES, 0.5)
}

/// Two-bone IK on the first limb of each creature, aimed at the tip of the second.
pub fn ik() -> Vec<u8> {
    crowd_with(|draft, body| {
        let ik = json!({"bones": ids(body + 1..body + 3), "target": id(body + 8), "mix": 0.9, "bendPositive": true});
        draft.push("ik", named(body, ik));
    })
}

/// A transform constraint on the first limb of each creature.
pub fn transform() -> Vec<u8> {
    crowd_with(|draft, body| {
        let constraint = json!({
            "bones": ids(body + 1..body + 3), "target": id(body + 8),
            "mixRotate": 0.5, "mixTranslate": 0.5, "mixScale": 0.5, "mixShear": 0.5,
            "offsetRotation": 10, "offsetX": 0, "offsetY": 0, "offsetScaleX": 0, "offsetScaleY": 0, "offsetShear": 0,
            "local": false, "relative": false,
        });
        draft.push("transform", named(body, constraint));
    })
}

/// The first limb of each creature follows a path of three curves.
pub fn path() -> Vec<u8> {
    crowd_with(|draft, body| {
        let constraint = draft.path(body, 4, body + 1..body + 5);
        draft.push("path", named(body, constraint));
    })
}

/// A spring on each bone of each creature's first limb.
pub fn physics() -> Vec<u8> {
    crowd_with(|draft, body| {
        for bone in body + 1..=body + LIMB_BONES {
            let spring = json!({
                "bone": id(bone), "x": 1, "y": 1, "rotate": 1, "scaleX": 0, "inertia": 0.5, "strength": 100,
                "damping": 4, "mass": 1, "gravity": 50, "wind": 10, "mix": 1, "fps": 60,
            });
            draft.push("physics", named(bone, spring));
        }
    })
}

/// One slider, by which the first bone's rotation mixes in the whole animation once more.
pub fn slider() -> Vec<u8> {
    let mut draft = creatures(CROWD_BONES, 0.5);
    let slider = json!({
        "animation": "move", "bone": "b0", "property": "rotation",
        "from": -360, "to": 360, "mix": 0.5, "loop": true, "additive": false,
    });
    draft.push("sliders", named(0, slider));
    draft.finish()
}

/// A mesh on each creature, with one to four bones a vertex.
pub fn skinned() -> Vec<u8> {
    crowd_with(|draft, body| {
        let mut mesh = draft.mesh(MESH_VERTICES);
        let weights = (0..MESH_VERTICES).map(|vertex| {
            let count = 1 + (draft.around(2.0, 1.99) as usize);
            let influence = |i| {
                draft.influence(
                    body + (vertex * CREATURE_BONES / MESH_VERTICES + i) % CREATURE_BONES,
                    count,
                )
            };
            (0..count).map(influence).collect::<Value>()
        });
        mesh["weights"] = weights.collect();
        draft.slot(body, body, mesh);
    })
}

/// An emitter on each creature, which keeps about a hundred particles alive.
pub fn particles() -> Vec<u8> {
    crowd_with(|draft, body| {
        let emitter = json!({
            "type": "particles", "emitting": true, "rate": 100, "bursts": [], "maxParticles": 200, "duration": 1,
            "loop": true, "prewarm": true, "shape": "circle", "x": 0, "y": 0, "rotation": 90, "angle": 60,
            "radius": 5, "width": 0, "height": 0, "space": "world", "lifetime": [0.8, 1.2], "speed": [40, 120],
            "gravity": 100, "drag": 0.5, "startSize": [6, 12], "endSize": [1, 3], "startRotation": [0, 360],
            "angularVelocity": [-90, 90], "blend": "additive", "seed": body,
            "colors": [{"t": 0, "color": "#ffd040"}, {"t": 1, "color": "#ff200000"}],
        });
        draft.slot(body, body, emitter);
    })
}

/// A state machine that keeps cross-fading between an animation and a blend state.
pub fn machine() -> Vec<u8> {
    let mut draft = creatures(CROWD_BONES, 0.5);
    let blend = json!([{"animation": "move", "value": 0}, {"animation": "twin", "value": 1}]);
    let states = json!([
        {"id": "a", "name": "a", "type": "animation", "animation": "move", "loop": true, "speed": 1},
        {"id": "b", "name": "b", "type": "blend1d", "blendInput": "mix", "blend": blend, "loop": true, "speed": 1.3},
    ]);
    let transitions = [["a", "b"], ["b", "a"]].map(|[from, to]| {
        json!({"id": from, "from": from, "to": to, "conditions": [], "duration": 0.25, "exitTime": 0.5})
    });
    draft.push("stateMachines", state_machine(&states, &transitions, &[]));
    draft.finish()
}

/// A state machine of one state, with a script that reads and turns a bone in every frame.
pub fn scripted() -> Vec<u8> {
    let mut draft = creatures(CROWD_BONES, 0.5);
    let code = "function onUpdate() { ob.setBone('b1', { rotation: ob.bone('b2').x * Math.sin(ob.time()) }) }";
    draft.push("scripts", json!({"id": "turn", "name": "turn", "code": code}));
    let states = json!([{"id": "a", "name": "a", "type": "animation", "animation": "move", "loop": true, "speed": 1}]);
    draft.push("stateMachines", state_machine(&states, &[], &["turn"]));
    draft.finish()
}

fn state_machine(states: &Value, transitions: &[Value], scripts: &[&str]) -> Value {
    json!({
        "id": "main", "name": "main", "listeners": [], "scripts": scripts,
        "inputs": [{"id": "mix", "name": "mix", "type": "number", "default": 0.5}],
        "layers": [{"id": "base", "name": "base", "entry": "a", "states": states, "transitions": transitions}],
    })
}

/// Calls `add` with the first bone of each creature.
fn crowd_with(add: impl Fn(&mut Draft, usize)) -> Vec<u8> {
    let mut draft = creatures(CROWD_BONES, 0.5);
    (0..CROWD_BONES).step_by(CREATURE_BONES).for_each(|body| add(&mut draft, body));
    draft.finish()
}

/// Every bone rotates, every fourth moves and every fifth scales.
fn creatures(bones: usize, curved: f64) -> Draft {
    let mut draft = Draft::new(curved);
    for bone in 0..bones {
        let rotation = draft.around(0.0, 60.0);
        let (parent, x, y) = match bone % CREATURE_BONES {
            0 => ((bone > 0).then_some(0), draft.around(0.0, 300.0), draft.around(0.0, 200.0)),
            place if place % LIMB_BONES == 1 => (Some(bone - place), 12.0, 0.0),
            _ => (Some(bone - 1), 12.0, 0.0),
        };
        draft.bone(bone, parent, [x, y, rotation]);
        let timelines = [
            ("rotation", 1, rotation, 40.0),
            ("x", 4, x, 8.0),
            ("y", 4, y, 8.0),
            ("scaleX", 5, 1.0, 0.2),
            ("scaleY", 5, 1.0, 0.2),
        ];
        for (property, every, centre, spread) in timelines {
            if bone % every == 0 {
                draft.timeline(["bone", &id(bone), property], |draft| {
                    draft.around(centre, spread).into()
                });
            }
        }
    }
    draft
}

/// A benchmark of a feature that does nothing would still print a time, so each rig has to show its work.
#[cfg(test)]
mod tests {
    use openbone_runtime::{Instance, Report};

    use super::*;

    fn played(document: &[u8]) -> Instance {
        let rig = crate::load(document).unwrap();
        let mut instance = Instance::new(&rig);
        instance.use_state_machine("main").or_else(|_| instance.play("move", true)).unwrap();
        (0..70).for_each(|_| instance.advance(crate::DT).unwrap());
        assert!(!instance.drain_reports().any(|report| matches!(report, Report::Error { .. })));
        instance
    }

    #[test]
    fn each_feature_moves_the_crowd() {
        let pose = |document: Vec<u8>| played(&document).bone("b4").unwrap().world.to_array();
        let plain = pose(crowd());
        for (number, rig) in
            [ik, transform, path, physics, slider, machine, scripted].into_iter().enumerate()
        {
            let moved = pose(rig());
            assert!(
                moved != plain && moved.iter().all(|x| x.is_finite()),
                "rig {number}: {moved:?}"
            );
        }
    }

    #[test]
    fn each_drawing_has_its_vertices() {
        let vertices = |document: Vec<u8>| {
            played(&document).draw_list().iter().map(|item| item.vertices().len()).sum::<usize>()
        };
        assert_eq!(vertices(swarm(50)), 50 * 4);
        assert_eq!(vertices(skinned()), 10 * MESH_VERTICES);
        assert!((3_500..4_500).contains(&vertices(particles())));
    }
}
