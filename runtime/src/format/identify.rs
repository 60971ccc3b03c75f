//! Names the files that get mistaken for a document.

use super::{LoadError, LoadErrorKind, Node, Value};

/// The newest version of the format that this crate reads.
const FORMAT_VERSION: f64 = 1.0;

const SIGNATURES: [(&[u8], &str); 7] = [
    (b"DBDT", "a binary DragonBones file"),
    (b"PK\x03\x04", "a ZIP archive"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"GIF89a", "a GIF image"),
    (b"RIVE", "a Rive file"),
];

fn foreign(what: &str) -> LoadError {
    LoadError::new(LoadErrorKind::Foreign, format_args!("this is {what}, not an OpenBone file"))
}

pub(super) fn refuse_foreign_bytes(bytes: &[u8]) -> Result<(), LoadError> {
    match SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        Some((_, what)) => Err(foreign(what)),
        None if is_spine_binary(bytes) => Err(foreign("a binary Spine skeleton")),
        None => Ok(()),
    }
}

/// A `.skel` file has no signature. It starts with a hash (8 bytes since Spine 4.0, a string before) and then the
/// editor's version as a string. A string starts with its length plus one, here a byte that JSON cannot hold.
fn is_spine_binary(bytes: &[u8]) -> bool {
    let version_at = |start: usize| {
        matches!(
            bytes.get(start..),
            Some([4..=8 | 11..=12 | 14..=31, b'2'..=b'9', b'.', b'0'..=b'9', ..])
        )
    };
    version_at(8) || bytes.first().is_some_and(|&length| version_at(length.into()))
}

pub(super) fn refuse_foreign_text(text: &str) -> Result<(), LoadError> {
    let text = text.trim_ascii_start();
    let starts_with = |prefix: &str| {
        text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    if starts_with("version https://git-lfs") {
        Err(LoadError::new(
            LoadErrorKind::Foreign,
            "this is a Git LFS pointer, not the file itself; `git lfs pull` fetches that",
        ))
    } else if starts_with("<!doctype html") || starts_with("<html") {
        Err(foreign("an HTML page"))
    } else if text.starts_with("OBNB") {
        Err(LoadError::new(
            LoadErrorKind::Damaged,
            "this is an .obonb file where text was expected, or one damaged by being saved as text",
        ))
    } else {
        Ok(())
    }
}

pub(super) fn refuse_blank(text: &str) -> Result<(), LoadError> {
    if text.trim_ascii_start().is_empty() {
        return Err(LoadError::new(LoadErrorKind::Foreign, "the file is empty"));
    }
    Ok(())
}

/// Checks `format` and `version`.
pub(super) fn check_header(root: Node<'_>) -> Result<(), LoadError> {
    if root.get("format").value() != Value::String("openbone") {
        rule!("document.format", degenerate);
        rule!("document.format", degenerate if root.value() != Value::Object);
        rule!("document.format", degenerate if root.get("format").value() == Value::Absent);
        return Err(what_else(root));
    }
    let version = match root.get("version").value() {
        Value::Number(version) => version,
        Value::String(version) => version.trim().parse().unwrap_or(FORMAT_VERSION),
        _ => FORMAT_VERSION,
    };
    rule!("document.format");
    rule!("document.version", if version < FORMAT_VERSION);
    rule!("document.version", degenerate if version > FORMAT_VERSION);
    if version > FORMAT_VERSION {
        let cause = format!(
            "format version {version} is newer than this runtime, which reads version {FORMAT_VERSION}"
        );
        return Err(LoadError::new(LoadErrorKind::NewerVersion, cause));
    }
    Ok(())
}

fn what_else(root: Node<'_>) -> LoadError {
    let has = |key| root.get(key).value() != Value::Absent;
    if has("armature") {
        LoadError::new(
            LoadErrorKind::Foreign,
            "this is a DragonBones file, not an OpenBone document; import it first",
        )
    } else if has("SubTexture") {
        foreign("a DragonBones texture atlas")
    } else if root.get("skeleton").get("spine").value() != Value::Absent || has("bones") {
        foreign("a Spine skeleton")
    } else if has("cases") && has("document") {
        LoadError::new(
            LoadErrorKind::Foreign,
            "this is a conformance recording, not a document; its `document` field names one",
        )
    } else if has("layers") && has("fr") {
        foreign("a Lottie animation")
    } else {
        LoadError::new(
            LoadErrorKind::Foreign,
            r#"this is not an OpenBone document: it lacks "format": "openbone""#,
        )
    }
}
