//! What the page needs to know of a rig: its names, its artboard and the files to decode.

use openbone_runtime::{Filter, Rig, Texture, TextureKind, Wrap, particle_dot_alpha};
use serde_json::{Value, json};

/// The particle dot's width and height in pixels.
const DOT_SIDE: u32 = 64;

/// The `Manifest` of `js/types.d.ts`.
pub(crate) fn describe(rig: &Rig) -> Value {
    let artboard = rig.artboard();
    let fonts = rig.fonts().iter().map(|font| {
        json!({ "family": *font.family, "src": *font.src, "weight": font.weight, "italic": font.italic })
    });
    let sounds = rig.audio().assets.iter();
    let sounds =
        sounds.map(|asset| json!({ "id": *asset.id, "name": *asset.name, "src": *asset.src }));
    json!({
        "width": artboard.width,
        "height": artboard.height,
        "centre": artboard.to_skeleton(artboard.width / 2.0, artboard.height / 2.0),
        "background": artboard.background.map(|color| color.to_array()),
        "animations": rig.animations().map(|animation| animation.name).collect::<Value>(),
        "stateMachines": rig.state_machines().map(|machine| machine.name).collect::<Value>(),
        "skins": rig.skins().collect::<Value>(),
        "hasScripts": rig.has_scripts(),
        "textures": rig.textures().iter().map(texture).collect::<Value>(),
        "fonts": fonts.collect::<Value>(),
        "sounds": sounds.collect::<Value>(),
    })
}

fn texture(texture: &Texture) -> Value {
    json!({
        "name": *texture.name,
        "src": *texture.src,
        "alphas": (texture.kind == TextureKind::ParticleDot).then(particle_dot),
        "premultiplied": texture.premultiplied,
        "minFilter": filter(texture.min_filter),
        "magFilter": if texture.mag_filter.is_nearest() { "NEAREST" } else { "LINEAR" },
        "wrapX": wrap(texture.wrap_x),
        "wrapY": wrap(texture.wrap_y),
    })
}

fn particle_dot() -> Value {
    let from_centre = |pixel| (f64::from(pixel) + 0.5) / f64::from(DOT_SIDE) * 2.0 - 1.0;
    let alpha = |pixel| {
        let [x, y] = [pixel % DOT_SIDE, pixel / DOT_SIDE].map(from_centre);
        (particle_dot_alpha((x * x + y * y).sqrt()) * 255.0).round() as u8
    };
    (0..DOT_SIDE * DOT_SIDE).map(alpha).collect()
}

/// WebGL's name for it.
fn filter(filter: Filter) -> &'static str {
    match filter {
        Filter::Nearest => "NEAREST",
        Filter::MipmapNearestNearest => "NEAREST_MIPMAP_NEAREST",
        Filter::MipmapLinearNearest => "LINEAR_MIPMAP_NEAREST",
        Filter::MipmapNearestLinear => "NEAREST_MIPMAP_LINEAR",
        Filter::MipmapLinearLinear => "LINEAR_MIPMAP_LINEAR",
        _ => "LINEAR",
    }
}

/// WebGL's name for it.
fn wrap(wrap: Wrap) -> &'static str {
    match wrap {
        Wrap::Clamp => "CLAMP_TO_EDGE",
        Wrap::Repeat => "REPEAT",
        Wrap::MirroredRepeat => "MIRRORED_REPEAT",
    }
}
