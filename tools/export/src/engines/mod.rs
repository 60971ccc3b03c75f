//! The files that each engine reads. Every writer is a pure function of the layout.

mod godot;
mod phaser;
mod readme;
mod texture_packer;
mod unity;

use serde_json::Value;

use crate::Package;
use crate::sheets::layout::Layout;

const UNITY_IMPORTER: &str = include_str!("templates/OpenBoneSpriteSheetImporter.cs");
const DART_FILES: [(&str, &str); 3] = [
    ("openbone_atlas.dart", include_str!("templates/openbone_atlas.dart")),
    ("openbone_flame.dart", include_str!("templates/openbone_flame.dart")),
    ("openbone_sprite_sheet.dart", include_str!("templates/openbone_sprite_sheet.dart")),
];

/// What sprite sheets are packaged for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// PixiJS, Phaser 3, and whatever else reads TexturePacker's JSON.
    Generic,
    /// Unity, with an editor script that makes sprites and clips.
    Unity,
    /// Godot 4, with a `SpriteFrames` resource and a scene.
    Godot,
    /// Flutter, with a widget and a Flame component.
    Flutter,
}

/// A layout, and the safe name of its files.
#[derive(Clone, Copy)]
struct Export<'a> {
    layout: &'a Layout,
    name: &'a str,
}

impl Export<'_> {
    /// Sheets after the first are numbered, so that code loads the same file however many there are.
    fn sheet_file(self, sheet: usize, extension: &str) -> String {
        match sheet {
            0 => format!("{}.{extension}", self.name),
            _ => format!("{}-{}.{extension}", self.name, sheet + 1),
        }
    }
}

pub(crate) fn package(engine: Engine, layout: &Layout, pngs: &[Vec<u8>], name: &str) -> Package {
    let (export, mut package) = (Export { layout, name }, Package::default());
    let mut add = |file: String, bytes: Vec<u8>| package.add(format!("{name}/{file}"), bytes);
    add("README.md".to_owned(), readme::write(engine, export).into());
    for (sheet, png) in pngs.iter().enumerate() {
        add(export.sheet_file(sheet, "png"), png.clone());
        if engine != Engine::Godot {
            add(export.sheet_file(sheet, "json"), pretty(texture_packer::hash(export, sheet)));
        }
        if engine == Engine::Generic {
            add(
                export.sheet_file(sheet, "array.json"),
                pretty(texture_packer::array(export, sheet)),
            );
        }
    }
    match engine {
        Engine::Generic => {
            add(format!("{name}.multiatlas.json"), pretty(phaser::multi_atlas(export)));
            add(format!("{name}.anims.json"), pretty(phaser::animations(export)));
        }
        Engine::Unity => {
            add(format!("{name}.unity.json"), pretty(unity::manifest(export)));
            // Outside the export's folder: a project with two copies of the class does not compile.
            package.add("Editor/OpenBoneSpriteSheetImporter.cs", UNITY_IMPORTER);
        }
        Engine::Godot => {
            add(format!("{name}.tres"), godot::sprite_frames(export).into());
            add(format!("{name}.tscn"), godot::scene(export).into());
        }
        Engine::Flutter => {
            for (file, source) in DART_FILES {
                add(format!("lib/{file}"), source.into());
            }
        }
    }
    package
}

/// Unlike `json!`, this does not copy the values, which for the lists of frames are most of an export's memory.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::from_iter(fields)
}

fn pretty(json: Value) -> Vec<u8> {
    format!("{json:#}\n").into()
}

/// Nine decimals, which hide the noise of binary fractions and are far finer than a pixel.
fn tidy(value: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (value * 1e9).round() / 1e9 + 0.0
}

/// A whole number is written without a fraction, for readers that tell the two apart.
fn number(value: f64) -> Value {
    let value = tidy(value);
    if value as i64 as f64 == value { (value as i64).into() } else { value.into() }
}
