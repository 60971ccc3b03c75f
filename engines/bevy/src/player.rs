//! The component that plays a rig.

use std::fmt::Display;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{VisibilityClass, add_visibility_class};
use bevy::prelude::*;
use openbone_runtime::scene::Playing;
use openbone_runtime::{Affine, Instance};

use crate::OpenBoneAsset;
use crate::stage::Staged;

/// How many different troubles of one player are logged.
const MAX_WARNINGS: usize = 16;

/// Plays a document at this entity's [`Transform`], with one of its units for each of the world's.
///
/// It starts the document's first state machine, or else loops its first animation. From then on, control it through
/// its [instance](Self::instance_mut). A clone starts afresh.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Default, Clone, Debug)]
#[require(Transform, Visibility, VisibilityClass, Aabb, Staged)]
#[component(on_add = add_visibility_class::<Self>)]
pub struct OpenBonePlayer {
    /// What it plays. With another document, it starts again.
    pub asset: Handle<OpenBoneAsset>,
    /// Multiplies the frame's time. 0 pauses it.
    pub speed: f32,
    /// Multiplies all of its colours. The alpha fades each part.
    pub color: Color,
    /// Covers all but its texts, as far as the alpha says: for the flash of a hit.
    pub flash: Color,
    /// Multiplies the volume of its sounds.
    pub volume: f32,
    animation: Option<String>,
    state_machine: Option<String>,
    skins: Vec<String>,
    runs_scripts: bool,
    #[reflect(ignore, clone)]
    pub(crate) live: Slot,
}

/// Empty in a clone, since running scripts cannot be cloned.
#[derive(Debug, Default, Deref, DerefMut)]
pub(crate) struct Slot(Option<Live>);

impl Clone for Slot {
    fn clone(&self) -> Self {
        Self(None)
    }
}

/// What a player has once its asset has loaded.
#[derive(Debug)]
pub(crate) struct Live {
    entity: Entity,
    pub instance: Instance,
    pub asset: OpenBoneAsset,
    /// Whether physics is not to feel the next change of place.
    pub is_teleporting: bool,
    warned: Vec<String>,
}

impl Default for OpenBonePlayer {
    fn default() -> Self {
        Self::new(Handle::default())
    }
}

impl OpenBonePlayer {
    /// It shows nothing until the asset has loaded.
    pub fn new(asset: Handle<OpenBoneAsset>) -> Self {
        Self {
            asset,
            speed: 1.0,
            color: Color::WHITE,
            flash: Color::NONE,
            volume: 1.0,
            animation: None,
            state_machine: None,
            skins: Vec::new(),
            runs_scripts: true,
            live: Slot::default(),
        }
    }

    /// Starts with this animation, in a loop.
    pub fn with_animation(self, name: impl Into<String>) -> Self {
        Self { animation: Some(name.into()), state_machine: None, ..self }
    }

    /// Starts with this state machine.
    pub fn with_state_machine(self, name: impl Into<String>) -> Self {
        Self { animation: None, state_machine: Some(name.into()), ..self }
    }

    /// Starts in this skin, over those that it was given before.
    pub fn with_skin(mut self, name: impl Into<String>) -> Self {
        self.skins.push(name.into());
        self
    }

    /// Sets its [`speed`](Self::speed).
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets its [`color`](Self::color).
    pub fn with_color(self, color: impl Into<Color>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// Plays the document as if it had no scripts.
    pub fn without_scripts(self) -> Self {
        Self { runs_scripts: false, ..self }
    }

    /// The runtime's instance, from [`OpenBoneReady`](crate::OpenBoneReady) on. Its positions are in Bevy's world.
    pub fn instance(&self) -> Option<&Instance> {
        self.live.as_ref().map(|live| &live.instance)
    }

    /// The same, to play animations, set inputs, swap attachments and so on.
    ///
    /// The plugin advances it and drains its queues. In each frame it also replaces the instance's transform, even a
    /// restored one, by the entity's.
    pub fn instance_mut(&mut self) -> Option<&mut Instance> {
        self.live.as_mut().map(|live| &mut live.instance)
    }

    /// Keeps physics and particles from feeling this frame's change of the [`Transform`], here and in the players
    /// among its descendants.
    pub fn teleport(&mut self) {
        if let Some(live) = self.live.as_mut() {
            live.is_teleporting = true;
        }
    }

    /// Makes the instance, and tells whether it goes on from the last one. That takes the same document, as after a
    /// change to an image alone.
    pub(crate) fn start(&mut self, entity: Entity, asset: &OpenBoneAsset) -> bool {
        let rig = asset.rig();
        let instance =
            if self.runs_scripts { Instance::new(rig) } else { Instance::without_scripts(rig) };
        let (asset, warned) = (asset.clone(), Vec::new());
        let mut live = Live { entity, instance, asset, is_teleporting: true, warned };
        let is_resumed =
            self.instance().is_some_and(|last| live.instance.restore(&last.save()).is_ok());
        if !is_resumed {
            if !self.skins.is_empty() {
                let dressed = live.instance.set_skins(&self.skins);
                live.check(dressed);
            }
            let first =
                Playing::choose(rig, self.animation.as_deref(), self.state_machine.as_deref());
            let started = first.map_or(Ok(()), |first| first.start(&mut live.instance, true));
            live.check(started);
        }
        *self.live = Some(live);
        is_resumed
    }
}

impl Live {
    /// Puts the instance where `transform` shows it from the front.
    pub fn place(&mut self, transform: &GlobalTransform) {
        let matrix = transform.affine();
        let [[a, c], [b, d], [x, y]] = [matrix.x_axis, matrix.y_axis, matrix.translation]
            .map(|column| [column.x, column.y].map(f64::from));
        let place = Affine { a, b, c, d, x, y };
        // When a character turns round, what it holds jumps to its other side.
        let has_flipped = determinant(place) * determinant(self.instance.transform()) < 0.0;
        let placed = if self.is_teleporting || has_flipped {
            self.instance.teleport(place)
        } else {
            self.instance.set_transform(place)
        };
        self.check(placed);
    }

    /// From the world to the entity's own space, unless its scale is 0.
    pub fn local_from_world(&self) -> Option<Affine> {
        let place = self.instance.transform();
        determinant(place).is_normal().then(|| place.inverse())
    }

    pub fn check(&mut self, outcome: Result<(), impl Display>) {
        outcome.unwrap_or_else(|error| self.warn(error));
    }

    /// Logs each trouble once, since most come again in every frame.
    pub fn warn(&mut self, trouble: impl Display) {
        if self.warned.len() < MAX_WARNINGS {
            let trouble = trouble.to_string();
            if !self.warned.contains(&trouble) {
                warn!(entity = %self.entity, "{}: {trouble}", self.asset.name);
                self.warned.push(trouble);
            }
        }
    }
}

pub(crate) fn determinant(matrix: Affine) -> f64 {
    matrix.a * matrix.d - matrix.b * matrix.c
}
