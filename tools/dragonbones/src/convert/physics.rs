//! Physics constraints, with LoongBones' settings in OpenBone's units.

use serde_json::{Value, json};

use super::json::{Names, rounded};
use super::scene::Scene;
use crate::model::Physics;
use crate::report::{Report, Result};

/// The length that LoongBones scales its forces by.
const REFERENCE_LENGTH: f64 = 100.0;

pub(super) fn constraints(scene: &Scene, report: &mut Report) -> Result<Vec<Value>> {
    let (mut all, mut names) = (Vec::new(), Names::default());
    for node in &scene.nodes {
        let prefix = scene.prefix(node);
        for physics in &node.armature.physics {
            let bone = &scene.bones[node.bones[physics.bone]];
            report.spend(1, 300 + prefix.len() + physics.name.len() + bone.name.len())?;
            let name = names.unique(&format!("{prefix}{}", physics.name));
            all.push(constraint(physics, &name, &bone.id(), bone.length));
        }
    }
    Ok(all)
}

fn constraint(physics: &Physics, name: &str, bone: &str, length: f64) -> Value {
    // LoongBones damps a step's velocity after it has moved the bone, and OpenBone before, which a lighter mass makes up for.
    let kept = (1.0 - physics.damping).clamp(0.02, 1.0);
    let mass = (physics.mass * kept).max(1e-6);
    // A force moves a bone by the reference length, but turns it by its own length over that. OpenBone has one for both.
    let moves = physics.translate.x > 0.0 || physics.translate.y > 0.0;
    let reach = if moves { REFERENCE_LENGTH } else { length * length / REFERENCE_LENGTH };
    let force = physics.force * reach / mass;
    json!({
        "id": format!("physics:{name}"), "name": name, "bone": bone,
        "x": physics.translate.x, "y": physics.translate.y, "rotate": physics.rotate, "scaleX": physics.scale,
        "fps": physics.fps, "mix": physics.weight, "inertia": physics.inertia, "strength": physics.strength,
        "damping": rounded(-kept.ln() * physics.fps, 6), "mass": rounded(mass, 9),
        "wind": rounded(force.x, 6), "gravity": rounded(force.y, 6),
    })
}
