//! Draws the players' scenes among Bevy's sprites, with the renderer of `openbone-wgpu`.

use std::mem::discriminant;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use bevy::camera::CompositingSpace;
use bevy::core_pipeline::core_2d::{CORE_2D_DEPTH_FORMAT, Transparent2d};
use bevy::diagnostic::{Diagnostic, Diagnostics, RegisterDiagnostic};
use bevy::ecs::entity::EntityHashMap;
use bevy::math::FloatOrd;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_phase::{
    Draw, DrawError, DrawFunctions, PhaseItemExtraIndex, SortedRenderPhase, TrackedRenderPass,
    ViewSortedRenderPhases,
};
use bevy::render::render_resource::{CachedRenderPipelineId, CompareFunction};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::sync_world::MainEntityHashMap;
use bevy::render::view::{ExtractedView, RenderVisibleEntities};
use bevy::render::{Extract, GpuResourceAppExt, Render, RenderApp, RenderSystems};
use openbone_runtime::Rig;
use openbone_runtime::scene::{FontsKey, Scene};
use openbone_wgpu::{Art, Drawing, Encoding, Error, Layer, Renderer, Target, View};

use crate::stage::Staged;
use crate::{OpenBoneAsset, OpenBonePlayer, OpenBonePlugin};

pub(crate) fn plugin(app: &mut App) {
    let calls = DrawCalls::default();
    app.insert_resource(calls.clone())
        .register_diagnostic(Diagnostic::new(OpenBonePlugin::DRAW_CALLS))
        .add_systems(Last, diagnose);

    let Some(app) = app.get_sub_app_mut(RenderApp) else { return };
    app.init_resource::<DrawFunctions<Transparent2d>>();
    app.world().resource::<DrawFunctions<Transparent2d>>().write().add(DrawRun);
    app.insert_resource(calls)
        .init_resource::<Extracted>()
        .init_gpu_resource::<Gpu>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(
            Render,
            (
                load.in_set(RenderSystems::PrepareAssets),
                // After all else, so that a sprite at the same z is behind a player in every frame.
                queue.after(RenderSystems::Queue).before(RenderSystems::PhaseSort),
                prepare.in_set(RenderSystems::PrepareBindGroups),
            ),
        );
}

/// Those of the last frame, shared by both worlds.
#[derive(Resource, Clone, Default, Deref)]
struct DrawCalls(Arc<AtomicUsize>);

#[derive(Resource, Default)]
struct Extracted {
    assets: Vec<OpenBoneAsset>,
    /// With its z.
    scenes: MainEntityHashMap<(Arc<Scene>, f32)>,
}

/// All that belongs to the device. Bevy makes it anew when that is lost.
#[derive(Resource)]
struct Gpu {
    renderer: Renderer,
    /// Each stays until no asset and no player has its art.
    rigs: HashMap<FontsKey, (Rig, Weak<Art>)>,
    /// By view.
    drawings: EntityHashMap<Drawing>,
}

impl FromWorld for Gpu {
    fn from_world(world: &mut World) -> Self {
        let (device, queue) = (world.resource::<RenderDevice>(), world.resource::<RenderQueue>());
        let renderer = Renderer::new(device.wgpu_device(), queue);
        Self { renderer, rigs: default(), drawings: default() }
    }
}

fn diagnose(mut diagnostics: Diagnostics, calls: Res<DrawCalls>) {
    diagnostics
        .add_measurement(&OpenBonePlugin::DRAW_CALLS, || calls.load(Ordering::Relaxed) as f64);
}

fn extract(
    mut extracted: ResMut<Extracted>,
    assets: Extract<Res<Assets<OpenBoneAsset>>>,
    players: Extract<
        Query<(Entity, &Staged, &GlobalTransform, &ViewVisibility), With<OpenBonePlayer>>,
    >,
) {
    extracted.assets.clear();
    extracted.assets.extend(assets.iter().map(|(_, asset)| asset.clone()));
    extracted.scenes.clear();
    for (entity, staged, transform, _) in players.iter().filter(|(.., it)| it.get()) {
        let scene = (Arc::clone(staged.scene()), transform.translation().z);
        extracted.scenes.insert(entity.into(), scene);
    }
}

fn load(mut gpu: ResMut<Gpu>, extracted: Res<Extracted>) {
    let Gpu { renderer, rigs, .. } = &mut *gpu;
    rigs.extract_if(|_, (_, art)| art.strong_count() == 0)
        .for_each(|(_, (rig, _))| renderer.unload(&rig));
    for asset in &extracted.assets {
        rigs.entry(FontsKey::of(asset.rig())).or_insert_with(|| {
            renderer.load(&asset.art).unwrap_or_else(|error| error!("{}: {error}", asset.name));
            (asset.rig().clone(), Arc::downgrade(&asset.art))
        });
    }
}

