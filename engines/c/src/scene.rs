//! What a renderer uploads.

use std::ffi::c_char;
use std::mem::offset_of;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use openbone_runtime::Color;
use openbone_runtime::scene::{Masks, Scene, Step, TextLayer, Tint, Vertex};

use crate::arguments::{known_flags, lock, output, start};
use crate::instance::Player;
use crate::memory::Arena;
use crate::status::{Failure, Result, guard};
use crate::values::index;
use crate::{
    OboneBlend, OboneColor, OboneInstance, OboneMatrix, OboneRig, OboneStatus, OboneTextStyle,
    OboneVertices,
};

/// The scene leaves masks to your stencil buffer. Without this it cuts the triangles, and has no steps for masks.
pub const OBONE_SCENE_STENCIL: u32 = 1;

/// Any number of instances as one vertex buffer, one index buffer and a few steps. Keep it from frame to frame.
#[derive(Debug)]
pub struct OboneScene(Mutex<Stage>);

#[derive(Debug)]
struct Stage {
    scene: Scene,
    /// Each run of instances of one rig, with its first step.
    rigs: Vec<(usize, Arc<OboneRig>)>,
    lent: Arena,
}

impl Stage {
    fn of(scene: Option<&OboneScene>) -> Result<MutexGuard<'_, Self>> {
        lock(scene.map(|it| &it.0), "scene")
    }
}

/// A corner of a triangle, in 32 bytes. The colour to blend is `texel * light + (texel.a - texel) * dark`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs, reason = "one comment is for each pair")]
pub struct OboneVertex {
    /// In world space.
    pub x: f32,
    pub y: f32,
    /// From (0, 0) at the texture's top left to (1, 1).
    pub u: f32,
    pub v: f32,
    /// The tint, as premultiplied RGBA.
    pub light: [u8; 4],
    /// What the image's black becomes. Without shaders, leave it out.
    pub dark: [u8; 4],
    /// The image's part of the texture: the least u and v and then the greatest, in 65,535ths. With a padded atlas,
    /// leave it out.
    pub window: [u16; 4],
}

// C reads the runtime's own vertices.
const _: () = assert!(
    size_of::<OboneVertex>() == size_of::<Vertex>()
        && offset_of!(OboneVertex, x) == offset_of!(Vertex, position)
        && offset_of!(OboneVertex, u) == offset_of!(Vertex, uv)
        && offset_of!(OboneVertex, light) == offset_of!(Vertex, light)
        && offset_of!(OboneVertex, dark) == offset_of!(Vertex, dark)
        && offset_of!(OboneVertex, window) == offset_of!(Vertex, window)
);

/// A line of a text.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs, reason = "one comment is for the pair")]
pub struct OboneLine {
    /// What it says.
    pub text: *const c_char,
    /// The point of the box where the style's anchor goes, at half the height of the em.
    pub x: f64,
    pub y: f64,
}

/// A text's letters, or the outline that goes under them, for you to set and draw.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs, reason = "lists and their lengths")]
pub struct OboneTextLayer {
    pub lines: *const OboneLine,
    pub line_count: usize,
    pub style: OboneTextStyle,
    /// From the text's box, with the origin in its middle and y up, to world space.
    pub matrix: OboneMatrix,
    /// What to draw it in, with the tint.
    pub color: OboneColor,
    /// 0 for the letters. For the outline, how far it reaches beyond them, with round joins.
    pub outline_width: f64,
    /// If it is under a mask and you have no stencil, the convex polygons in which it shows. Otherwise there are none.
    pub clips: *const OboneVertices,
    pub clip_count: usize,
}

impl OboneTextLayer {
    fn new(text: &TextLayer<'_>, arena: &Arena) -> Self {
        let lines = text.lines().map(|(line, [x, y])| OboneLine { text: arena.text(line), x, y });
        let lines = arena.collect(lines);
        let clips = arena.collect(text.mask().into_iter().flatten().map(OboneVertices::from));
        Self {
            lines: start(lines),
            line_count: lines.len(),
            style: OboneTextStyle::new(text.style, arena),
            matrix: text.matrix.into(),
            color: (text.color * text.tint).into(),
            outline_width: text.outline_width,
            clips: start(clips),
            clip_count: clips.len(),
        }
    }
}

/// What a step asks of a renderer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum OboneStepKind {
    /// Draw the triangles. They wind either way, so cull none.
    Draw = 0,
    /// Set and draw `text`.
    Text = 1,
    /// Set the stencil under the triangles, and from now on draw only where it is set. Masks do not nest.
    Mask = 2,
    /// Clear the stencil under the triangles, and draw everywhere again.
    Unmask = 3,
}

/// One thing for a renderer to do.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneStep {
    /// What it is.
    pub kind: OboneStepKind,
    /// How to blend it.
    pub blend: OboneBlend,
    /// Where its triangles begin among the indices.
    pub first_index: u32,
    /// Three times the number of its triangles.
    pub index_count: u32,
    /// An index into the textures of `rig`, or -1 for plain white.
    pub texture: i32,
    /// The rig whose texture or fonts it names.
    pub rig: *const OboneRig,
    /// Null, but for a text.
    pub text: *const OboneTextLayer,
}

