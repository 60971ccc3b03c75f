//! Holds a renderer to the pictures in this folder. `docs/scene.md` says how they were made and what they are worth.
//!
//! It is for tests, so it panics where a file of its own is missing.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use serde::Deserialize;

/// The width and the height of every picture, which is one pixel for each unit of its artboard.
pub const SIDE: u32 = 48;

/// Red, green, blue and alpha, premultiplied.
pub type Pixel = [u8; 4];

/// What any renderer may round a channel of a key pixel by.
const KEY_ROUNDING: u8 = 2;
/// A pixel is at an edge if a channel of those around it spans more than this.
const EDGE: u8 = 32;

/// A document that shows one feature, and what it looks like after `advance(0)` and `advance(1 / 60)`.
#[derive(Debug, Deserialize)]
pub struct Picture {
    /// The stem of its `.obone` and its `.png`.
    pub name: String,
    shows: String,
    pixels: Vec<KeyPixel>,
}

/// A value that was worked out from the formulas, and not by a renderer.
#[derive(Debug, Deserialize)]
struct KeyPixel {
    at: [usize; 2],
    rgba: Pixel,
    why: String,
}

/// How far a renderer may be from a picture.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// A channel must lie between the least and the greatest that the picture has within this many pixels.
    pub reach: usize,
    /// Give or take this many 255ths.
    pub channel: u8,
    /// How many pixels at an edge may fail that, as the tip of a spike does that is thinner than a pixel.
    pub tips: usize,
    /// The most that channels may differ on average, in 255ths.
    pub mean: f64,
}

impl Tolerance {
    /// For a renderer that covers the pixels at an edge by their exact area.
    pub const AREA: Self = Self { reach: 0, channel: 1, tips: 0, mean: 0.1 };
    /// For one that smooths edges otherwise or not at all, as a GPU does.
    pub const SAMPLED: Self = Self { reach: 1, channel: 3, tips: 6, mean: 2.0 };
}

/// Every picture.
pub fn all() -> Vec<Picture> {
    serde_json::from_str(include_str!("../pictures.json")).expect("pictures.json is well formed")
}

/// Has `draw` make every picture, and panics with all that are wrong. Each leaves an image in `failures`.
pub fn assert_all(
    failures: &Path,
    tolerance: Tolerance,
    mut draw: impl FnMut(&Picture) -> Vec<Pixel>,
) {
    let check = |picture: &Picture| picture.check(&draw(picture), tolerance, failures).err();
    let wrong = Vec::from_iter(all().iter().filter_map(check));
    assert!(wrong.is_empty(), "{} of the pictures are wrong:\n{}", wrong.len(), wrong.join("\n"));
}

impl Picture {
    /// Its file with this extension: `obone` or `png`.
    pub fn path(&self, extension: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join(&self.name).with_extension(extension)
    }

    /// The pixels of its PNG, row by row from the top left.
    pub fn expected(&self) -> Vec<Pixel> {
        let file =
            fs::read(self.path("png")).unwrap_or_else(|error| panic!("{}.png: {error}", self.name));
        let mut reader = png::Decoder::new(Cursor::new(file)).read_info().expect("it is a PNG");
        let mut pixels = vec![[0; 4]; (SIDE * SIDE) as usize];
        reader.next_frame(pixels.as_flattened_mut()).expect("it is RGBA, and SIDE by SIDE");
        let premultiplied = |[r, g, b, a]: [u8; 4]| {
            [r, g, b, 255].map(|c| ((u16::from(c) * u16::from(a) + 127) / 255) as u8)
        };
        pixels.into_iter().map(premultiplied).collect()
    }

