//! Loading a document, and its files.

use std::ffi::c_void;
use std::path::Path;
use std::sync::{Arc, OnceLock, Weak};

use openbone_assets::{Assets, image, is_data_url, read_at_most};
use openbone_runtime::{Limits, Rig};

use crate::arguments::{array, item, output, required};
use crate::rig_info::{Description, sources};
use crate::status::{Failure, Result, guard};
use crate::{OboneBuffer, OboneStatus, Str};

/// A document that is ready to play. It never changes, and any number of instances share it.
#[derive(Debug)]
pub struct OboneRig {
    pub(crate) rig: Rig,
    pub(crate) description: OnceLock<Description>,
    /// None if it was loaded from memory.
    folder: Option<Assets>,
    /// C holds one count of the `Arc`, and so does each instance and scene.
    this: Weak<Self>,
}

impl OboneRig {
    pub(crate) fn load(bytes: &[u8], path: Option<&str>) -> Result<Arc<Self>> {
        let rig = Rig::from_bytes(bytes).map_err(|error| {
            let file = path.map(|path| format!("{path}: ")).unwrap_or_default();
            Failure::new(OboneStatus::BadDocument, format!("{file}{error}"))
        })?;
        let (folder, description) = (path.map(Assets::beside), OnceLock::new());
        Ok(Arc::new_cyclic(|this| Self { rig, description, folder, this: this.clone() }))
    }

    pub(crate) fn share(&self) -> Arc<Self> {
        self.this.upgrade().expect("a rig that is borrowed is alive")
    }

    fn assets_for(&self, src: &str) -> Result<Assets> {
        match &self.folder {
            Some(folder) => Ok(folder.clone()),
            None if src.is_empty() || is_data_url(src) => Ok(Assets::embedded_only()),
            None => Err(Failure::new(
                OboneStatus::BadFile,
                format!(
                    "{src:?} is a file of its own, and a rig from obone_rig_load() has no folder"
                ),
            )),
        }
    }
}

/// Loads an .obone or .obonb file. Its images, fonts and sounds may lie in its folder and below.
#[unsafe(no_mangle)]
pub extern "C" fn obone_rig_open(path: Str, rig: Option<&mut *mut OboneRig>) -> OboneStatus {
    guard(|| {
        let (rig, path) = (output(rig, "rig")?, path.required("path")?);
        let limit = Limits::default().file_bytes;
        let bytes = read_at_most(Path::new(&*path), limit)
            .map_err(|error| Failure::new(OboneStatus::BadFile, format!("{path}: {error}")))?
            .ok_or_else(|| {
                let message = format!("{path}: it is over the limit of {limit} bytes");
                Failure::new(OboneStatus::BadDocument, message)
            })?;
        *rig = Arc::into_raw(OboneRig::load(&bytes, Some(&path))?).cast_mut();
        Ok(())
    })
}

/// Loads the bytes of an .obone or .obonb file. Such a rig opens no file, and has only the assets that are embedded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn obone_rig_load(
    bytes: *const c_void,
    size: usize,
    rig: Option<&mut *mut OboneRig>,
) -> OboneStatus {
    guard(|| {
        let rig = output(rig, "rig")?;
        // SAFETY: The header asks for that many.
        let bytes = unsafe { array(bytes.cast(), size, "bytes") }?;
        *rig = Arc::into_raw(OboneRig::load(bytes, None)?).cast_mut();
        Ok(())
    })
}

/// Lets go of a rig. Its instances keep what they need of it. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn obone_rig_free(rig: *mut OboneRig) {
    _ = guard(|| {
        if !rig.is_null() {
            // SAFETY: It came from `Arc::into_raw`, and is freed once.
            drop(unsafe { Arc::from_raw(rig) });
        }
        Ok(())
    });
}

/// Pixels, as a scene samples them.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OboneImage {
    /// Four bytes a pixel with premultiplied alpha, row by row from the top left. Free it with obone_buffer_free().
    pub rgba: OboneBuffer,
    /// In pixels.
    pub width: i32,
    /// In pixels.
    pub height: i32,
}

/// Decodes one of the rig's textures from PNG, JPEG, WebP, GIF or BMP.
///
/// With a null `file`, it finds the image by itself. If you keep the textures in a store of your own, pass the bytes of
/// each that has a `path`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn obone_rig_decode_texture(
    rig: Option<&OboneRig>,
    texture: i32,
    file: *const c_void,
    file_size: usize,
    image: Option<&mut OboneImage>,
) -> OboneStatus {
    guard(|| {
        let (image, rig) = (output(image, "image")?, required(rig, "rig")?);
        let mut texture = item(rig.rig.textures(), texture, "texture")?.clone();
        // SAFETY: The header asks for that many.
        let bytes = unsafe { array(file.cast::<u8>(), file_size, "file") }?.to_vec();
        let assets = if file.is_null() {
            rig.assets_for(&texture.src)?
        } else {
            // The host has resolved the path, whatever it is.
            texture.src = format!("texture {}", texture.index).into();
            Assets::supplied("", move |_| Ok(bytes.clone()))
        };
        let pixels = image::load(&texture, &assets)?;
        let [width, height] = [pixels.width, pixels.height].map(u32::cast_signed);
        *image = OboneImage { rgba: pixels.rgba.into(), width, height };
        Ok(())
    })
}

/// Reads the file of a texture, a font or a sound as it is stored, whether embedded or beside the document. `asset` is
/// the field of that name.
#[unsafe(no_mangle)]
pub extern "C" fn obone_rig_read_asset(
    rig: Option<&OboneRig>,
    asset: i32,
    bytes: Option<&mut OboneBuffer>,
) -> OboneStatus {
    guard(|| {
        let (bytes, rig) = (output(bytes, "bytes")?, required(rig, "rig")?);
        let src = *item(&sources(&rig.rig), asset, "asset")?;
        *bytes = rig.assets_for(src)?.read(src)?.bytes.into();
        Ok(())
    })
}
