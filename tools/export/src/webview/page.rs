//! `index.html`, in which all of a document's own text stays text.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use openbone_render::Assets;
use openbone_runtime::{Instance, Rig};
use serde_json::json;

use super::{Error, Options};

pub(super) fn index(
    document: &[u8],
    rig: &Rig,
    assets: &Assets,
    options: &Options,
) -> Result<String, Error> {
    let assets = json!(embedded_files(rig, assets)?).to_string().replace('<', "\\u003c");
    let values = [
        ("title", &*escape(rig.name())),
        ("options", &attributes(rig, options)?),
        ("document", &BASE64_STANDARD.encode(document)),
        ("assets", &assets),
    ];
    Ok(fill(include_str!("files/index.html"), &values))
}

/// Those of `<body>`.
fn attributes(rig: &Rig, Options { animation, skin, .. }: &Options) -> Result<String, Error> {
    let mut trial = Instance::new(rig);
    trial.set_skin(skin.as_deref())?;
    animation.iter().try_for_each(|name| trial.play(name, true))?;
    let given = [("animation", animation), ("skin", skin)].into_iter();
    Ok(given
        .filter_map(|(key, name)| Some(format!(" data-{key}=\"{}\"", escape(name.as_ref()?))))
        .collect())
}

/// A `data:` URL for each `src` that is not one already.
fn embedded_files<'a>(rig: &'a Rig, assets: &Assets) -> Result<BTreeMap<&'a str, String>, Error> {
    let images = rig.textures().iter().map(|image| ("image", &image.name, &*image.src));
    let fonts = rig.fonts().iter().map(|font| ("font", &font.family, &*font.src));
    let sounds = rig.audio().assets.iter().map(|sound| ("sound", &sound.name, &*sound.src));
    let mut files = BTreeMap::new();
    for (kind, name, src) in images.chain(fonts).chain(sounds) {
        let is_inline =
            src.trim_start().get(..5).is_some_and(|start| start.eq_ignore_ascii_case("data:"));
        if !(src.is_empty() || is_inline || files.contains_key(src)) {
            let file = assets
                .read(src)
                .map_err(|cause| Error::Asset { what: format!("{kind} {name:?}"), cause })?;
            files.insert(
                src,
                format!("data:{};base64,{}", file.media_type, BASE64_STANDARD.encode(file.bytes)),
            );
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

/// Replaces each `{{key}}` of a template, in one pass, so that a value is never searched for keys.
pub(super) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut parts = template.split("{{");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (key, rest) = part.split_once("}}").expect("a template closes its keys");
        let (_, value) =
            values.iter().find(|(name, _)| *name == key).expect("every key has a value");
        text.extend([*value, rest]);
    }
    text
}