    /// Compares what a renderer drew with the key pixels and with the PNG.
    ///
    /// # Errors
    ///
    /// What is wrong, with the path of an image in `failures`: the expected picture, the drawn one and their difference.
    pub fn check(
        &self,
        drawn: &[Pixel],
        tolerance: Tolerance,
        failures: &Path,
    ) -> Result<(), String> {
        let (expected, side) = (self.expected(), SIDE as usize);
        assert_eq!(drawn.len(), expected.len(), "{} is drawn at another size", self.name);
        let mut faults = Vec::new();
        for KeyPixel { at: [x, y], rgba, why } in &self.pixels {
            let pixel = drawn[y * side + x];
            if gaps(pixel, *rgba).iter().any(|&gap| gap > KEY_ROUNDING) {
                faults.push(format!("({x}, {y}) is {pixel:?}, and should be {rgba:?} ({why})"));
            }
        }
        let ranges =
            Vec::from_iter((0..drawn.len()).map(|index| range(&expected, index, tolerance.reach)));
        let is_off = |(pixel, [least, most]): (&Pixel, &[Pixel; 2])| {
            (0..4).any(|c| pixel[c].abs_diff(pixel[c].clamp(least[c], most[c])) > tolerance.channel)
        };
        let off = Vec::from_iter(drawn.iter().zip(&ranges).map(is_off));
        let wrong = Vec::from_iter((0..drawn.len()).filter(|&index| off[index]));
        let is_edge =
            |&index: &usize| gaps(ranges[index][0], ranges[index][1]).iter().any(|&gap| gap > EDGE);
        if wrong.len() > tolerance.tips || !wrong.iter().all(is_edge) {
            let (count, first) = (wrong.len(), wrong[0]);
            let (x, y, pixel, right) = (first % side, first / side, drawn[first], expected[first]);
            faults
                .push(format!("{count} pixels are off, from ({x}, {y}): {pixel:?} for {right:?}"));
        }
        let difference = Vec::from_iter(drawn.iter().zip(&expected).map(|(&a, &b)| gaps(a, b)));
        let channels = difference.as_flattened();
        let mean = channels.iter().map(|&gap| f64::from(gap)).sum::<f64>() / channels.len() as f64;
        if mean > tolerance.mean {
            faults.push(format!("the mean difference is {mean:.2}, and may be {}", tolerance.mean));
        }
        if faults.is_empty() {
            return Ok(());
        }
        let marked = |(gaps, &is_off): (&Pixel, &bool)| {
            let gap = gaps.iter().copied().fold(0, u8::max);
            if is_off { [255, 0, 0, 255] } else { [gap, gap, gap, 255] }
        };
        let path = failures.join(&self.name).with_extension("png");
        fs::create_dir_all(failures).expect("the folder for failures can be made");
        let image = side_by_side([
            &expected,
            drawn,
            &Vec::from_iter(difference.iter().zip(&off).map(marked)),
        ]);
        fs::write(&path, image).expect("the folder for failures can be written");
        Err(format!(
            "{} ({}):\n  {}\n  See {}",
            self.name,
            self.shows,
            faults.join("\n  "),
            path.display()
        ))
    }
}

/// The least and the greatest of each channel within `reach` of a pixel.
fn range(pixels: &[Pixel], index: usize, reach: usize) -> [Pixel; 2] {
    let side = SIDE as usize;
    let around = |at: usize| at.saturating_sub(reach)..side.min(at + reach + 1);
    let near = around(index / side).flat_map(|y| &pixels[y * side..][around(index % side)]);
    [u8::min, u8::max].map(|pick| {
        near.clone().fold(pixels[index], |a, b| std::array::from_fn(|c| pick(a[c], b[c])))
    })
}

fn gaps(a: Pixel, b: Pixel) -> Pixel {
    std::array::from_fn(|c| a[c].abs_diff(b[c]))
}

/// A PNG of the pictures, enlarged, and over a grey that shows where they are clear.
fn side_by_side(pictures: [&[Pixel]; 3]) -> Vec<u8> {
    const ZOOM: u32 = 6;
    let (width, height) = (3 * SIDE * ZOOM, SIDE * ZOOM);
    let pixel = |index: u32| {
        let (x, y) = (index % width / ZOOM, index / width / ZOOM);
        let [r, g, b, a] = pictures[(x / SIDE) as usize][(y * SIDE + x % SIDE) as usize];
        [r, g, b].map(|channel| channel.saturating_add((255 - a) / 2))
    };
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let pixels = Vec::from_iter((0..width * height).flat_map(pixel));
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels))
        .expect("memory can be written");
    file
}
