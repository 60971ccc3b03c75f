//! Small documents. The tests of the Bevy plugin use these too.

use openbone_pictures::{Pixel, SIDE};
use serde_json::{Map, Value, json};

pub const CLEAR: Pixel = [0; 4];
pub const RED: Pixel = [255, 0, 0, 255];
pub const GREEN: Pixel = [0, 255, 0, 255];
pub const BLUE: Pixel = [0, 0, 255, 255];

/// One bone, with a slot for each attachment. They are named `0`, `1` and so on.
pub fn document(attachments: impl IntoIterator<Item = Value>) -> Value {
    let (mut slots, mut skin) = (Vec::new(), Map::new());
    for (index, mut attachment) in attachments.into_iter().enumerate() {
        let name = index.to_string();
        slots.push(json!({"id": name, "name": name, "bone": "root", "color": "#ffffff", "attachment": name, "blend": "normal"}));
        attachment["name"] = json!(name);
        skin.insert(name.clone(), json!({name: attachment}));
    }
    json!({
        "format": "openbone", "version": 1, "name": "test", "width": SIDE, "height": SIDE,
        "originX": SIDE / 2, "originY": SIDE / 2, "fps": 30, "background": null, "images": [], "animations": [],
        "skeleton": {
            "bones": [bone("root", None, [0.0; 2])],
            "slots": slots,
            "skins": [{"id": "default", "name": "default", "attachments": skin}],
        },
    })
}

pub fn bone(name: &str, parent: Option<&str>, [x, y]: [f64; 2]) -> Value {
    json!({
        "id": name, "name": name, "parent": parent, "length": 0, "x": x, "y": y, "rotation": 0,
        "scaleX": 1, "scaleY": 1, "shearX": 0, "shearY": 0, "inherit": "normal",
    })
}

pub fn square(x: f64, side: f64, fill: &str) -> Value {
    json!({"type": "shape", "shape": "rect", "x": x, "y": 0, "rotation": 0, "width": side, "height": side, "radius": 0, "fill": fill})
}

/// The document of one image, which is drawn 16 units wide and high.
pub fn image(src: &str) -> Value {
    let mut document = document([json!({
        "type": "region", "image": "art", "x": 0, "y": 0, "rotation": 0, "width": 16, "height": 16,
        "scaleX": 1, "scaleY": 1, "color": "#ffffff",
    })]);
    document["images"] = json!([{"id": "art", "name": "art", "src": src, "width": 1, "height": 1}]);
    document
}

/// Green, and in the built-in font.
pub fn text(content: &str, size: f64) -> Value {
    json!({
        "type": "text", "x": 0, "y": 0, "rotation": 0, "width": 2, "height": 2, "text": content,
        "font": "No Such Family", "size": size, "weight": 400, "color": "#00ff00", "align": "center",
    })
}

/// An image file of one colour, one pixel high.
pub fn png(width: u32, color: Pixel) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&color.repeat(width as usize)).unwrap();
    file
}

/// The pixel of a picture that is `x` to the right of the middle.
pub fn at(pixels: &[Pixel], x: i32) -> Pixel {
    pixels[(SIDE * SIDE / 2 + SIDE / 2).wrapping_add_signed(x) as usize]
}