fn queue(
    extracted: Res<Extracted>,
    functions: Res<DrawFunctions<Transparent2d>>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent2d>>,
    views: Query<(Entity, &ExtractedView, &RenderVisibleEntities)>,
) {
    let draw_function = functions.read().id::<DrawRun>();
    for (view_entity, view, visible) in &views {
        let phase = phases.get_mut(&view.retained_view_entity);
        let Some((phase, visible)) = phase.zip(visible.get::<OpenBonePlayer>()) else { continue };
        // At one z, this is the order that stays.
        let mut visible = Vec::from_iter(visible.iter_visible().map(|(_, &entity)| entity));
        visible.sort_unstable_by_key(|entity| entity.index_u32());
        for entity in visible {
            let Some(&(_, z)) = extracted.scenes.get(&entity) else { continue };
            phase.add_transient(Transparent2d {
                sort_key: FloatOrd(z),
                // A player has no entity in the render world. The view's keeps it apart from a sprite of its entity.
                entity: (view_entity, entity),
                pipeline: CachedRenderPipelineId::INVALID,
                draw_function,
                batch_range: 0..0,
                extracted_index: 0,
                extra_index: PhaseItemExtraIndex::None,
                indexed: true,
            });
        }
    }
}

fn prepare(
    mut gpu: ResMut<Gpu>,
    extracted: Res<Extracted>,
    functions: Res<DrawFunctions<Transparent2d>>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent2d>>,
    views: Query<(Entity, &ExtractedView, &ExtractedCamera, &Msaa)>,
    calls: Res<DrawCalls>,
    mut last_error: Local<Option<Error>>,
) {
    let Gpu { renderer, drawings, .. } = &mut *gpu;
    drawings.retain(|&view, _| views.contains(view));
    let draw_function = functions.read().id::<DrawRun>();
    for (entity, view, camera, msaa) in &views {
        let Some(phase) = phases.get_mut(&view.retained_view_entity) else { continue };
        let runs = runs(phase, |item| {
            let (scene, z) = extracted.scenes.get(&item.entity.1)?;
            (item.draw_function == draw_function).then_some(Layer { scene, z: *z })
        });

        let target = target(view, camera, msaa);
        let drawing = drawings.entry(entity).or_insert_with(|| Drawing::new(target));
        if *drawing.target() != target {
            *drawing = Drawing::new(target);
        }
        let clip_from_world = view
            .clip_from_world
            .unwrap_or_else(|| view.clip_from_view * view.world_from_view.to_matrix().inverse());
        let view = View {
            size: view.viewport.zw().into(),
            clip_from_world: clip_from_world.to_cols_array_2d(),
        };
        match renderer.prepare_groups(
            drawing,
            &Vec::from_iter(runs.iter().map(Vec::as_slice)),
            &view,
        ) {
            // `load` has said why.
            Ok(()) | Err(Error::NotLoaded) => {}
            Err(error) => {
                if last_error.as_ref().map(discriminant) != Some(discriminant(&error)) {
                    error!("cannot draw all of the OpenBone players: {error}");
                }
                *last_error = Some(error);
            }
        }
    }
    calls.store(drawings.values().map(Drawing::draw_calls).sum(), Ordering::Relaxed);
    renderer.take_warnings().iter().for_each(|warning| warn!("{warning}"));
}

/// The players that follow each other with nothing between them. The first item of each run is set to draw all of it.
fn runs<'a>(
    phase: &mut SortedRenderPhase<Transparent2d>,
    layer_of: impl Fn(&Transparent2d) -> Option<Layer<'a>>,
) -> Vec<Vec<Layer<'a>>> {
    let (mut runs, mut index) = (Vec::new(), 0);
    while index < phase.items.len() {
        let run = Vec::from_iter(phase.items[index..].values().map_while(&layer_of));
        let first = &mut phase.items[index];
        index += run.len().max(1);
        if !run.is_empty() {
            (first.extracted_index, first.batch_range) = (runs.len(), 0..run.len() as u32);
            runs.push(run);
        }
    }
    runs
}

fn target(view: &ExtractedView, camera: &ExtractedCamera, msaa: &Msaa) -> Target {
    Target {
        format: view.target_format,
        encoding: match camera.compositing_space {
            Some(CompositingSpace::Srgb) => Encoding::Srgb,
            Some(CompositingSpace::Oklab) => Encoding::Oklab,
            Some(CompositingSpace::Linear) | None => Encoding::Linear,
        },
        samples: msaa.samples(),
        // As for sprites, an opaque mesh hides what is behind it.
        depth_stencil: Some(CORE_2D_DEPTH_FORMAT),
        depth_compare: CompareFunction::GreaterEqual,
    }
}

struct DrawRun;

impl Draw<Transparent2d> for DrawRun {
    fn draw<'w>(
        &mut self,
        world: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        view: Entity,
        item: &Transparent2d,
    ) -> Result<(), DrawError> {
        if let Some(drawing) = world.resource::<Gpu>().drawings.get(&view) {
            drawing.render_group(pass.wgpu_pass(), item.extracted_index);
        }
        Ok(())
    }
}
