//! Uploads images, with their mipmaps and samplers.

use foldhash::HashMap;
use openbone_runtime::scene::{self, Pixels, TextureKey};
use openbone_runtime::{Filter, Rig, Wrap};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::*;

use crate::{Art, Error};

/// Not sRGB, since colours are filtered and tinted as they are stored.
const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// The filters for drawing smaller and larger, and the wraps along x and y.
type Sampling = ([Filter; 2], [Wrap; 2]);

pub(crate) struct Textures {
    uploader: Uploader,
    white: BindGroup,
    pages: HashMap<TextureKey, BindGroup>,
}

struct Uploader {
    device: Device,
    queue: Queue,
    layout: BindGroupLayout,
    /// Shared, since a device has room for only so many.
    samplers: Vec<(Sampling, Sampler)>,
}

impl Textures {
    pub fn new(device: &Device, queue: &Queue, layout: &BindGroupLayout) -> Self {
        let (device, queue, layout) = (device.clone(), queue.clone(), layout.clone());
        let mut uploader = Uploader { device, queue, layout, samplers: Vec::new() };
        let white = Pixels { width: 1, height: 1, rgba: vec![255; 4] };
        let white = uploader.upload("white", &[white], ([Filter::Nearest; 2], [Wrap::Clamp; 2]));
        Self { uploader, white, pages: HashMap::default() }
    }

    /// Uploads all of the images, or none.
    pub fn load(&mut self, art: &Art) -> Result<(), Error> {
        let limit = self.uploader.device.limits().max_texture_dimension_2d;
        let texture = |key: &TextureKey| &art.rig().textures()[key.index()];
        for (key, levels) in &art.images {
            let Pixels { width, height, .. } = levels[0];
            if width.max(height) > limit {
                let name = texture(key).name.to_string();
                return Err(Error::TextureTooLarge { name, width, height, limit });
            }
        }
        for (key, levels) in &art.images {
            let it = texture(key);
            let sampling = ([it.min_filter, it.mag_filter], [it.wrap_x, it.wrap_y]);
            self.pages.insert(*key, self.uploader.upload(&it.name, levels, sampling));
        }
        Ok(())
    }

    pub fn unload(&mut self, rig: &Rig) {
        scene::textures(rig).for_each(|(key, _)| _ = self.pages.remove(&key));
    }

    pub fn get(&self, key: Option<TextureKey>) -> Option<&BindGroup> {
        key.map_or(Some(&self.white), |key| self.pages.get(&key))
    }
}

impl Uploader {
    fn upload(&mut self, name: &str, levels: &[Pixels], sampling: Sampling) -> BindGroup {
        let extent =
            |it: &Pixels| Extent3d { width: it.width, height: it.height, depth_or_array_layers: 1 };
        let (size, ([_, mag_filter], _)) = (extent(&levels[0]), sampling);
        // A label becomes a C string, and the name is the document's.
        let label = format!("OpenBone image {name:?}");
        let texture = self.device.create_texture(&TextureDescriptor {
            label: Some(&label),
            size,
            mip_level_count: levels.len() as u32,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
        });
        for (mip_level, pixels) in (0..).zip(levels) {
            let level = TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
            let layout = TexelCopyBufferLayout {
                bytes_per_row: Some(4 * pixels.width),
                ..Default::default()
            };
            self.queue.write_texture(level, &pixels.rgba, layout, extent(pixels));
        }

        let page = [size.width as f32, size.height as f32, f32::from(mag_filter.is_nearest()), 0.0];
        let page = self.device.create_buffer_init(&BufferInitDescriptor {
            label: Some(&label),
            contents: bytemuck::bytes_of(&page),
            usage: BufferUsages::UNIFORM,
        });
        let (view, sampler) = (texture.create_view(&Default::default()), self.sampler(sampling));
        self.device.create_bind_group(&BindGroupDescriptor {
            label: Some(&label),
            layout: &self.layout,
            entries: &[
                BindGroupEntry { binding: 0, resource: BindingResource::TextureView(&view) },
                BindGroupEntry { binding: 1, resource: BindingResource::Sampler(&sampler) },
                BindGroupEntry { binding: 2, resource: page.as_entire_binding() },
            ],
        })
    }

    fn sampler(&mut self, sampling: Sampling) -> Sampler {
        if let Some((_, sampler)) = self.samplers.iter().find(|(known, _)| *known == sampling) {
            return sampler.clone();
        }
        let (filters, wraps) = sampling;
        let [min_filter, mag_filter] = filters
            .map(|it| if it.is_nearest() { FilterMode::Nearest } else { FilterMode::Linear });
        let [address_mode_u, address_mode_v] = wraps.map(|wrap| match wrap {
            Wrap::Clamp => AddressMode::ClampToEdge,
            Wrap::Repeat => AddressMode::Repeat,
            Wrap::MirroredRepeat => AddressMode::MirrorRepeat,
        });
        let mipmap_filter = match filters[0] {
            Filter::MipmapNearestLinear | Filter::MipmapLinearLinear => MipmapFilterMode::Linear,
            _ => MipmapFilterMode::Nearest,
        };
        let sampler = self.device.create_sampler(&SamplerDescriptor {
            label: Some("OpenBone"),
            address_mode_u,
            address_mode_v,
            mag_filter,
            min_filter,
            mipmap_filter,
            ..Default::default()
        });
        self.samplers.push((sampling, sampler.clone()));
        sampler
    }
}
