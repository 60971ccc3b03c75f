//! A frame's buffers and draw calls.

use std::iter::repeat_n;
use std::ops::Range;

use openbone_runtime::scene::Vertex;
use wgpu::*;

use crate::pipelines::STENCIL_BIT;
use crate::plan::{Plan, Span};
use crate::{Layer, Target, View};

/// What [`Renderer::prepare`](crate::Renderer::prepare) has made ready for a pass.
///
/// Keep it from frame to frame, and it reuses its buffers. A second view in the same submission needs a second drawing,
/// since the GPU sees only what was prepared last.
#[derive(Debug)]
pub struct Drawing {
    target: Target,
    pub(crate) plan: Plan,
    /// For each call of the plan. `None` for one whose image is not loaded.
    pub(crate) bindings: Vec<Option<(RenderPipeline, BindGroup)>>,
    buffers: Option<Buffers>,
}

#[derive(Debug)]
struct Buffers {
    view: Buffer,
    view_group: BindGroup,
    vertices: Buffer,
    depths: Buffer,
    indices: Buffer,
}

/// The means to fill buffers.
pub(crate) struct Upload<'a> {
    pub device: &'a Device,
    pub queue: &'a Queue,
    pub view_layout: &'a BindGroupLayout,
    /// The most bytes of a buffer.
    pub limit: u64,
}

impl Drawing {
    /// An empty one, for passes that are like `target`. It stays with the renderer that first prepares it.
    pub fn new(target: Target) -> Self {
        Self { target, plan: Plan::default(), bindings: Vec::new(), buffers: None }
    }

    /// What it was made for.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Draws all of it over what the pass has drawn.
    ///
    /// This sets the pipeline, bind groups 0 and 1, vertex buffers 0 and 1, the index buffer, and with a stencil its
    /// reference value. It obeys the pass's viewport and scissor.
    pub fn render(&self, pass: &mut RenderPass) {
        self.render_calls(pass, 0..self.bindings.len());
    }

    /// Draws one of the groups that [`prepare_groups`](crate::Renderer::prepare_groups) was given, if there is such a one.
    pub fn render_group(&self, pass: &mut RenderPass, group: usize) {
        self.render_calls(pass, self.plan.groups.get(group).cloned().unwrap_or_default());
    }

    /// How many draw calls [`render`](Self::render) makes.
    pub fn draw_calls(&self) -> usize {
        self.bindings.iter().flatten().count()
    }

    /// How many triangles it has.
    pub fn triangles(&self) -> usize {
        self.plan.index_count / 3
    }

    fn render_calls(&self, pass: &mut RenderPass, calls: Range<usize>) {
        let Some(buffers) = self.buffers.as_ref().filter(|_| !calls.is_empty()) else { return };
        pass.set_bind_group(0, &buffers.view_group, &[]);
        pass.set_vertex_buffer(0, buffers.vertices.slice(..));
        pass.set_vertex_buffer(1, buffers.depths.slice(..));
        pass.set_index_buffer(buffers.indices.slice(..), IndexFormat::Uint32);
        if self.target.has_stencil() {
            pass.set_stencil_reference(STENCIL_BIT);
        }
        // wgpu itself passes over a pipeline or a bind group that is already set.
        for (call, binding) in self.plan.calls[calls.clone()].iter().zip(&self.bindings[calls]) {
            let Some((pipeline, page)) = binding else { continue };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, page, &[]);
            pass.draw_indexed(call.indices.clone(), 0, 0..1);
        }
    }

    /// Copies what the plan has laid out straight from the scenes into the queue's memory.
    pub(crate) fn upload(&mut self, upload: &Upload, groups: &[&[Layer]], view: &View) {
        let (plan, layers) = (&self.plan, || groups.iter().copied().flatten());
        if plan.calls.is_empty() {
            return;
        }
        let buffers = self.buffers.get_or_insert_with(|| upload.buffers());
        upload.queue.write_buffer(&buffers.view, 0, bytemuck::bytes_of(&view.clip_from_world));

        upload.fill(&mut buffers.vertices, plan.vertex_count() * size_of::<Vertex>(), |mut out| {
            let letters = bytemuck::cast_slice(&plan.letter_vertices);
            for bytes in layers().map(|layer| layer.scene.vertex_bytes()).chain([letters]) {
                take(&mut out, bytes.len()).copy_from_slice(bytes);
            }
        });

        upload.fill(&mut buffers.indices, plan.index_count * size_of::<u32>(), |mut out| {
            // Spans name the layers in order.
            let mut layers = layers().enumerate().peekable();
            for Span { layer, indices, base } in &plan.spans {
                let source = layer.map_or(&*plan.letter_indices, |layer| {
                    while layers.next_if(|&(index, _)| index < layer).is_some() {}
                    layers.peek().expect("the plan is of these layers").1.scene.indices()
                });
                let source = &source[indices.clone()];
                let mut out = take(&mut out, size_of_val(source));
                if *base == 0 {
                    out.copy_from_slice(bytemuck::cast_slice(source));
                } else {
                    write_words(out, source.iter().map(|index| (base + index).to_ne_bytes()));
                }
            }
        });

        if self.target.tests_depth() {
            upload.fill(&mut buffers.depths, plan.vertex_count() * size_of::<f32>(), |mut out| {
                let scenes = layers().map(|layer| (layer.z, layer.scene.vertices().len()));
                for (z, count) in scenes.chain(plan.letter_depths.iter().copied()) {
                    write_words(take(&mut out, 4 * count), repeat_n(z.to_ne_bytes(), count));
                }
            });
        }
    }
}

impl Upload<'_> {
    fn buffers(&self) -> Buffers {
        let view = self.buffer(size_of::<[[f32; 4]; 4]>() as u64, BufferUsages::UNIFORM);
        let view_group = self.device.create_bind_group(&BindGroupDescriptor {
            label: Some("OpenBone view"),
            layout: self.view_layout,
            entries: &[BindGroupEntry { binding: 0, resource: view.as_entire_binding() }],
        });
        // A new buffer holds zeros, which is the one z of a target without a depth test.
        let [vertices, depths, indices] =
            [BufferUsages::VERTEX, BufferUsages::VERTEX, BufferUsages::INDEX]
                .map(|usage| self.buffer(256, usage));
        Buffers { view, view_group, vertices, depths, indices }
    }

    fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        self.device.create_buffer(&BufferDescriptor {
            label: Some("OpenBone"),
            size,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Grows `buffer` to hold `bytes`, and has `write` give them.
    fn fill(&self, buffer: &mut Buffer, bytes: usize, write: impl FnOnce(WriteOnly<[u8]>)) {
        let Some(size) = BufferSize::new(bytes as u64) else { return };
        if buffer.size() < size.get() {
            *buffer = self.buffer(size.get().next_power_of_two().min(self.limit), buffer.usage());
        }
        // There is no memory only after an error, which wgpu has reported.
        if let Some(mut memory) = self.queue.write_buffer_with(buffer, 0, size) {
            write(memory.slice(..));
        }
    }
}

fn take<'a>(out: &mut WriteOnly<'a, [u8]>, bytes: usize) -> WriteOnly<'a, [u8]> {
    out.split_off(..bytes).expect("the plan has counted it")
}

fn write_words(out: WriteOnly<[u8]>, words: impl Iterator<Item = [u8; 4]>) {
    out.into_chunks().0.into_iter().zip(words).for_each(|(place, word)| place.write(word));
}
