//! Loads a document with the files that it names.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, mpsc};

use bevy::asset::io::{AssetReaderError, Reader};
use bevy::asset::{AssetLoader, AssetPath, LoadContext, ReadAssetBytesError};
use bevy::prelude::*;
use openbone_assets::Assets as Files;
use openbone_runtime::{Rig, scene};
use openbone_wgpu::Art;

/// An `.obone` or `.obonb` file, with its images, fonts and sounds decoded.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct OpenBoneAsset {
    pub(crate) art: Arc<Art>,
    #[cfg(feature = "audio")]
    pub(crate) clips: crate::audio::Clips,
    /// What messages call it.
    pub(crate) name: Arc<str>,
}

/// Why a document did not load. Bevy logs it with the file's path.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// Its file could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is damaged, over a limit, or no OpenBone document.
    #[error(transparent)]
    Document(#[from] openbone_runtime::LoadError),
    /// An image, a font or a sound of it lies outside the asset folder or exceeds a limit.
    #[error(transparent)]
    Refused(#[from] openbone_wgpu::Error),
}

impl OpenBoneAsset {
    /// The compiled document, with the names of its bones, animations and so on.
    pub fn rig(&self) -> &Rig {
        self.art.rig()
    }
}

#[derive(TypePath)]
pub(crate) struct Loader;

impl AssetLoader for Loader {
    type Asset = OpenBoneAsset;
    type Settings = ();
    type Error = LoadError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<OpenBoneAsset, LoadError> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let rig = Rig::from_bytes(&bytes)?;
        let name = Arc::<str>::from(context.path().to_string());
        let document = context.path().path().to_string_lossy().into_owned();

        let fetched = Arc::new(fetch(&rig, &document, context).await);
        // The art keeps `files`, and is not to keep what they were decoded from.
        let store = Arc::downgrade(&fetched);
        let files = Files::supplied(&document, move |path| {
            let file = store.upgrade().and_then(|it| it.get(path).cloned());
            file.ok_or(io::ErrorKind::NotFound)?.map_err(io::Error::other)
        });

        let art = Art::load(&rig, &files)?;
        art.warnings().iter().for_each(|warning| warn!("{name}: {warning}"));
        Ok(OpenBoneAsset {
            art: Arc::new(art),
            #[cfg(feature = "audio")]
            clips: crate::audio::Clips::load(&rig, &files, &name)?,
            name,
        })
    }

    fn extensions(&self) -> &[&str] {
        &["obone", "obonb"]
    }
}

/// Reads the rig's files ahead, since the decoders cannot wait. Bevy reloads the document when one of them changes.
async fn fetch(
    rig: &Rig,
    document: &str,
    context: &mut LoadContext<'_>,
) -> HashMap<String, Result<Vec<u8>, String>> {
    let mut fetched = HashMap::new();
    for path in paths(rig, document) {
        let source = context.path().source().clone_owned();
        // Not parsed, so that a `#` in a name is no label.
        let file = AssetPath::from_path(Path::new(&path)).with_source(source).into_owned();
        match context.read_asset_bytes(file).await {
            Err(ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_))) => {}
            file => _ = fetched.insert(path, file.map_err(|error| error.to_string())),
        }
    }
    fetched
}

/// Each path from the root of the asset folder under which the resolver would look for a file of the rig.
fn paths(rig: &Rig, document: &str) -> Vec<String> {
    let images = scene::textures(rig).map(|(_, texture)| &texture.src);
    let fonts = rig.fonts().iter().map(|font| &font.src);
    let sounds = rig.audio().assets.iter().filter(|_| cfg!(feature = "audio")).map(|it| &it.src);

    let (asked, paths) = mpsc::channel();
    let nothing = Files::supplied(document, move |path| {
        _ = asked.send(path.to_owned());
        Err(io::ErrorKind::NotFound.into())
    });
    for src in images.chain(fonts).chain(sounds).filter(|it| !openbone_assets::is_data_url(it)) {
        _ = nothing.read(src);
    }
    let mut paths = Vec::from_iter(paths.try_iter());
    paths.sort();
    paths.dedup();
    paths
}
