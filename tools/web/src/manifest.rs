//! What the page needs to know of a rig: its names, its artboard and the files to decode.

use openbone_runtime::scene::{Fit, textures};
use openbone_runtime::{Filter, Rig, Texture, TextureKind, Wrap};
use serde_json::{Value, json};

use crate::scene::numbers;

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
        "centre": numbers(&artboard.to_skeleton(artboard.width / 2.0, artboard.height / 2.0)),
        "background": artboard.background.map(|color| numbers(&color.to_array())),
        "fits": Fit::ALL.into_iter().map(Fit::as_str).chain(["auto"]).collect::<Value>(),
        "animations": rig.animations().map(|animation| animation.name).collect::<Value>(),
        "stateMachines": rig.state_machines().map(|machine| machine.name).collect::<Value>(),
        "skins": rig.skins().collect::<Value>(),
        "hasScripts": rig.has_scripts(),
        "textures": textures(rig).map(|(_, shown)| texture(shown)).collect::<Value>(),
        "fonts": fonts.collect::<Value>(),
        "sounds": sounds.collect::<Value>(),
    })
}

fn texture(texture: &Texture) -> Value {
    json!({
        "index": texture.index,
        "name": *texture.name,
        "src": *texture.src,
        "isParticleDot": texture.kind == TextureKind::ParticleDot,
        "premultiplied": texture.premultiplied,
        "minFilter": filter(texture.min_filter),
        "magFilter": if texture.mag_filter.is_nearest() { "NEAREST" } else { "LINEAR" },
        "wrapX": wrap(texture.wrap_x),
        "wrapY": wrap(texture.wrap_y),
    })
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
