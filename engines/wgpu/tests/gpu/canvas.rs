//! A device, and a texture to draw on and read back.

use std::sync::LazyLock;

use openbone_pictures::{Pixel, SIDE};
use openbone_runtime::Rig;
use openbone_runtime::scene::{Masks, Scene};
use openbone_wgpu::{Art, Assets, Drawing, Renderer, Target, View};
use wgpu::*;

use crate::light;

static ADAPTER: LazyLock<Adapter> = LazyLock::new(|| {
    let request = wgpu::Instance::default().request_adapter(&Default::default());
    pollster::block_on(request).expect("there is a GPU, or Mesa's lavapipe")
});

pub const PLAIN: TextureFormat = TextureFormat::Rgba8Unorm;

pub struct Canvas {
    pub device: Device,
    pub queue: Queue,
    pub renderer: Renderer,
    pub drawing: Drawing,
    /// That of the texture, of which the target's is that of a view.
    pub format: TextureFormat,
    pub clear: Color,
}

/// One pixel for each unit, with the origin in the middle.
pub fn view() -> View {
    View::centered([SIDE; 2], [0.0; 2], 1.0)
}

/// An instance as the pictures show it.
pub fn posed(rig: &Rig) -> openbone_runtime::Instance {
    let mut instance = openbone_runtime::Instance::without_scripts(rig);
    [0.0, 1.0 / 60.0].into_iter().for_each(|dt| instance.advance(dt).unwrap());
    instance
}

pub fn scene_of(rig: &Rig, masks: Masks) -> Scene {
    let mut scene = Scene::new(masks);
    scene.add(&posed(rig).draw_list()).unwrap();
    scene
}

impl Canvas {
    /// The device has no more than WebGL 2 promises.
    pub fn new(target: Target) -> Self {
        Self::with_limits(target, Limits::downlevel_webgl2_defaults())
    }

    pub fn with_limits(target: Target, required_limits: Limits) -> Self {
        let request =
            ADAPTER.request_device(&DeviceDescriptor { required_limits, ..Default::default() });
        let (device, queue) = pollster::block_on(request).unwrap();
        let (renderer, drawing) = (Renderer::new(&device, &queue), Drawing::new(target));
        Self { device, queue, renderer, drawing, format: target.format, clear: Color::TRANSPARENT }
    }

    pub fn load(&mut self, document: impl AsRef<[u8]>) -> Rig {
        let rig = Rig::from_bytes(document.as_ref()).unwrap();
        self.renderer.load(&Art::load(&rig, &Assets::embedded_only()).unwrap()).unwrap();
        rig
    }

    pub fn draw(&mut self, scene: &Scene) -> Vec<Pixel> {
        self.renderer.prepare(&mut self.drawing, scene, &view()).unwrap();
        self.shown()
    }

    pub fn shown(&self) -> Vec<Pixel> {
        self.pass(|pass| self.drawing.render(pass))
    }

    /// Gives the pixels as a picture has them, whatever the target's format and encoding. Depth starts at 0.5.
    pub fn pass(&self, draw: impl FnOnce(&mut RenderPass)) -> Vec<Pixel> {
        let (target, size) = (
            self.drawing.target(),
            Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        );
        let texture = |format, sample_count, usage, view_formats: &[_]| {
            self.device.create_texture(&TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count,
                dimension: TextureDimension::D2,
                format,
                usage: usage | TextureUsages::RENDER_ATTACHMENT,
                view_formats,
            })
        };
        let attachment = |format| {
            texture(format, target.samples, TextureUsages::empty(), &[])
                .create_view(&Default::default())
        };
        let picture = texture(self.format, 1, TextureUsages::COPY_SRC, &[target.format]);
        let resolved = picture.create_view(&TextureViewDescriptor {
            format: Some(target.format),
            ..Default::default()
        });
        let samples = (target.samples > 1).then(|| attachment(target.format));
        let depth = target.depth_stencil.map(|format| (format, attachment(format)));

        let mut encoder = self.device.create_command_encoder(&Default::default());
        draw(&mut encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(RenderPassColorAttachment {
                view: samples.as_ref().unwrap_or(&resolved),
                resolve_target: samples.as_ref().and(Some(&resolved)),
                depth_slice: None,
                ops: cleared(self.clear),
            })],
            depth_stencil_attachment: depth.as_ref().map(|(format, view)| {
                RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: format.has_depth_aspect().then(|| cleared(0.5)),
                    // The other bits are the game's.
                    stencil_ops: format.has_stencil_aspect().then(|| cleared(0x55)),
                }
            }),
            ..Default::default()
        }));
        let buffer = self.device.create_buffer(&BufferDescriptor {
            label: None,
            size: u64::from(light::ROW_BYTES * SIDE),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            TexelCopyBufferLayout { bytes_per_row: Some(light::ROW_BYTES), ..Default::default() };
        encoder.copy_texture_to_buffer(
            picture.as_image_copy(),
            TexelCopyBufferInfo { buffer: &buffer, layout },
            size,
        );
        self.queue.submit([encoder.finish()]);
        buffer.map_async(MapMode::Read, .., Result::unwrap);
        self.device.poll(PollType::wait_indefinitely()).unwrap();
        light::pixels(&buffer.get_mapped_range(..), target.format, target.encoding)
    }
}

fn cleared<T>(value: T) -> Operations<T> {
    Operations { load: LoadOp::Clear(value), store: StoreOp::Store }
}
