//! The render pipelines, each made when it is first needed.

use foldhash::HashMap;
use openbone_runtime::Blend;
use openbone_runtime::scene::Vertex;
use wgpu::*;

use crate::target::is_float;
use crate::{Encoding, Target};

/// The bit of the stencil that masks use.
pub(crate) const STENCIL_BIT: u32 = 0x80;

/// What a draw call does to its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    Paint {
        blend: Blend,
        is_masked: bool,
    },
    /// The second draw of [`Blend::Multiply`], which keeps the source where nothing is below it.
    PaintBehind {
        is_masked: bool,
    },
    Mask,
    Unmask,
}

pub(crate) struct Pipelines {
    shader: ShaderModule,
    pub view_layout: BindGroupLayout,
    pub page_layout: BindGroupLayout,
    layout: PipelineLayout,
    made: HashMap<(Target, Effect), RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &Device) -> Self {
        let entry = |binding, ty| BindGroupLayoutEntry {
            binding,
            visibility: ShaderStages::VERTEX_FRAGMENT,
            ty,
            count: None,
        };
        let uniform = BindingType::Buffer {
            ty: BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let image = BindingType::Texture {
            sample_type: TextureSampleType::Float { filterable: true },
            view_dimension: TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = BindingType::Sampler(SamplerBindingType::Filtering);
        let layout = |label, entries: &[_]| {
            device.create_bind_group_layout(&BindGroupLayoutDescriptor {
                label: Some(label),
                entries,
            })
        };
        let view_layout = layout("OpenBone view", &[entry(0, uniform)]);
        let page_layout =
            layout("OpenBone page", &[entry(0, image), entry(1, sampler), entry(2, uniform)]);
        let layout = device.create_pipeline_layout(&PipelineLayoutDescriptor {
            label: Some("OpenBone"),
            bind_group_layouts: &[Some(&view_layout), Some(&page_layout)],
            immediate_size: 0,
        });
        let shader = device.create_shader_module(include_wgsl!("shader.wgsl"));
        Self { shader, view_layout, page_layout, layout, made: HashMap::default() }
    }

    pub fn get(&mut self, device: &Device, target: &Target, effect: Effect) -> &RenderPipeline {
        let make = || make(device, &self.shader, &self.layout, target, effect);
        self.made.entry((*target, effect)).or_insert_with(make)
    }
}

fn make(
    device: &Device,
    module: &ShaderModule,
    layout: &PipelineLayout,
    target: &Target,
    effect: Effect,
) -> RenderPipeline {
    let vertices = VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![
            0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4, 3 => Unorm8x4, 4 => Unorm16x4
        ],
    };
    let depths = VertexBufferLayout {
        array_stride: size_of::<f32>() as u64,
        // Without a depth test, one z serves all vertices.
        step_mode: if target.tests_depth() {
            VertexStepMode::Vertex
        } else {
            VertexStepMode::Instance
        },
        attributes: &vertex_attr_array![5 => Float32],
    };
    let blend = blend(effect, target.format);
    let write_mask = if blend.is_some() { ColorWrites::ALL } else { ColorWrites::empty() };
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: Some(&format!("OpenBone {effect:?}")),
        layout: Some(layout),
        vertex: VertexState {
            module,
            entry_point: Some("vertex"),
            compilation_options: PipelineCompilationOptions::default(),
            buffers: &[vertices, depths],
        },
        primitive: PrimitiveState::default(),
        depth_stencil: target.depth_stencil.map(|format| DepthStencilState {
            format,
            depth_write_enabled: format.has_depth_aspect().then_some(false),
            depth_compare: format.has_depth_aspect().then_some(target.depth_compare),
            stencil: stencil(effect),
            bias: DepthBiasState::default(),
        }),
        multisample: MultisampleState { count: target.samples, ..Default::default() },
        fragment: Some(FragmentState {
            module,
            entry_point: Some(match target.encoding {
                Encoding::Srgb => "to_srgb",
                Encoding::Linear => "to_linear",
                Encoding::Oklab => "to_oklab",
            }),
            compilation_options: PipelineCompilationOptions::default(),
            targets: &[Some(ColorTargetState { format: target.format, blend, write_mask })],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// The factors of `docs/scene.md`.
fn blend(effect: Effect, format: TextureFormat) -> Option<BlendState> {
    use BlendFactor::{Dst, One, OneMinusDstAlpha, OneMinusSrc, OneMinusSrcAlpha, Zero};
    const OVER: [BlendFactor; 2] = [One, OneMinusSrcAlpha];
    let factors = match effect {
        Effect::Paint { blend, .. } => match blend {
            // Nothing would stop a float's alpha at 1.
            Blend::Additive if is_float(format) => [[One, One], OVER],
            Blend::Additive => [[One, One]; 2],
            Blend::Screen => [[One, OneMinusSrc], OVER],
            Blend::Multiply => [[Dst, OneMinusSrcAlpha], [Zero, One]],
            _ => [OVER; 2],
        },
        Effect::PaintBehind { .. } => [[OneMinusDstAlpha, One]; 2],
        Effect::Mask | Effect::Unmask => return None,
    };
    let [color, alpha] = factors.map(|[src_factor, dst_factor]| BlendComponent {
        src_factor,
        dst_factor,
        operation: BlendOperation::Add,
    });
    Some(BlendState { color, alpha })
}

fn stencil(effect: Effect) -> StencilState {
    let (compare, operation) = match effect {
        Effect::Paint { is_masked: true, .. } | Effect::PaintBehind { is_masked: true } => {
            (CompareFunction::Equal, StencilOperation::Keep)
        }
        Effect::Paint { .. } | Effect::PaintBehind { .. } => return StencilState::default(),
        Effect::Mask => (CompareFunction::Always, StencilOperation::Replace),
        Effect::Unmask => (CompareFunction::Always, StencilOperation::Zero),
    };
    let face = StencilFaceState {
        compare,
        fail_op: StencilOperation::Keep,
        depth_fail_op: operation,
        pass_op: operation,
    };
    StencilState { front: face, back: face, read_mask: STENCIL_BIT, write_mask: STENCIL_BIT }
}
