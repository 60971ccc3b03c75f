//! `index.html`, in which all of a document's own text stays text.

use std::collections::{BTreeMap, HashSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use openbone_assets::{AssetError, Assets, Kind, is_data_url};
use openbone_render::Fit;
use openbone_runtime::scene::textures;
use openbone_runtime::{Color, Instance, Rig};
use serde_json::Value;

use super::{Error, Host, Options, sound};
use crate::template::fill;

/// The most bytes of files that a page embeds. A browser holds the page several times over while it starts.
const MAX_EMBEDDED_BYTES: usize = 128 << 20;
/// A converted sound that is larger deserves a word.
const LARGE_SOUND_BYTES: usize = 4 << 20;

/// Each kind of asset, and what the player does without one.
const IMAGE: (Kind, &str) = (Kind::Image, "the page draws a placeholder");
const FONT: (Kind, &str) = (Kind::Font, "the page uses another font");
const SOUND: (Kind, &str) = (Kind::Sound, "it stays silent");

pub(super) fn index(
    document: &[u8],
    rig: &Rig,
    assets: &Assets,
    host: Host,
    options: &Options,
    warnings: &mut Vec<String>,
) -> Result<String, Error> {
    let files = embedded_files(rig, assets, host, options, warnings)?;
    let assets = Value::from_iter(files).to_string().replace('<', "\\u003c");
    let values = [
        ("title", &*escape(rig.name())),
        // A frame is opaque unless it has the colour scheme of the site around it.
        ("scheme", if host == Host::Web { "light dark" } else { "normal" }),
        ("options", &attributes(rig, options)?),
        ("document", &BASE64_STANDARD.encode(document)),
        ("assets", &assets),
    ];
    Ok(fill(include_str!("files/index.html"), &values))
}

/// Those of `<body>`.
fn attributes(rig: &Rig, options: &Options) -> Result<String, Error> {
    let Options { state_machine, animation, skin, .. } = options;
    let mut trial = Instance::without_scripts(rig);
    trial.set_skin(skin.as_deref())?;
    state_machine.iter().try_for_each(|name| trial.use_state_machine(name))?;
    animation.iter().try_for_each(|name| trial.play(name, true))?;
    let background = options.background.map(css_color);
    let given = [
        ("state-machine", state_machine.as_deref()),
        ("animation", animation.as_deref()),
        ("skin", skin.as_deref()),
        ("fit", options.fit.map(Fit::as_str)),
        ("background", background.as_deref()),
        ("clip", options.clip.then_some("true")),
    ];
    let attribute =
        |(key, value): (_, Option<_>)| Some(format!(" data-{key}=\"{}\"", escape(value?)));
    Ok(given.into_iter().filter_map(attribute).collect())
}

fn css_color(color: Color) -> String {
    let bytes = color.to_array().map(|channel| (channel * 255.0).round() as u8);
    format!("#{:08x}", u32::from_be_bytes(bytes))
}

/// A `data:` URL for each file that is the asset that it is said to be, but for images that nothing shows. Any other could
/// be private, and a page is published.
fn embedded_files<'a>(
    rig: &'a Rig,
    assets: &Assets,
    host: Host,
    options: &Options,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<&'a str, String>, Error> {
    let images = textures(rig).map(|(_, image)| (IMAGE, &image.name, &*image.src));
    let fonts = rig.fonts().iter().map(|font| (FONT, &font.family, &*font.src));
    let sounds = rig.audio().assets.iter().map(|sound| (SOUND, &sound.name, &*sound.src));
    let (mut files, mut tried, mut room) = (BTreeMap::new(), HashSet::new(), MAX_EMBEDDED_BYTES);
    for ((kind, instead), name, src) in images.chain(fonts).chain(sounds) {
        if src.is_empty() || !tried.insert((kind, src)) {
            continue;
        }
        let what = format!("{} {name:?}", kind.as_str());
        let found = checked(assets, kind, src).and_then(|file| match host {
            Host::Ios | Host::Flutter => for_ios(file, src, room, |warning| {
                warnings.push(format!("{what}: {warning}"));
            }),
            Host::Web | Host::Android => Ok(file),
        });
        match found {
            // The document holds it already.
            Ok(File { is_converted: false, .. }) if is_data_url(src) => {}
            Ok(File { bytes, .. }) if bytes.len() > room => {
                return Err(Error::Refused { what, cause: too_large() });
            }
            Ok(File { bytes, media_type, .. }) => {
                room -= bytes.len();
                let mut url = format!("data:{media_type};base64,");
                BASE64_STANDARD.encode_string(bytes, &mut url);
                files.insert(src, url);
            }
            Err(cause) if cause.is_refusal() => return Err(Error::Refused { what, cause }),
            Err(cause) if kind == Kind::Image && !options.placeholders => {
                return Err(Error::NoImage { what, cause });
            }
            Err(cause) => warnings.push(format!("{what}: {cause}; {instead}")),
        }
    }
    Ok(files)
}

/// An asset that a browser can decode.
struct File {
    bytes: Vec<u8>,
    media_type: &'static str,
    is_converted: bool,
}

fn checked(assets: &Assets, kind: Kind, src: &str) -> Result<File, AssetError> {
    let bytes = assets.read(src)?.bytes;
    match kind.check(&bytes, src) {
        Ok(media_type) | Err(AssetError::BrowserOnly { media_type, .. }) => {
            Ok(File { bytes, media_type, is_converted: false })
        }
        Err(cause) => Err(cause),
    }
}

/// The file in a form that iOS can decode, as far as we can make one.
fn for_ios(
    file: File,
    src: &str,
    room: usize,
    warn: impl FnOnce(&str),
) -> Result<File, AssetError> {
    if !sound::is_silent_on_ios(file.media_type) {
        return Ok(file);
    }
    match sound::to_wav(&file.bytes, src, room) {
        Ok(bytes) => {
            if bytes.len() > LARGE_SOUND_BYTES {
                let size = bytes.len() >> 20;
                warn(&format!(
                    "it takes {size} MiB as WAV, for iOS; an MP3 or AAC file would be kept as it is"
                ));
            }
            Ok(File { bytes, media_type: "audio/wav", is_converted: true })
        }
        Err(AssetError::BrowserOnly { .. }) => {
            warn(
                "Opus cannot be converted, and may be silent before iOS 18.4; use an MP3 or AAC file",
            );
            Ok(file)
        }
        Err(AssetError::TooLarge(_)) => Err(too_large()),
        Err(cause) => Err(cause),
    }
}

fn too_large() -> AssetError {
    let limit = MAX_EMBEDDED_BYTES >> 20;
    AssetError::TooLarge(format!("a page's files exceed the limit of {limit} MiB"))
}

/// Text for an element or a quoted attribute.
pub(super) fn escape(text: &str) -> String {
    let one = |c: char| match c {
        '&' | '<' | '>' | '"' | '\'' | '\r' => format!("&#{};", u32::from(c)),
        _ => c.to_string(),
    };
    text.chars().map(one).collect()
}
