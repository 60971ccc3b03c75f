//! Puts frames together again by each engine's own conventions.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use openbone_export::SheetOptions;
use openbone_render::Area;
use openbone_runtime::Rig;
use serde_json::Value;

use crate::fixture::{FPS, Unzipped, direct};

/// What an engine draws for one frame.
#[derive(Clone, Debug)]
pub struct Sprite {
    pub image: String,
    /// Left, top, width and height on the sheet.
    pub region: [f64; 4],
    /// Where its top left goes, in pixels from the object's position, with y down.
    pub corner: [f64; 2],
}

pub struct Clip {
    pub name: String,
    pub fps: f64,
    pub looping: bool,
    pub sprites: Vec<Sprite>,
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not a list: {value}"))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}"))
}

pub fn numbers<const N: usize, I: serde_json::value::Index>(
    value: &Value,
    keys: [I; N],
) -> [f64; N] {
    keys.map(|key| value[key].as_f64().unwrap_or_else(|| panic!("a number is missing: {value}")))
}

/// Reads `name`, `fps` and `loop`.
pub fn clip(json: &Value, sprites: impl Iterator<Item = Sprite>) -> Clip {
    let (name, [fps]) = (text(&json["name"]).to_owned(), numbers(json, ["fps"]));
    Clip { name, fps, looping: json["loop"].as_bool().unwrap(), sprites: sprites.collect() }
}

/// Follows a TexturePacker file or a Phaser multi-atlas. `origin` is `pivot` or `anchor`.
pub fn texture_packer(files: &Unzipped, folder: &str, file: &str, origin: &str) -> Vec<Clip> {
    let first = files.json(&format!("{folder}/{file}"));
    let related = first["meta"]["related_multi_packs"].as_array().into_iter().flatten();
    let others = related.map(|file| files.json(&format!("{folder}/{}", text(file))));
    let sheets = first["textures"].as_array().cloned();
    let mut sprites = HashMap::new();
    for sheet in sheets.unwrap_or_else(|| others.chain([first.clone()]).collect()) {
        let image =
            format!("{folder}/{}", text(sheet.get("image").unwrap_or(&sheet["meta"]["image"])));
        let frames: Vec<_> = match &sheet["frames"] {
            Value::Object(frames) => {
                frames.iter().map(|(name, frame)| (name.as_str(), frame)).collect()
            }
            frames => list(frames).iter().map(|frame| (text(&frame["filename"]), frame)).collect(),
        };
        for (name, frame) in frames {
            let trimmed = frame["trimmed"] == true;
            let [x, y] =
                if trimmed { numbers(&frame["spriteSourceSize"], ["x", "y"]) } else { [0.; 2] };
            let [w, h] = numbers(&frame[if trimmed { "sourceSize" } else { "frame" }], ["w", "h"]);
            let [pivot_x, pivot_y] = numbers(&frame[origin], ["x", "y"]);
            let region = numbers(&frame["frame"], ["x", "y", "w", "h"]);
            let sprite =
                Sprite { image: image.clone(), region, corner: [x - pivot_x * w, y - pivot_y * h] };
            assert!(sprites.insert(name.to_owned(), sprite).is_none(), "{name} is there twice");
        }
    }
    let frames = |json: &Value| list(&first["animations"][text(&json["name"])]).iter();
    let clips = list(&first["meta"]["openbone"]["clips"]).iter();
    clips.map(|json| clip(json, frames(json).map(|name| sprites[text(name)].clone()))).collect()
}

/// As the importer does: only frames that are no alias get a sprite.
pub fn unity(files: &Unzipped, folder: &str) -> Vec<Clip> {
    let manifest = files.json(&format!("{folder}/{folder}.unity.json"));
    let mut sprites: HashMap<&str, Sprite> = HashMap::new();
    for frame in list(&manifest["frames"]) {
        let sheet = &manifest["sheets"][frame["sheet"].as_u64().unwrap() as usize];
        let [x, y, w, h, pivot_x, pivot_y] =
            numbers(frame, ["x", "y", "width", "height", "pivotX", "pivotY"]);
        let sprite = match text(&frame["alias"]) {
            "" => Sprite {
                image: format!("{folder}/{}", text(&sheet["image"])),
                region: [x, numbers(sheet, ["height"])[0] - y - h, w, h],
                corner: [-pivot_x * w, (pivot_y - 1.) * h],
            },
            alias => sprites[alias].clone(),
        };
        sprites.insert(text(&frame["name"]), sprite);
    }
    let clips = list(&manifest["clips"]).iter();
    clips
        .map(|json| {
            clip(json, list(&json["frames"]).iter().map(|name| sprites[text(name)].clone()))
        })
        .collect()
}

/// The visible pixels of a frame, by their offset from the skeleton's origin.
type Visible = BTreeMap<[i64; 2], [u8; 4]>;

/// Fails unless `clips` are the rig's animations as the renderer draws them in `area`.
pub fn assert_same(
    files: &Unzipped,
    clips: &[Clip],
    rig: &Rig,
    options: &SheetOptions,
    area: Area,
) {
    let names: Vec<_> = clips.iter().map(|clip| clip.name.as_str()).collect();
    assert_eq!(names, rig.animations().map(|info| info.name).collect::<Vec<_>>());
    let mut sheets = HashMap::new();
    for clip in clips {
        let (fps, looping) = (options.fps.unwrap_or(FPS), !options.once.contains(&clip.name));
        let count = fps as usize + usize::from(!looping);
        assert_eq!((clip.fps, clip.looping, clip.sprites.len()), (fps, looping, count));
        let frames = direct(rig, options, (&clip.name, looping), count, area);
        for (index, (sprite, frame)) in clip.sprites.iter().zip(frames).enumerate() {
            let corner = [area.min_x, -area.max_y].map(|edge| edge * options.scale);
            let whole = [0, 0, frame.width(), frame.height()].map(f64::from);
            let expected = visible(&(frame.width(), frame.to_rgba()), whole, corner);
            let sheet = sheets.entry(&sprite.image).or_insert_with(|| decode(files, &sprite.image));
            assert!(sprite.region[2] >= 1. && sprite.region[3] >= 1., "{sprite:?} is empty");
            assert!(index > 0 || expected.len() > 20, "the first frame shows too little to test");
            let actual = visible(sheet, sprite.region, sprite.corner);
            assert!(actual == expected, "frame {index} of {:?} differs: {sprite:?}", clip.name);
        }
    }
}

fn visible((width, rgba): &(u32, Vec<u8>), region: [f64; 4], corner: [f64; 2]) -> Visible {
    assert!(
        corner.iter().all(|edge| (edge - edge.round()).abs() < 1e-6),
        "{corner:?} is off the grid"
    );
    let ([left, top, w, h], [dx, dy]) =
        (region.map(|n| n as i64), corner.map(|n| n.round() as i64));
    assert!(left + w <= i64::from(*width));
    let pixel = |x, y| rgba.as_chunks().0[((top + y) * i64::from(*width) + left + x) as usize];
    let all = (0..h).flat_map(|y| (0..w).map(move |x| ([x + dx, y + dy], pixel(x, y))));
    all.filter(|(_, pixel): &(_, [u8; 4])| pixel[3] > 0).collect()
}

/// A sheet's width and pixels.
pub fn decode(files: &Unzipped, image: &str) -> (u32, Vec<u8>) {
    let file = std::io::Cursor::new(fs::read(files.path(image)).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut rgba = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut rgba).unwrap().width, rgba)
}
