//! Reading an instance: its pose, what to draw, and what happened.

use std::cell::Cell;

use super::{Instance, Lookup};
use crate::draw::hit;
use crate::frame::State;
use crate::handle::{BoneHandle, SlotHandle};
use crate::pose::marks;
use crate::rig::attachment::Kind;
use crate::rig::skeleton::Look;
use crate::{
    Affine, AudioCommand, BoundingBoxes, Color, DrawList, Error, Event, Report, ScriptHost,
    Transform,
};

/// A bone in the current pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bone {
    /// From the bone's space to world space, with the constraints and the [transform](Instance::set_transform) in it.
    pub world: Affine,
    /// The pose in its parent's space, before constraints.
    pub local: Transform,
    /// False for a bone that belongs to another skin. Its world matrix is then the last one it had.
    pub active: bool,
}

/// A slot in the current pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slot<'a> {
    /// The attachment name that it has on, whether or not a skin has such an attachment.
    pub attachment: Option<&'a str>,
    /// The tint.
    pub color: Color,
    /// For a two-colour tint, what an image's black becomes.
    pub dark: Option<Color>,
}

/// # Drawing
impl<H: ScriptHost> Instance<H> {
    /// What to draw for the current pose. It is built at the first call after a change.
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// let mut triangles = 0;
    /// for item in lamp.draw_list() {
    ///     // Bind `item.texture()`, set `item.blend()` and `item.color()`, and submit these:
    ///     let (vertices, uvs, indices) = (item.vertices(), item.uvs(), item.indices());
    ///     triangles += indices.len() / 3;
    /// }
    /// assert_eq!(triangles, 32);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn draw_list(&mut self) -> DrawList<'_> {
        self.state.draw_list()
    }

    /// The draw list that [`draw_list`](Self::draw_list) built, unless the instance has changed since. It needs no `mut`,
    /// so it can be read beside the bones, or by a renderer that shares the instance.
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// lamp.draw_list();
    /// for item in lamp.built_draw_list().unwrap() {
    ///     let bone = lamp.bone(rig.slots()[item.slot()].bone)?;
    /// }
    /// lamp.advance(0.1)?;
    /// assert!(lamp.built_draw_list().is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn built_draw_list(&self) -> Option<DrawList<'_>> {
        let State { rig, pose, draw_buffers, is_drawn, .. } = &self.state;
        is_drawn.then(|| DrawList::new(&rig.0, pose, draw_buffers))
    }
}

/// # The pose
impl<H: ScriptHost> Instance<H> {
    /// One bone.
    pub fn bone(&self, bone: impl Lookup<BoneHandle>) -> Result<Bone, Error> {
        Ok(self.state.bone(bone.look_up(self.rig())?))
    }

    /// Every bone, in the order of [`Rig::bones`](crate::Rig::bones).
    pub fn bones(&self) -> impl ExactSizeIterator<Item = Bone> {
        self.state.unposed.hit();
        probed!(marks::bones(&self.state.pose, &self.rig().0));
        self.rig().bone_ids().map(|bone| self.state.bone(bone))
    }

