//! Which of a file's armatures to convert.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::scene::MOST_NESTING;
use crate::model::{Armature, Display, DisplayKind, File};
use crate::report::{Error, Result, listed};

pub(super) fn by_name<'a>(file: &'a File, name: &str) -> Result<&'a Armature> {
    file.armatures.iter().find(|armature| armature.name == name).ok_or_else(|| {
        let names = listed(file.armatures.iter().map(|armature| armature.name.as_str()));
        Error::new(format_args!("there is no armature {name:?}, only {names}"))
    })
}

/// The armature that the file is about: of those that draw, the one named after it, or else the one with the most displays.
/// The editor starts a project with an empty armature, which often stays the first.
pub(super) fn subject<'a>(file: &'a File, file_stem: &str) -> &'a Armature {
    let names = [&file.name, file_stem.strip_suffix("_ske").unwrap_or(file_stem)];
    let sizes = sizes(file);
    let rank = |&(index, armature): &(usize, &Armature)| {
        let is_refused = armature.refusal.is_some();
        let is_named =
            names.iter().any(|name| !name.is_empty() && name.eq_ignore_ascii_case(&armature.name));
        // What a refused armature draws is unknown. If it is the first, its refusal is of more use than one of its parts.
        let size = if is_refused && index == 0 { usize::MAX } else { sizes[index] };
        (is_named && (size > 0 || is_refused), size, Reverse(index))
    };
    let best = file.armatures.iter().enumerate().max_by_key(rank);
    best.expect("a file has an armature").1
}

/// How many displays each armature draws. One that nests another counts as larger than it.
fn sizes(file: &File) -> Vec<usize> {
    let by_name = file.armatures.iter().enumerate().rev();
    let by_name: HashMap<_, _> = by_name.map(|(index, each)| (each.name.as_str(), index)).collect();
    let mut sizes = vec![0_usize; file.armatures.len()];
    for _ in 0..MOST_NESTING {
        let size = |display: &Display| match display.kind {
            DisplayKind::Image { .. } | DisplayKind::Mesh { .. } => 1,
            DisplayKind::BoundingBox { .. } => 0,
            DisplayKind::Armature { .. } => {
                let nested = by_name.get(display.path.as_str()).map_or(0, |&index| sizes[index]);
                nested.saturating_add(usize::from(nested > 0))
            }
        };
        let total = |armature: &Armature| {
            let lists = armature.skins.iter().flat_map(|skin| skin.displays.values());
            lists.flatten().flatten().map(size).fold(0, usize::saturating_add)
        };
        let deeper: Vec<_> = file.armatures.iter().map(total).collect();
        if std::mem::replace(&mut sizes, deeper) == sizes {
            break;
        }
    }
    sizes
}
