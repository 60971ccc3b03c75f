//! Finds and reads the files of a rig.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use openbone_assets::{AssetError, Assets, read_at_most};
use openbone_runtime::Limits;
use serde_json::Value;

use crate::model::{DisplayKind, File};
use crate::read::{Field, parse_json};
use crate::report::{Error, Result};
use crate::{Atlas, Options};

/// An atlas, with the paths of its JSON and its image.
pub(crate) type Loaded = (Atlas, [PathBuf; 2]);

pub(crate) fn read(path: &Path, limits: &Limits) -> Result<Vec<u8>> {
    read_at_most(path, limits.file_bytes)
        .map_err(|error| Error::new(format_args!("cannot be read: {error}")).in_file(path))?
        .ok_or_else(|| Error::over_limit("file_bytes", limits.file_bytes).in_file(path))
}

/// The atlases in `given`; or else those that the skeleton holds; or else those beside it.
pub(crate) fn atlases(
    skeleton: &Path,
    file: &File,
    given: &[PathBuf],
    options: &Options,
) -> Result<Vec<Loaded>> {
    if given.is_empty() && !file.atlases.is_empty() {
        return file.atlases.iter().map(|json| load(skeleton, json, options)).collect();
    }
    let paths = if given.is_empty() { beside(skeleton, file, options)? } else { given.into() };
    paths.iter().map(|path| load(path, &read_json(path, &options.limits)?, options)).collect()
}

/// The files that `file` may lead to. A stranger's rig must not embed the user's own pictures.
fn allowed(file: &Path, options: &Options) -> Result<Assets> {
    options.asset_roots.iter().try_fold(Assets::beside(file), |assets, root| {
        assets.allow(root).map_err(|cause| Error::new(cause).in_file(root))
    })
}

fn outside(name: &str) -> Error {
    Error::new(format_args!(
        "{name:?} lies outside this file's folder; allow it with --asset-root DIR"
    ))
}

fn read_json(path: &Path, limits: &Limits) -> Result<Value> {
    parse_json(&read(path, limits)?, limits).map_err(|error| error.in_file(path))
}

fn folder(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Looks by file name first, then by the name inside, and last for the only atlas, or the only one with all the rig's images.
fn beside(skeleton: &Path, file: &File, options: &Options) -> Result<Vec<PathBuf>> {
    let assets = allowed(skeleton, options)?;
    let is_allowed = |path: &PathBuf| assets.admit(path, "").is_ok();
    let entries = fs::read_dir(folder(skeleton)).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries
        .map(|entry| skeleton.with_file_name(entry.file_name()))
        .filter(|path| path != skeleton && path.is_file())
        .collect();
    files.sort();
    let candidates = files.iter().filter(|path| has_extension(path, "json"));

    let skeleton_stem = stem(skeleton);
    let rig = skeleton_stem.strip_suffix("_ske").unwrap_or(&skeleton_stem);
    let by_file: Vec<_> =
        candidates.clone().filter(|p| is_page_of(&stem(p), rig)).cloned().collect();
    if let Some(link) = by_file.iter().find(|path| !is_allowed(path)) {
        return Err(outside(&link.file_name().unwrap_or_default().to_string_lossy()));
    }
    if !by_file.is_empty() {
        return Ok(by_file);
    }

    let images = image_names(file);
    const KEY: &[u8] = b"\"SubTexture\"";
    let (mut named, mut others, mut unreadable) = (Vec::new(), Vec::new(), None);
    for path in candidates.filter(|&path| is_allowed(path)).cloned() {
        let Ok(bytes) = read(&path, &options.limits) else { continue };
        match parse_json(&bytes, &options.limits) {
            Ok(json) if Atlas::check(Field::root(&json)).is_err() => {}
            Ok(json) if json["name"] == file.name.as_str() => named.push(path),
            Ok(json) => others.push((path, has_all(&json, &images))),
            // Passing over an atlas that cannot be read could settle on the wrong one.
            Err(error) if bytes.windows(KEY.len()).any(|bytes| bytes == KEY) => {
                unreadable.get_or_insert(error.in_file(&path));
            }
            Err(_) => {}
        }
    }
    if let Some(error) = unreadable.filter(|_| named.is_empty()) {
        return Err(error);
    }
    if named.is_empty() && others.is_empty() {
        // What is named as an atlas and is none, such as XML or a Git LFS pointer, is refused for what it is.
        let is_page = |path: &PathBuf| {
            (has_extension(path, "xml") || has_extension(path, "json"))
                && (stem(path) == "texture" || is_page_of(&stem(path), rig))
        };
        return Ok(files.into_iter().filter(is_page).filter(is_allowed).collect());
    }
    if others.len() > 1 {
        others.retain(|&(_, has_all)| has_all);
    }
    Ok(match &others[..] {
        [(only, _)] if named.is_empty() => vec![only.clone()],
        _ => named,
    })
}

fn image_names(file: &File) -> HashSet<&str> {
    let skins = file.armatures.iter().flat_map(|armature| &armature.skins);
    let displays = skins.flat_map(|skin| skin.displays.values()).flatten().flatten();
    displays
        .filter(|it| matches!(it.kind, DisplayKind::Image { .. } | DisplayKind::Mesh { .. }))
        .map(|display| display.path.as_str())
        .collect()
}

fn has_all(atlas: &Value, images: &HashSet<&str>) -> bool {
    let regions = Field::root(atlas).get("SubTexture").list().into_iter().flatten();
    let names: HashSet<_> = regions.map(|region| region.get("name").text()).collect();
    images.iter().all(|&image| names.contains(image))
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The editor calls pages `RIG_tex`, `RIG_tex_0` and so on; before 5.0, `RIG_texture_1`.
fn is_page_of(stem: &str, rig: &str) -> bool {
    let unnumbered = stem.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('_');
    matches!(unnumbered.strip_prefix(rig), Some("_tex" | "_texture"))
}

fn load(path: &Path, json: &Value, options: &Options) -> Result<Loaded> {
    let run = || {
        let atlas = Field::root(json);
        Atlas::check(atlas)?;
        let image = find_image(path, &atlas.get("imagePath").text(), &allowed(path, options)?)?;
        Ok((Atlas::from_field(atlas, read(&image, &options.limits)?)?, [path.to_owned(), image]))
    };
    run().map_err(|error: Error| error.in_file(path))
}

/// A path from the artist's machine gives way to the file of that name beside the atlas, and then to the atlas's own name.
fn find_image(atlas: &Path, stated: &str, assets: &Assets) -> Result<PathBuf> {
    let own_name = atlas.with_extension("png");
    let own_name = own_name.file_name().unwrap_or_default().to_string_lossy();
    let mut error = Error::new(format_args!("the image {stated:?} is not in this file's folder"));
    for name in [stated, stated.rsplit(['/', '\\']).next().unwrap_or(stated), &own_name] {
        match assets.path(name).map(|path| assets.admit(&path, name)) {
            Some(Ok(image)) => return Ok(image),
            Some(Err(AssetError::Outside(_))) => error = outside(name),
            _ => {}
        }
    }
    Err(error.at("imagePath"))
}
