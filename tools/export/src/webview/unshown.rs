//! Takes the images that nothing shows out of a document. One with an atlas often holds each image twice.

use std::borrow::Cow;
use std::collections::HashSet;

use openbone_assets::is_data_url;
use openbone_runtime::scene::textures;
use openbone_runtime::{Document, LoadError, Precision, Rig};

/// The bytes of `rig`'s document without the `data:` URLs of such images. One that cannot be rewritten whole stays as it is.
pub(super) fn strip<'a>(bytes: &'a [u8], rig: &Rig) -> Result<Cow<'a, [u8]>, LoadError> {
    let all = rig.textures().iter().map(|texture| &*texture.src);
    let mut unshown: HashSet<_> = all.filter(|src| is_data_url(src)).collect();
    textures(rig).for_each(|(_, shown)| _ = unshown.remove(&*shown.src));
    if unshown.is_empty() {
        return Ok(bytes.into());
    }
    let document = Document::from_bytes(bytes)?;
    if document.check_writable_as_binary().is_err() {
        return Ok(bytes.into());
    }
    let mut value = document.to_value();
    for list in ["/images", "/atlas/pages"] {
        let images = value.pointer_mut(list).and_then(|it| it.as_array_mut()).into_iter().flatten();
        for src in images.filter_map(|image| image.get_mut("src")) {
            if src.as_str().is_some_and(|it| unshown.contains(it)) {
                *src = "".into();
            }
        }
    }
    Ok(Document::from_value(&value)?.to_binary(Precision::Lossless).into())
}
