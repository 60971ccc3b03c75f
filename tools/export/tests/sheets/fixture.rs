//! A small rig with all that makes an export hard, and what the renderer makes of it.

use std::fs;
use std::path::{Path, PathBuf};

use openbone_export::{Package, SheetError, SheetOptions, SpriteSheets};
use openbone_render::{Area, Assets, Fit, Frame, Renderer, Run, Settled, View};
use openbone_runtime::{Document, Instance, Rig};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const FPS: f64 = 10.0;

/// Quotes, escapes, paths, other scripts, and names that are the same once made safe.
pub const NAMES: [&str; 7] =
    ["say \"hi\" \\n $x {{name}} 走🦊", "../a/b", "a b", "a_b", "A_B", "走る", "🦊"];

/// A translucent body, a tail with physics and some sparks, on an artboard of 64 x 48.
pub fn document(animations: Vec<Value>) -> Value {
    let bone = |id, parent: Option<&str>, x: f64, y: f64| {
        json!({
            "id": id, "name": id, "parent": parent, "length": 12, "x": x, "y": y, "rotation": 0,
            "scaleX": 1, "scaleY": 1, "shearX": 0, "shearY": 0, "inherit": "normal",
        })
    };
    let slot = |id, bone| json!({ "id": id, "name": id, "bone": bone, "color": "#ffffff", "attachment": id, "blend": "normal" });
    let shape = |id: &str, shape, width: u32, height: u32, fill| {
        json!({ id: {
            "type": "shape", "name": id, "shape": shape, "x": 3, "y": 0, "rotation": 0,
            "width": width, "height": height, "radius": 0, "fill": fill,
        } })
    };
    let sparks = json!({ "sparks": {
        "type": "particles", "name": "sparks", "rate": 20, "lifetime": [0.3, 0.4],
        "speed": [20, 30], "startSize": [3, 4],
    } });
    json!({
        "format": "openbone", "version": 1, "name": "test", "fps": FPS, "background": "#102030",
        "width": 64, "height": 48, "originX": 20, "originY": 40, "images": [], "events": [],
        "skeleton": {
            "bones": [bone("root", None, 0., 0.), bone("arm", Some("root"), 0., 16.), bone("tail", Some("arm"), 8., 0.)],
            "slots": [slot("body", "arm"), slot("tail", "tail"), slot("sparks", "arm")],
            "skins": [
                { "id": "default", "name": "default", "attachments": {
                    "body": shape("body", "ellipse", 22, 14, "#ff8020c0"),
                    "tail": shape("tail", "rect", 16, 4, "#20c0ff"),
                    "sparks": sparks,
                } },
                { "id": "green", "name": "green", "attachments": { "body": shape("body", "rect", 10, 20, "#00ff00") } },
            ],
            "physics": [{
                "id": "tail", "name": "tail", "bone": "tail", "x": 0, "y": 0, "rotate": 1, "scaleX": 0, "inertia": 0.5,
                "strength": 60, "damping": 4, "mass": 1, "gravity": 0, "wind": 0, "mix": 1, "fps": 60,
            }],
        },
        "animations": animations,
    })
}

/// One second in which the arm moves by `distance`. Nothing shows in frames 7 and 8.
pub fn animation(id: &str, name: &str, distance: f64) -> Value {
    let key = |time: f64, value: Value| json!({ "time": time, "value": value, "curve": "linear" });
    let moving = |property, from: f64, to: f64| json!({ "target": "bone", "id": "arm", "property": property, "keys": [key(0., from.into()), key(1., to.into())] });
    let blink = |slot: &str| {
        let keys = [key(0., slot.into()), key(0.55, Value::Null), key(0.75, slot.into())];
        json!({ "target": "slot", "id": slot, "property": "attachment", "keys": keys })
    };
    let timelines = [
        moving("x", 0., distance),
        moving("rotation", 0., 90.),
        blink("body"),
        blink("tail"),
        blink("sparks"),
    ];
    json!({ "id": id, "name": name, "duration": 1, "timelines": timelines, "events": [] })
}

pub fn rig_of(animations: Vec<Value>) -> Rig {
    Rig::new(&Document::from_value(&document(animations)).unwrap()).unwrap()
}

/// A different animation for each name, with the ids `#0`, `#1` and so on.
pub fn rig(names: &[&str]) -> Rig {
    let numbered = names.iter().zip(0..);
    rig_of(
        numbered
            .map(|(name, n)| animation(&format!("#{n}"), name, f64::from(20 - 3 * n)))
            .collect(),
    )
}

pub fn options(change: impl FnOnce(&mut SheetOptions)) -> SheetOptions {
    let mut options = SheetOptions::default();
    change(&mut options);
    options
}

pub fn render(rig: &Rig, options: &SheetOptions) -> Result<SpriteSheets, SheetError> {
    SpriteSheets::render(rig, &Renderer::new(rig, Assets::embedded_only()), options, |_, _| {})
}

/// The first `count` frames of an animation, straight from the renderer.
pub fn direct(
    rig: &Rig,
    options: &SheetOptions,
    clip: (&str, bool),
    count: usize,
    area: Area,
) -> Vec<Frame> {
    let mut instance = Instance::new(rig);
    instance.set_skin(options.skin.as_deref()).unwrap();
    instance.play(clip.0, clip.1).unwrap();
    let start =
        if clip.1 { Settled::find(&instance, 1.0, options.scale).unwrap().start } else { 0.0 };
    let mut run = Run::new(instance, Vec::new()).unwrap();
    let [width, height] = [area.width(), area.height()].map(|side| (side * options.scale) as u32);
    let view = View::new(area, width, height, Fit::Contain).unwrap();
    let renderer = Renderer::new(rig, Assets::embedded_only());
    let frame = |index| {
        run.advance_to(start + index as f64 / options.fps.unwrap_or(FPS)).unwrap();
        renderer.render(&run.instance_mut().draw_list(), &view, None).unwrap()
    };
    (0..count).map(frame).collect()
}

/// An export after its user has unzipped it.
pub struct Unzipped(TempDir);

impl Unzipped {
    pub fn new(package: &Package) -> Self {
        let (folder, zip) =
            (TempDir::new().unwrap(), std::io::Cursor::new(package.to_zip().unwrap()));
        zip::ZipArchive::new(zip).unwrap().extract(folder.path()).unwrap();
        Self(folder)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn text(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.text(file)).unwrap()
    }

    /// The README's blocks of code in one language.
    pub fn snippets(&self, folder: &str, language: &str) -> Vec<String> {
        let readme = self.text(&format!("{folder}/README.md"));
        let blocks =
            readme.split("\n```").filter_map(|block| block.strip_prefix(&format!("{language}\n")));
        blocks.map(str::to_owned).collect()
    }
}

/// A path from this crate's folder.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
