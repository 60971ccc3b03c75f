//! Builds small documents. Places are given in artboard pixels: y down from the top left.

use std::path::{Path, PathBuf};

use base64::Engine;
use openbone_render::{Area, Assets, Error, Fit, Frame, Renderer, View, encode_png};
use openbone_runtime::{Document, Instance, Rig};
use serde_json::{Value, json};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const CLEAR: [u8; 4] = [0; 4];

#[derive(Clone)]
pub struct Scene(pub Value);

impl Scene {
    pub fn new(width: u32, height: u32) -> Self {
        let root = json!({"id": "root", "name": "root", "parent": null, "length": 0, "x": 0, "y": 0, "rotation": 0,
            "scaleX": 1, "scaleY": 1, "shearX": 0, "shearY": 0, "inherit": "normal"});
        let skin = json!({"id": "default", "name": "default", "attachments": {}});
        Self(json!({
            "format": "openbone", "version": 1, "name": "scene", "fps": 30, "background": null,
            "width": width, "height": height, "originX": 0, "originY": 0,
            "skeleton": {"bones": [root], "slots": [], "skins": [skin], "ik": [], "transform": [], "path": [], "physics": []},
            "images": [], "events": [], "animations": [], "stateMachines": [], "scripts": [],
        }))
    }

    /// Sets top-level fields.
    pub fn with(self, fields: Value) -> Self {
        Self(merged(self.0, fields))
    }

    pub fn image(self, id: &str, width: u32, pixels: &[[u8; 4]]) -> Self {
        self.image_at(id, &png_url(width, pixels), width, pixels.len() as u32 / width)
    }

    pub fn image_at(mut self, id: &str, src: &str, width: u32, height: u32) -> Self {
        let image = json!({"id": id, "name": id, "src": src, "width": width, "height": height});
        self.0["images"].as_array_mut().unwrap().push(image);
        self
    }

    pub fn show(self, attachment: Value) -> Self {
        self.show_in(json!({}), attachment)
    }

    /// Adds a slot with these fields, whose id is `slot0`, `slot1` and so on.
    pub fn show_in(mut self, fields: Value, attachment: Value) -> Self {
        let slots = self.0["skeleton"]["slots"].as_array_mut().unwrap();
        let id = format!("slot{}", slots.len());
        let slot = json!({"id": id, "name": id, "bone": "root", "color": "#ffffff", "attachment": "a", "blend": "normal"});
        slots.push(merged(slot, fields));
        self.0["skeleton"]["skins"][0]["attachments"][id] =
            json!({"a": merged(attachment, json!({"name": "a"}))});
        self
    }

    pub fn rig(&self) -> Rig {
        Rig::new(&Document::from_value(&self.0).unwrap()).unwrap()
    }

    pub fn posed(&self) -> Instance {
        let mut instance = Instance::new(&self.rig());
        instance.advance(0.0).unwrap();
        instance
    }

    /// The picture and the warnings.
    pub fn render_with(
        &self,
        renderer: impl FnOnce(&Rig) -> Renderer,
    ) -> Result<(Frame, Vec<String>), Error> {
        let mut instance = self.posed();
        let rig = instance.rig().clone();
        let renderer = renderer(&rig);
        let frame =
            renderer.render(&instance.draw_list(), &whole(&rig), rig.artboard().background)?;
        Ok((frame, renderer.take_warnings()))
    }

    pub fn render(&self) -> Frame {
        let (frame, warnings) = self.render_with(offline).unwrap();
        assert_eq!(warnings, [""; 0]);
        frame
    }
}

/// A renderer that depends on nothing on this machine.
pub fn offline(rig: &Rig) -> Renderer {
    Renderer::new(rig, Assets::embedded_only()).without_installed_fonts()
}

pub fn whole(rig: &Rig) -> View {
    let area = Area::artboard(rig);
    View::new(area, area.width() as u32, area.height() as u32, Fit::Contain).unwrap()
}

pub fn merged(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}

/// `[left, top, width, height]` as an attachment's fields.
fn place([left, top, width, height]: [f64; 4]) -> Value {
    json!({"x": left + width / 2.0, "y": -top - height / 2.0, "rotation": 0, "width": width, "height": height})
}

pub fn region(image: &str, at: [f64; 4]) -> Value {
    merged(
        place(at),
        json!({"type": "region", "image": image, "scaleX": 1, "scaleY": 1, "color": "#ffffff"}),
    )
}

pub fn rect(fill: &str, at: [f64; 4]) -> Value {
    merged(place(at), json!({"type": "shape", "shape": "rect", "radius": 0, "fill": fill}))
}

pub fn label(text: &str, at: [f64; 4]) -> Value {
    let style = json!({"type": "text", "text": text, "font": "sans-serif", "size": 20, "weight": 400, "color": "#ffffff", "align": "center"});
    merged(place(at), style)
}

/// Points as an attachment's flat list of vertices.
pub fn vertices(points: &[[f64; 2]]) -> Vec<f64> {
    points.iter().flat_map(|&[x, y]| [x, -y]).collect()
}

pub fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes))
}

pub fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    encode_png(width, pixels.len() as u32 / width, pixels.as_flattened()).unwrap()
}

pub fn png_url(width: u32, pixels: &[[u8; 4]]) -> String {
    data_url("image/png", &png(width, pixels))
}

pub fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn at(frame: &Frame, x: usize, y: usize) -> [u8; 4] {
    frame.pixels()[y * frame.width() as usize + x]
}

pub fn alphas(frame: &Frame) -> Vec<u8> {
    frame.pixels().iter().map(|pixel| pixel[3]).collect()
}

/// The largest difference in any channel of any pixel.
pub fn distance(a: &Frame, b: &Frame) -> u8 {
    let channels = a.pixels().as_flattened().iter().zip(b.pixels().as_flattened());
    channels.map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

/// Asserts a pixel against channels from 0 to 1, allowing for rounding to 8 bits along the way.
#[track_caller]
pub fn assert_near(pixel: [u8; 4], expected: [f64; 4]) {
    let expected = expected.map(|channel| channel * 255.0);
    let near = pixel.iter().zip(expected).all(|(&got, want)| (f64::from(got) - want).abs() <= 1.5);
    assert!(near, "{pixel:?} is not {expected:?}");
}