impl OboneStep {
    fn new(step: Step<'_>, rig: *const OboneRig, arena: &Arena) -> Self {
        let plain = |kind, indices: Range<u32>| Self {
            kind,
            blend: OboneBlend::Normal,
            first_index: indices.start,
            index_count: indices.end - indices.start,
            texture: -1,
            rig,
            text: std::ptr::null(),
        };
        match step {
            Step::Draw(batch) => Self {
                blend: batch.blend.into(),
                texture: index(batch.texture.map(|key| key.index())),
                ..plain(OboneStepKind::Draw, batch.indices)
            },
            Step::Text(text) => Self {
                blend: text.blend.into(),
                text: arena.one(OboneTextLayer::new(&text, arena)),
                ..plain(OboneStepKind::Text, 0..0)
            },
            Step::Mask(indices) => plain(OboneStepKind::Mask, indices),
            Step::Unmask(indices) => plain(OboneStepKind::Unmask, indices),
        }
    }
}

/// A scene's buffers, and what to do with them in order. Every index names a vertex, and every number is finite.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "lists and their lengths")]
pub struct OboneFrame {
    pub vertices: *const OboneVertex,
    pub vertex_count: usize,
    pub indices: *const u32,
    pub index_count: usize,
    pub steps: *const OboneStep,
    pub step_count: usize,
}

/// Makes an empty scene. `flags` is 0 or OBONE_SCENE_STENCIL.
#[unsafe(no_mangle)]
pub extern "C" fn obone_scene_new(flags: u32, scene: Option<&mut *mut OboneScene>) -> OboneStatus {
    guard(|| {
        let scene = output(scene, "scene")?;
        known_flags(flags, OBONE_SCENE_STENCIL)?;
        let masks = if flags & OBONE_SCENE_STENCIL == 0 { Masks::Clip } else { Masks::Stencil };
        let stage = Stage { scene: Scene::new(masks), rigs: Vec::new(), lent: Arena::default() };
        *scene = Box::into_raw(Box::new(OboneScene(Mutex::new(stage))));
        Ok(())
    })
}

/// Frees a scene. Null is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn obone_scene_free(scene: Option<Box<OboneScene>>) {
    _ = guard(|| {
        drop(scene);
        Ok(())
    });
}

/// Empties a scene for the next frame, and keeps its memory.
#[unsafe(no_mangle)]
pub extern "C" fn obone_scene_clear(scene: Option<&OboneScene>) -> OboneStatus {
    guard(|| {
        let mut stage = Stage::of(scene)?;
        stage.scene.clear();
        stage.rigs.clear();
        Ok(())
    })
}

/// Adds the present pose of an instance, of any rig, in front of what is there.
///
/// `tint` multiplies every colour, and its alpha fades each part. Then every colour but a text's moves towards `flash`,
/// all the way at an alpha of 1. Either may be null for none. A channel outside 0 to 1 counts as the nearer of the two.
///
/// After OBONE_STATUS_LIMIT the instance is left out, since its masks are too much work to cut.
#[unsafe(no_mangle)]
pub extern "C" fn obone_scene_add(
    scene: Option<&OboneScene>,
    instance: Option<&OboneInstance>,
    tint: Option<&OboneColor>,
    flash: Option<&OboneColor>,
) -> OboneStatus {
    guard(|| {
        let tint = tint.map(|it| it.finite("tint")).transpose()?;
        let flash = flash.map(|it| it.finite("flash")).transpose()?;
        let Stage { scene, rigs, .. } = &mut *Stage::of(scene)?;
        let Player { instance, rig, .. } = &mut *Player::of(instance)?;
        if !rigs.last().is_some_and(|(_, last)| Arc::ptr_eq(last, rig)) {
            rigs.push((scene.steps().len(), Arc::clone(rig)));
        }
        let list = instance.draw_list();
        let added = if tint.is_some() || flash.is_some() {
            let tint = Tint::new(tint.unwrap_or(Color::WHITE));
            scene.add_tinted(&list, flash.map_or(tint, |flash| tint.flash(flash, flash.a)))
        } else {
            scene.add(&list)
        };
        added.map_err(|error| Failure::new(OboneStatus::Limit, error))
    })
}

/// Gives the scene's own buffers, without a copy. They last until the next call on the scene, whatever becomes of its
/// instances.
#[unsafe(no_mangle)]
pub extern "C" fn obone_scene_get_frame(
    scene: Option<&OboneScene>,
    frame: Option<&mut OboneFrame>,
) -> OboneStatus {
    guard(|| {
        let frame = output(frame, "frame")?;
        let Stage { scene, rigs, lent } = &mut *Stage::of(scene)?;
        let arena = lent.renew();
        let steps = arena.list(scene.steps().enumerate().map(|(at, step)| {
            let (_, rig) = &rigs[rigs.partition_point(|&(first, _)| first <= at) - 1];
            OboneStep::new(step, Arc::as_ptr(rig), arena)
        }));
        *frame = OboneFrame {
            vertices: start(scene.vertices()).cast(),
            vertex_count: scene.vertices().len(),
            indices: start(scene.indices()),
            index_count: scene.indices().len(),
            steps: start(steps),
            step_count: steps.len(),
        };
        Ok(())
    })
}
