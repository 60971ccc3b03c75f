//! Images, the atlas, fonts and audio, and the files that they name.

use std::collections::HashSet;
use std::path::Path;

use super::Code;
use super::cursor::{At, Quoted};
use super::index::{Ids, Index};
use crate::json::items;

const FILTERS: &[&str] = &[
    "nearest",
    "linear",
    "mipmap",
    "mipmapNearestNearest",
    "mipmapLinearNearest",
    "mipmapNearestLinear",
    "mipmapLinearLinear",
];
const WRAPS: &[&str] = &["clamp", "repeat", "mirroredRepeat"];
const RECTANGLE: &[&str] = &["x", "y", "width", "height"];

pub(super) fn check(root: &At<'_, '_>, index: &Index<'_>, folder: Option<&Path>) {
    let packed: HashSet<_> = items(&root.raw()["atlas"]["regions"])
        .iter()
        .filter_map(|region| region["image"].as_str())
        .collect();
    root.required("images").each(|image| {
        image.required_numbers(&["width", "height"]);
        if !image.raw()["id"].as_str().is_some_and(|id| packed.contains(id)) {
            source(image, folder);
        }
    });
    atlas(&root.optional("atlas"), index, folder);
    root.optional("fonts").each(|font| {
        font.required("family").text();
        font.optional("weight").number();
        font.optional("style").word(&["normal", "italic"]);
        source(font, folder);
    });
    audio(&root.optional("audio"), index, folder);
}

fn atlas(atlas: &At<'_, '_>, index: &Index<'_>, folder: Option<&Path>) {
    let pages = Ids::new("atlas page", &atlas.optional("pages"));
    atlas.required("pages").each(|page| {
        page.required_numbers(&["width", "height"]);
        source(page, folder);
    });
    atlas.required("regions").each(|region| {
        index.images.resolve(&region.required("image"));
        pages.resolve(&region.required("page"));
        region.required_numbers(RECTANGLE);
        region.required_numbers(&["offsetX", "offsetY", "originalWidth", "originalHeight"]);
        region.optional("polygon").points();
    });
    let white = atlas.optional("white");
    pages.resolve(&white.required("page"));
    white.required_numbers(RECTANGLE);
    for (key, words) in
        [("filterMin", FILTERS), ("filterMag", FILTERS), ("wrapX", WRAPS), ("wrapY", WRAPS)]
    {
        atlas.optional(key).word(words);
    }
}

fn audio(audio: &At<'_, '_>, index: &Index<'_>, folder: Option<&Path>) {
    audio.required("master").number();
    audio.required("assets").each(|asset| {
        asset.expected("duration").number();
        source(asset, folder);
    });
    audio.required("buses").each(|bus| _ = bus.required("volume").number());
    audio.required("sounds").each(|sound| {
        index.audio_assets.resolve(&sound.required("asset"));
        index.buses.resolve(&sound.optional("bus"));
        sound.required_numbers(&["volume", "rate"]);
        sound.expected("fadeIn").number();
        sound.expected("fadeOut").number();
        sound.expected("loop").flag();
    });
}

/// Checks an asset's `src`. A URL is taken on trust, and a missing file is only a warning, because a game may supply
/// the asset in another way.
fn source(asset: &At<'_, '_>, folder: Option<&Path>) {
    let field = asset.required("src");
    let (Some(src), Some(folder)) = (field.text(), folder) else { return };
    if src.is_empty() {
        field.warn(Code::MissingAsset, "this asset has no file");
    } else if !is_url(src) && !exists(folder, src) {
        field.warn(Code::MissingAsset, format_args!("the file {} is missing", Quoted(src)));
    }
}

/// Browsers load these paths as URLs, so `\` and `%20` work too.
fn exists(folder: &Path, src: &str) -> bool {
    let decoded = percent_encoding::percent_decode_str(src).decode_utf8_lossy();
    [src, &decoded].iter().any(|path| folder.join(path.replace('\\', "/")).is_file())
}

fn is_url(src: &str) -> bool {
    // One letter is a Windows drive.
    let is_scheme = |word: &str| {
        word.len() > 1 && word.bytes().all(|c| c.is_ascii_alphanumeric() || b"+-.".contains(&c))
    };
    matches!(src.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..])
        || src.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme))
}
