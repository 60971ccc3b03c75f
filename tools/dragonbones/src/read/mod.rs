//! Reads a skeleton file into the model.
//!
//! A `.dbbin` is a JSON file whose meshes and keys have moved into arrays behind it, so the two
//! formats share all but `keys` and `binary`.

mod action;
mod armature;
mod binary;
mod clip;
mod constraints;
mod field;
mod keys;
mod mesh;
mod skin;
mod tween;
mod unknown;
mod z_order;

use std::collections::HashMap;
use std::fmt;

use openbone_runtime::Limits;

use self::binary::Arrays;
pub(crate) use self::field::{Field, parse_json};
use crate::model::{Armature, File};
use crate::report::{Error, Report, Result, Warnings};

const VERSIONS: [&str; 6] = ["4.0", "4.5", "5.0", "5.5", "5.6", "6.0"];

/// The name of a skin or a clip that has none.
const DEFAULT_NAME: &str = "default";

/// How many armatures of a file may be unreadable. Finding each fault's place searches the file.
const MOST_REFUSALS: usize = 32;

pub(crate) fn skeleton(bytes: &[u8], limits: &Limits, report: &mut Report) -> Result<File> {
    if bytes.len() > limits.file_bytes {
        return Err(Error::over_limit("file_bytes", limits.file_bytes));
    }
    let (json, body) = binary::split(bytes)?;
    let json = parse_json(json, limits)?;
    let root = Field::root(&json);
    check_header(root)?;
    if root.get("isGlobal").flag_or(false) {
        report.warn("\"isGlobal\" is ignored, as in the official runtime: transforms are local");
    }

    unknown::fields(root, &unknown::FILE).into_iter().for_each(|warning| report.warn(warning));

    let arrays = body.map(|body| Arrays::new(root.get("offset"), body)).transpose()?;
    let frame_rate = root.get("frameRate").positive_or(24.0)?;
    let mut refusals = 0;
    let armatures = root.get("armature").items()?.map(|field| {
        let reader = Reader {
            armature: Armature::default(),
            names: Names::default(),
            warnings: Warnings::default(),
            arrays: arrays.as_ref(),
            limits,
            report,
        };
        // A fault in one armature is no reason to refuse the file's others.
        reader.armature(field, frame_rate).or_else(|error| {
            refusals += 1;
            if refusals > MOST_REFUSALS || report.is_overspent() {
                return Err(error);
            }
            let name = field.get("name").text();
            Ok(Armature { name, refusal: Some(error), ..Armature::default() })
        })
    });
    Ok(File {
        name: root.get("name").text(),
        armatures: armatures.collect::<Result<_>>()?,
        atlases: root.get("textureAtlas").items()?.map(Field::to_value).collect(),
    })
}

fn check_header(root: Field) -> Result<()> {
    if root.get("SubTexture").exists() {
        return Err(Error::new("this is a texture atlas: name the skeleton (*_ske.json) instead"));
    }
    if !root.get("armature").exists() {
        return Err(Error::new("not a DragonBones skeleton: it has no \"armature\" list"));
    }
    if root.get("armature").items()?.len() == 0 {
        return Err(root.get("armature").error("the list is empty"));
    }
    if !root.get("version").or(root.get("compatibleVersion")).exists() {
        return Err(Error::new("it states no data \"version\": export the rig again as 5.5"));
    }
    let known = |key| VERSIONS.contains(&root.get(key).text().as_str());
    if !known("version") && !known("compatibleVersion") {
        return Err(root.get("version").error(format_args!(
            "data version {:?} is not one of {}: export the rig again as 5.5",
            root.get("version").text(),
            VERSIONS.join(", ")
        )));
    }
    Ok(())
}

/// The reading of one armature. Each module adds the methods for its part.
struct Reader<'a> {
    armature: Armature,
    names: Names,
    warnings: Warnings,
    arrays: Option<&'a Arrays>,
    limits: &'a Limits,
    report: &'a mut Report,
}

#[derive(Default)]
struct Names {
    bones: HashMap<String, usize>,
    slots: HashMap<String, usize>,
    ik: HashMap<String, usize>,
}

impl Reader<'_> {
    fn warn(&mut self, warning: impl fmt::Display) {
        self.warnings.add(warning);
    }

    fn bone(&self, name: Field) -> Option<usize> {
        self.names.bones.get(&name.text()).copied().filter(|_| name.exists())
    }

    fn slot(&self, name: Field) -> Option<usize> {
        self.names.slots.get(&name.text()).copied().filter(|_| name.exists())
    }

    fn spend(&mut self, on: Field, count: usize, size: usize) -> Result<()> {
        self.report.spend(count, size).map_err(|error| error.at(on.place()))
    }
}
