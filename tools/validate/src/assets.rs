//! Images, the atlas, fonts and audio, and the files that they name.

use std::collections::{HashMap, HashSet};

use openbone_assets::{AssetError, Assets, Kind};
use openbone_words::excerpt;

use super::Code;
use super::cursor::At;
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

pub(super) fn check(root: &At<'_, '_>, index: &Index<'_>, assets: Option<&Assets>) {
    let files = &mut Files { assets, checked: HashMap::new() };
    let packed: HashSet<_> = items(&root.raw()["atlas"]["regions"])
        .iter()
        .filter_map(|region| region["image"].as_str())
        .collect();
    root.required("images").each(|image| {
        image.required_numbers(&["width", "height"]);
        if !image.raw()["id"].as_str().is_some_and(|id| packed.contains(id)) {
            files.check(image, Kind::Image);
        }
    });
    atlas(&root.optional("atlas"), index, files);
    root.optional("fonts").each(|font| {
        font.required("family").text();
        font.optional("weight").number();
        font.optional("style").word(&["normal", "italic"]);
        files.check(font, Kind::Font);
    });
    audio(&root.optional("audio"), index, files);
}

fn atlas<'doc>(atlas: &At<'_, 'doc>, index: &Index<'_>, files: &mut Files<'_, 'doc>) {
    let pages = Ids::new("atlas page", &atlas.optional("pages"));
    atlas.required("pages").each(|page| {
        page.required_numbers(&["width", "height"]);
        files.check(page, Kind::Image);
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

fn audio<'doc>(audio: &At<'_, 'doc>, index: &Index<'_>, files: &mut Files<'_, 'doc>) {
    audio.required("master").number();
    audio.required("assets").each(|asset| {
        asset.expected("duration").number();
        files.check(asset, Kind::Sound);
    });
    audio.required("buses").each(|bus| {
        bus.required("volume").number();
        if bus.raw()["id"] == "" {
            bus.optional("id").warn(
                Code::NotPortable,
                "the reference mutes a bus with an empty id as the master",
            );
        }
    });
    audio.required("sounds").each(|sound| {
        index.audio_assets.resolve(&sound.required("asset"));
        index.buses.resolve(&sound.nullable("bus"));
        sound.required_numbers(&["volume", "rate"]);
        sound.expected("fadeIn").number();
        sound.expected("fadeOut").number();
        sound.expected("loop").flag();
    });
}

/// Where assets come from, if they are checked at all, and what became of each so far.
struct Files<'a, 'doc> {
    assets: Option<&'a Assets>,
    checked: HashMap<(Kind, &'doc str), Result<(), AssetError>>,
}

impl<'doc> Files<'_, 'doc> {
    /// What stops a renderer is an error. What it draws a stand-in for is a warning, because a game may supply the
    /// asset in another way.
    fn check(&mut self, asset: &At<'_, 'doc>, kind: Kind) {
        let field = asset.required("src");
        let (Some(src), Some(assets)) = (field.text(), self.assets) else { return };
        let outcome = self.checked.entry((kind, src)).or_insert_with(|| load(assets, kind, src));
        let Err(cause) = outcome else { return };
        let message = excerpt(&cause.to_string(), 300);
        match cause {
            _ if cause.is_refusal() => field.error(Code::RefusedAsset, message),
            AssetError::Unreadable { .. } | AssetError::Remote(_) => {
                field.warn(Code::MissingAsset, message)
            }
            _ => field.warn(Code::UndecodableAsset, message),
        }
    }
}

#[cfg(feature = "decoders")]
fn load(assets: &Assets, kind: Kind, src: &str) -> Result<(), AssetError> {
    kind.check(&assets.read(src)?.bytes, src).map(drop)
}

#[cfg(not(feature = "decoders"))]
fn load(assets: &Assets, _: Kind, src: &str) -> Result<(), AssetError> {
    assets.read(src).map(drop)
}
