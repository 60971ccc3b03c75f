//! `index.html`, in which all of a document's own text stays text.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use openbone_render::{Assets, Fit};
use openbone_runtime::{Color, Instance, Rig};
use serde_json::json;

use super::{Error, Options};
use crate::template::fill;

/// Each kind of asset, and what the player does without one.
const IMAGE: (&str, &str) = ("image", "the page draws a placeholder");
const FONT: (&str, &str) = ("font", "the page uses another font");
const SOUND: (&str, &str) = ("sound", "it stays silent");

pub(super) fn index(
    document: &[u8],
    rig: &Rig,
    assets: &Assets,
    options: &Options,
    warnings: &mut Vec<String>,
) -> Result<String, Error> {
    let assets = json!(embedded_files(rig, assets, warnings)?).to_string().replace('<', "\\u003c");
    let values = [
        ("title", &*escape(rig.name())),
        ("options", &attributes(rig, options)?),
        ("document", &BASE64_STANDARD.encode(document)),
        ("assets", &assets),
    ];
    Ok(fill(include_str!("files/index.html"), &values))
}

/// Those of `<body>`.
fn attributes(rig: &Rig, options: &Options) -> Result<String, Error> {
    let Options { state_machine, animation, skin, .. } = options;
    let mut trial = Instance::new(rig);
    trial.set_skin(skin.as_deref())?;
    state_machine.iter().try_for_each(|name| trial.use_state_machine(name))?;
    animation.iter().try_for_each(|name| trial.play(name, true))?;
    let background = options.background.map(css_color);
    let given = [
        ("state-machine", state_machine.as_deref()),
        ("animation", animation.as_deref()),
        ("skin", skin.as_deref()),
        ("fit", options.fit.map(fit_name)),
        ("background", background.as_deref()),
        ("clip", options.clip.then_some("true")),
    ];
    let attribute =
        |(key, value): (_, Option<_>)| Some(format!(" data-{key}=\"{}\"", escape(value?)));
    Ok(given.into_iter().filter_map(attribute).collect())
}

fn fit_name(fit: Fit) -> &'static str {
    match fit {
        Fit::Contain => "contain",
        Fit::Cover => "cover",
        Fit::Fill => "fill",
        Fit::None => "none",
    }
}

fn css_color(color: Color) -> String {
    let bytes = color.to_array().map(|channel| (channel * 255.0).round() as u8);
    format!("#{:08x}", u32::from_be_bytes(bytes))
}

/// A `data:` URL for each `src` that is not one already.
fn embedded_files<'a>(
    rig: &'a Rig,
    assets: &Assets,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<&'a str, String>, Error> {
    let images = rig.textures().iter().map(|image| (IMAGE, &image.name, &*image.src));
    let fonts = rig.fonts().iter().map(|font| (FONT, &font.family, &*font.src));
    let sounds = rig.audio().assets.iter().map(|sound| (SOUND, &sound.name, &*sound.src));
    let mut files = BTreeMap::new();
    for ((kind, instead), name, src) in images.chain(fonts).chain(sounds) {
        let is_inline =
            src.trim_start().get(..5).is_some_and(|start| start.eq_ignore_ascii_case("data:"));
        if src.is_empty() || is_inline || files.contains_key(src) {
            continue;
        }
        let what = format!("{kind} {name:?}");
        match assets.read(src) {
            Ok(file) => {
                let base64 = BASE64_STANDARD.encode(file.bytes);
                files.insert(src, format!("data:{};base64,{base64}", file.media_type));
            }
            Err(cause) if cause.is_refusal() => return Err(Error::Refused { what, cause }),
            Err(cause) => warnings.push(format!("{what}: {cause}; {instead}")),
        }
    }
    Ok(files)
}

/// Text for an element or a quoted attribute.
pub(super) fn escape(text: &str) -> String {
    let one = |c: char| match c {
        '&' | '<' | '>' | '"' | '\'' | '\r' => format!("&#{};", u32::from(c)),
        _ => c.to_string(),
    };
    text.chars().map(one).collect()
}
