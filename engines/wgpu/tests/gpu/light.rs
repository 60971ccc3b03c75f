//! Reads targets of any encoding, and says what the pictures are when they are blended as amounts of light.
//!
//! The tests of the Bevy plugin use this too.

use std::path::Path;

use openbone_pictures::{Picture, Pixel, SIDE, Tolerance};
use openbone_wgpu::Encoding;
use openbone_wgpu::wgpu::TextureFormat;

/// Of a picture in a buffer, in any format.
pub const ROW_BYTES: u32 = 512;

fn decoded(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

fn encoded(light: f64) -> f64 {
    if light <= 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

/// From premultiplied amounts of light.
fn pixel([r, g, b, a]: [f64; 4]) -> Pixel {
    let [r, g, b] = [r, g, b].map(|it| if a > 0.0 { encoded(it / a) * a } else { 0.0 });
    [r, g, b, a].map(|it| (it * 255.0).round() as u8)
}

/// The rows in `bytes` as a picture has them. `encoding` is that of the shader's output.
pub fn pixels(bytes: &[u8], format: TextureFormat, encoding: Encoding) -> Vec<Pixel> {
    let size = format.block_copy_size(None).unwrap() as usize;
    let rows = bytes.chunks(bytes.len() / SIDE as usize);
    let read = |bytes: &[u8]| {
        let mut numbers: [f64; 4] = std::array::from_fn(|i| match size {
            4 => f64::from(bytes[i]) / 255.0,
            _ => half::f16::from_le_bytes([bytes[2 * i], bytes[2 * i + 1]]).to_f64(),
        });
        if format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm {
            numbers.swap(0, 2);
        }
        if format.is_srgb() {
            numbers[..3].iter_mut().for_each(|it| *it = decoded(*it));
        }
        match encoding {
            Encoding::Linear => pixel(numbers),
            _ => numbers.map(|it| (it * 255.0).round() as u8),
        }
    };
    rows.flat_map(|row| row.chunks(size).take(SIDE as usize).map(read)).collect()
}

/// Holds what was blended as light to every picture: to its PNG, or where colours mix, to the formulas.
pub fn assert_all(failures: &Path, mut draw: impl FnMut(&Picture) -> Vec<Pixel>) {
    let check = |picture: &Picture| {
        let drawn = draw(picture);
        match mixed(&picture.name) {
            Some(keys) => keys.into_iter().try_for_each(|([x, y], light)| {
                let (name, drawn, right) =
                    (&picture.name, drawn[y * SIDE as usize + x], pixel(light));
                if drawn.iter().zip(right).any(|(a, b)| a.abs_diff(b) > 2) {
                    return Err(format!(
                        "{name}: ({x}, {y}) is {drawn:?}, and should be {right:?}"
                    ));
                }
                Ok(())
            }),
            None => picture.check(&drawn, Tolerance::SAMPLED, failures),
        }
    };
    let wrong = Vec::from_iter(openbone_pictures::all().iter().map(check).filter_map(Result::err));
    assert!(wrong.is_empty(), "{} of the pictures are wrong:\n{}", wrong.len(), wrong.join("\n"));
}

/// The key pixels of a picture in which colours mix, as amounts of light.
fn mixed(name: &str) -> Option<Vec<([usize; 2], [f64; 4])>> {
    let light = |color: u32| {
        let [r, g, b, a] = color.to_be_bytes().map(|it| f64::from(it) / 255.0);
        [decoded(r) * a, decoded(g) * a, decoded(b) * a, a]
    };
    let mode = name.strip_prefix("blend-");
    let over = |source: [f64; 4], below: [f64; 4]| {
        std::array::from_fn(|i| {
            let (s, d) = (source[i], below[i]);
            match mode {
                Some("additive") => (s + d).min(1.0),
                Some("screen") => s + d - s * d,
                Some("multiply") => s * d + d * (1.0 - source[3]) + s * (1.0 - below[3]),
                _ => s + d * (1.0 - source[3]),
            }
        })
    };
    let [rust, blue, thin_blue] = [0xcc663399, 0x3399ffff, 0x3399ff66].map(light);
    let mut keys = match name {
        "shape-rounded" => vec![([24, 24], blue), ([21, 16], over(rust, blue)), ([20, 13], rust)],
        "stroke-translucent" => {
            let [stroke, white] = [0x00cc8880, 0xffffffff].map(light);
            let inner = over(stroke, white);
            vec![
                ([5, 5], stroke),
                ([13, 13], inner),
                ([24, 13], inner),
                ([24, 24], white),
                ([24, 2], [0.0; 4]),
            ]
        }
        _ if mode.is_some() => {
            let once = over(rust, blue);
            vec![([10, 10], once), ([10, 38], once), ([10, 24], over(rust, once)), ([38, 10], rust)]
        }
        _ => return None,
    };
    // What adding does to a translucent target's alpha depends on the format.
    if mode.is_some_and(|mode| mode != "additive") {
        keys.extend([
            ([24, 10], over(rust, thin_blue)),
            ([24, 24], over(rust, over(rust, thin_blue))),
        ]);
    }
    Some(keys)
}
