//! What all drawings of one device share.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use openbone_runtime::Rig;
use openbone_runtime::scene::{FontsKey, Scene};
use wgpu::{Device, Queue};

use crate::drawing::Upload;
use crate::lettering::Lettering;
use crate::pipelines::Pipelines;
use crate::plan::{Page, Planner};
use crate::textures::Textures;
use crate::{Art, Drawing, Error, Layer, View};

/// Keeps the textures, fonts and pipelines of one device, for any number of rigs and passes.
pub struct Renderer {
    device: Device,
    queue: Queue,
    pipelines: Pipelines,
    textures: Textures,
    letterings: HashMap<FontsKey, Lettering>,
}

impl Renderer {
    /// It needs no optional feature of the device.
    pub fn new(device: &Device, queue: &Queue) -> Self {
        let pipelines = Pipelines::new(device);
        let textures = Textures::new(device, queue, &pipelines.page_layout);
        let (device, queue) = (device.clone(), queue.clone());
        Self { device, queue, pipelines, textures, letterings: HashMap::default() }
    }

    /// Uploads a rig's images and takes over its fonts, in place of any that it had for that rig.
    ///
    /// # Errors
    ///
    /// An image is [too large](Error::TextureTooLarge) for the device. Nothing is loaded then.
    pub fn load(&mut self, art: &Art) -> Result<(), Error> {
        self.textures.load(art)?;
        self.letterings
            .insert(FontsKey::of(art.rig()), Lettering::new(Arc::clone(&art.typesetter)));
        Ok(())
    }

    /// Frees a rig's textures and fonts. A drawing that shows them keeps them until it is next prepared.
    pub fn unload(&mut self, rig: &Rig) {
        self.textures.unload(rig);
        self.letterings.remove(&FontsKey::of(rig));
    }

    /// Has `drawing` show `scene` from the queue's next submission on.
    ///
    /// # Errors
    ///
    /// The first cause for which something is left out or drawn without its mask. The drawing can still be rendered,
    /// and has all the rest. After [`Error::BufferTooLarge`] it is empty.
    pub fn prepare(
        &mut self,
        drawing: &mut Drawing,
        scene: &Scene,
        view: &View,
    ) -> Result<(), Error> {
        self.prepare_groups(drawing, &[&[Layer { scene, z: 0.0 }]], view)
    }

    /// Like [`prepare`](Self::prepare) for many scenes, such as those that threads have filled side by side.
    ///
    /// A batch goes on from one layer into the next, but not into the next group. So each group can be
    /// [rendered](Drawing::render_group) by itself, with your own draws between them.
    pub fn prepare_groups(
        &mut self,
        drawing: &mut Drawing,
        groups: &[&[Layer]],
        view: &View,
    ) -> Result<(), Error> {
        let Self { device, queue, pipelines, textures, letterings } = self;
        let target = *drawing.target();
        // Indices have 32 bits, and some drivers count a buffer's bytes in as many.
        let limit = device.limits().max_buffer_size.min(1 << 31);
        let (plan, has_stencil) = (&mut drawing.plan, target.has_stencil());
        let mut outcome = Planner { plan, letterings, view, has_stencil, limit }.plan(groups);

        drawing.bindings.clear();
        for call in &drawing.plan.calls {
            let page = textures.get(if let Page::Of(key) = call.page { key } else { None });
            if page.is_none() {
                outcome = outcome.and(Err(Error::NotLoaded));
            }
            let pipeline = pipelines.get(device, &target, call.effect);
            drawing.bindings.push(page.map(|page| (pipeline.clone(), page.clone())));
        }
        let view_layout = &pipelines.view_layout;
        drawing.upload(&Upload { device, queue, view_layout, limit }, groups, view);
        outcome
    }

    /// The characters that no font has, which were drawn as boxes since the last call. Each list of fonts is told once.
    pub fn take_warnings(&self) -> Vec<String> {
        self.letterings.values().flat_map(|it| it.typesetter.take_warnings()).collect()
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("rigs", &self.letterings.len()).finish_non_exhaustive()
    }
}
