//! The transform and physics constraints of LoongBones, the editor that followed DragonBones.

use super::{Field, Reader};
use crate::model::{Follow, Physics, wrap_degrees};
use crate::report::Result;

impl Reader<'_> {
    pub(super) fn transform_constraint(&mut self, field: Field) -> Result<()> {
        let name = field.get("name").text();
        let Some(target) = self.bone(field.get("target")) else {
            self.warn(format_args!(
                "transform constraint {name:?} is left out: its target is missing"
            ));
            return Ok(());
        };
        let (offset, weight) = (field.get("offset"), |key| field.get(key).number_or(0.0));
        let follow = Follow {
            target,
            local: field.get("local").flag_or(false),
            position: (offset.pair("x", "y", 0.0)?, weight("translateWeight")?),
            rotation: (wrap_degrees(offset.get("skX").number_or(0.0)?), weight("rotateWeight")?),
            scale: (offset.pair("scX", "scY", 0.0)?, weight("scaleWeight")?),
        };
        for bone in field.get("bones").items()? {
            self.spend(bone, 1, self.armature.ik.len())?;
            // The tip of a chain is posed out of turn, perhaps before the target is.
            let is_tip = |bone| self.armature.ik.iter().any(|ik| ik.tip == Some(bone));
            match self.bone(bone).filter(|&bone| !is_tip(bone)) {
                Some(bone) => {
                    self.armature.bones[bone].follows = Some(follow);
                    self.warn(format_args!("transform constraint {name:?} is baked into keys"));
                }
                None => self.warn(format_args!(
                    "transform constraint {name:?} is left out for {:?}, which is missing or ends an IK chain",
                    bone.text()
                )),
            }
        }
        Ok(())
    }

    pub(super) fn physics(&mut self, field: Field) -> Result<()> {
        let name = field.get("name").text();
        let Some(bone) = self.bone(field.get("bone")) else {
            self.warn(format_args!("physics constraint {name:?} is left out: its bone is missing"));
            return Ok(());
        };
        let number = |key| field.get(key).number_or(0.0);
        self.warn(format_args!(
            "physics constraint {name:?} gets OpenBone's spring, which swings differently and has no \"limit\""
        ));
        for key in ["shearX", "windDisturbance"] {
            if number(key)? != 0.0 {
                self.warn(format_args!("physics constraint {name:?}: its {key:?} is left out"));
            }
        }
        self.armature.physics.push(Physics {
            name,
            bone,
            translate: field.pair("x", "y", 0.0)?,
            rotate: number("rotate")?,
            scale: number("scX")?,
            fps: field.get("fps").positive_or(1.0)?,
            inertia: number("inertia")?,
            strength: number("strength")?,
            damping: number("damping")?,
            mass: number("mass")?,
            force: field.pair("wind", "gravity", 0.0)?,
            weight: number("weight")?,
        });
        Ok(())
    }
}