    /// One slot.
    pub fn slot(&self, slot: impl Lookup<SlotHandle>) -> Result<Slot<'_>, Error> {
        Ok(self.state.slot(slot.look_up(self.rig())?))
    }

    /// Every slot, in the order of [`Rig::slots`](crate::Rig::slots).
    pub fn slots(&self) -> impl ExactSizeIterator<Item = Slot<'_>> {
        probed!(marks::slots(&self.state.pose, &self.rig().0));
        self.rig().slot_ids().map(|slot| self.state.slot(slot))
    }

    /// If a slot shows a point attachment, the matrix whose origin is that point and whose x axis is its direction.
    pub fn point(&self, slot: impl Lookup<SlotHandle>) -> Result<Option<Affine>, Error> {
        let slot = slot.look_up(self.rig())?.id;
        let (rig, pose) = (&self.rig().0, &self.state.pose);
        let shown = pose.attachment(slot).map(|id| &rig.wardrobe.attachments[id].kind);
        let Some(&Kind::Point(placement)) = shown else { return Ok(None) };
        Ok(Some(pose.in_world(pose.bones.world[rig.slots.info[slot].bone] * placement)))
    }

    /// The bounding-box attachments that slots show now, for collision queries.
    pub fn bounding_boxes(&self) -> BoundingBoxes {
        let mut boxes = BoundingBoxes::default();
        self.update_bounding_boxes(&mut boxes);
        boxes
    }

    /// Like [`bounding_boxes`](Self::bounding_boxes) for every frame: it reuses the memory of `boxes`.
    pub fn update_bounding_boxes(&self, boxes: &mut BoundingBoxes) {
        boxes.update(&self.rig().0, &self.state.pose);
    }

    /// The area in which listeners take a slot to be hit: a bounding box of the slot, even if it shows something else,
    /// or failing that the outline of what it shows.
    pub fn hit_polygon(
        &self,
        slot: impl Lookup<SlotHandle>,
    ) -> Result<Option<Vec<[f32; 2]>>, Error> {
        let slot = slot.look_up(self.rig())?.id;
        let mut polygon = Vec::new();
        let has_area = hit::area(&self.rig().0, &self.state.pose, slot, &mut polygon);
        self.state.pose.take_to_world(&mut polygon);
        Ok(has_area.then_some(polygon))
    }

    /// Whether a point is in the [hit area](Self::hit_polygon) of a slot whose bone is active.
    pub fn hit_test(&self, slot: impl Lookup<SlotHandle>, x: f64, y: f64) -> Result<bool, Error> {
        let slot = slot.look_up(self.rig())?.id;
        let (rig, pose) = (&self.rig().0, &self.state.pose);
        let Some(point) = pose.in_skeleton([x, y]) else { return Ok(false) };
        thread_local! {
            /// Kept so that a test allocates nothing. A thread that is ending has none.
            static AREA: Cell<Vec<[f32; 2]>> = const { Cell::new(Vec::new()) };
        }
        let mut area = AREA.try_with(Cell::take).unwrap_or_default();
        let is_hit = hit::test(rig, pose, slot, point, &mut area);
        _ = AREA.try_with(|kept| kept.set(area));
        Ok(is_hit)
    }
}

/// # What happened
///
/// Each of these queues holds what came since it was last drained, oldest first. One that is never drained does not
/// grow for ever: see [`Limits::backlog`](crate::Limits::backlog).
impl<H: ScriptHost> Instance<H> {
    /// Takes the events that keys, listeners and scripts fired.
    ///
    /// The iterator borrows the instance, so collect the events in order to answer them with calls:
    ///
    /// ```
    /// # use openbone_runtime::{Instance, Rig};
    /// # let rig = Rig::from_bytes(include_bytes!("../../examples/lamp.obone"))?;
    /// # let mut lamp = Instance::new(&rig);
    /// # lamp.play("sway", true)?;
    /// lamp.advance(2.0)?;
    /// for _event in Vec::from_iter(lamp.drain_events()) {
    ///     lamp.play("nod", false)?;
    /// }
    /// assert_eq!(lamp.track(0).unwrap().animation, "nod");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> {
        rule!("event.crossing", if !self.state.outbox.events.is_empty());
        self.state.outbox.events.drain(..)
    }

    /// Takes the commands for the host's audio library.
    pub fn drain_audio(&mut self) -> impl ExactSizeIterator<Item = AudioCommand> {
        self.state.outbox.audio.drain(..)
    }

    /// Takes the state machine's reports, and those of what the instance had to drop.
    pub fn drain_reports(&mut self) -> impl ExactSizeIterator<Item = Report> {
        self.state.outbox.drain_reports(&self.state.rig.0)
    }
}

impl State {
    fn bone(&self, bone: BoneHandle) -> Bone {
        let bones = &self.pose.bones;
        Bone {
            world: self.pose.in_world(bones.world[bone]),
            local: bones.local[bone],
            active: self.pose.outfit.active_bones[bone],
        }
    }

    fn slot(&self, slot: SlotHandle) -> Slot<'_> {
        let slot = slot.id;
        let Look { color, dark, .. } = *self.pose.slots.look(slot);
        Slot { attachment: self.pose.attachment_name(&self.rig.0, slot), color, dark }
    }
}
