//! A document compiled for playing: ids resolved to indices, colours parsed, shapes triangulated, keys laid out flat.

pub(crate) mod animation;
pub(crate) mod atlas;
pub(crate) mod attachment;
mod compile;
pub(crate) mod constraint;
pub(crate) mod coordinates;
pub(crate) mod emitter;
pub(crate) mod input;
pub(crate) mod layer;
pub(crate) mod lineage;
pub(crate) mod machine;
mod marks;
pub(crate) mod mesh;
mod names;
pub(crate) mod outfit;
pub(crate) mod outline;
pub(crate) mod read;
pub(crate) mod rhythm;
pub(crate) mod schedule;
pub(crate) mod skeleton;
pub(crate) mod skin;
pub(crate) mod sound;
pub(crate) mod texture;
pub(crate) mod timeline;
pub(crate) mod verbatim;
pub(crate) mod weights;
pub(crate) mod workload;

use std::fmt;
use std::sync::Arc;

pub(crate) use compile::RigData;

use crate::format::Node;
use crate::handle::{
    AnimationHandle, BoneHandle, ConstraintHandle, InputHandle, SkinHandle, SlotHandle,
};
use crate::ids::{BoneId, ConstraintId, Id, MachineId, SlotId};
use crate::{
    AudioMix, BoneInfo, Color, ConstraintInfo, Document, Font, InputInfo, Limits, LoadError,
    SlotInfo, Texture,
};

/// A document that is ready to play. Any number of [`Instance`](crate::Instance)s share one, on any thread.
///
/// It never changes, and a clone is another handle to the same data.
///
/// ```
/// # use openbone_runtime::Rig;
/// # let bytes = include_bytes!("../../examples/lamp.obone");
/// let rig = Rig::from_bytes(bytes)?;
/// for animation in rig.animations() {
///     println!("{}: {} s", animation.name, animation.duration);
/// }
/// assert_eq!(rig.bones()[rig.find_bone("arm").unwrap()].length, 80.0);
/// # Ok::<(), openbone_runtime::LoadError>(())
/// ```
#[derive(Clone)]
pub struct Rig(pub(crate) Arc<RigData>);

impl Rig {
    /// Loads an `.obone` or `.obonb` file, whichever the bytes are, under the default [`Limits`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        Self::new(&Document::from_bytes(bytes)?)
    }

    /// Compiles a document under the default [`Limits`].
    ///
    /// What the reference plays is accepted, references to missing things and numbers in quotes included. A value
    /// that cannot be played is an error that gives its JSON path.
    pub fn new(document: &Document) -> Result<Self, LoadError> {
        Self::with_limits(document, &Limits::default())
    }

    /// Like [`Rig::new`] under other limits, which then hold for the rig's instances too.
    pub fn with_limits(document: &Document, limits: &Limits) -> Result<Self, LoadError> {
        Ok(Self(Arc::new(compile::compile(document.root(), limits)?)))
    }

    /// The document's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The canvas on which the document was made.
    pub fn artboard(&self) -> Artboard {
        self.0.artboard
    }

    /// The bones in document order, parents first.
    pub fn bones(&self) -> &[BoneInfo] {
        &self.0.bones.info
    }

    /// The slots in their setup draw order, back to front. A slot whose bone is missing is not among them.
    pub fn slots(&self) -> &[SlotInfo] {
        &self.0.slots.info
    }

    /// The id of each of the [bones](Self::bones), in their order.
    pub fn bone_ids(&self) -> impl ExactSizeIterator<Item = BoneHandle> + use<> {
        let key = self.0.key;
        BoneId::all(self.bones().len()).map(move |bone| key.bone(bone))
    }

    /// The id of each of the [slots](Self::slots), in their order.
    pub fn slot_ids(&self) -> impl ExactSizeIterator<Item = SlotHandle> + use<> {
        let key = self.0.key;
        SlotId::all(self.slots().len()).map(move |slot| key.slot(slot))
    }

    /// The bone with this id, or else the first with this name.
    pub fn find_bone(&self, name: &str) -> Option<BoneHandle> {
        self.0.bones.directory.find(name).map(|bone| self.0.key.bone(bone))
    }

    /// The slot with this id, or else the first with this name.
    pub fn find_slot(&self, name: &str) -> Option<SlotHandle> {
        self.0.slots.directory.find(name).map(|slot| self.0.key.slot(slot))
    }

    /// The constraints of all kinds.
    pub fn constraints(&self) -> &[ConstraintInfo] {
        &self.0.constraints.info
    }

    /// The id of each of the [constraints](Self::constraints), in their order.
    pub fn constraint_ids(&self) -> impl ExactSizeIterator<Item = ConstraintHandle> + use<> {
        let key = self.0.key;
        ConstraintId::all(self.constraints().len()).map(move |it| key.constraint(it))
    }

    /// The constraint with this id, or else the first with this name.
    pub fn find_constraint(&self, name: &str) -> Option<ConstraintHandle> {
        self.0.constraints.directory.find(name).map(|it| self.0.key.constraint(it))
    }

    /// The first skin with this id or name.
    pub fn find_skin(&self, name: &str) -> Option<SkinHandle> {
        self.0.skin_directory.find(name).map(|skin| self.0.key.skin(skin))
    }

    /// The first animation with this id or name. Its [index](AnimationHandle::index) counts [`Self::animations`].
    pub fn find_animation(&self, name: &str) -> Option<AnimationHandle> {
        self.0.animation_directory.find(name).map(|it| self.0.key.animation(it))
    }

    /// The first state machine with this id or name. An empty name means the document's first.
    pub fn find_state_machine(&self, name: &str) -> Option<MachineInfo<'_>> {
        self.state_machines().nth(self.find_machine_id(name)?.index())
    }

    pub(crate) fn find_machine_id(&self, name: &str) -> Option<MachineId> {
        match name {
            "" => MachineId::all(self.0.machines.len()).next(),
            name => self.0.machine_directory.find(name),
        }
    }

    /// The attachment names that the document mentions for a slot, in any skin or key. None for another rig's slot.
    pub fn attachments(&self, slot: SlotHandle) -> impl Iterator<Item = &str> {
        let RigData { key, slots, entries, .. } = &*self.0;
        let slot = (slot.owner == *key).then(|| slots.info[slot].canonical);
        slot.into_iter().flat_map(|slot| entries.of_slot(slot)).map(|it| &*entries.list[it].name)
    }

    /// The names of the skins. The first is the default skin, which fills in what the others lack.
    pub fn skins(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.wardrobe.skins.iter().map(|skin| &*skin.name)
    }

    /// The animations.
    pub fn animations(&self) -> impl ExactSizeIterator<Item = AnimationInfo<'_>> {
        self.0.animations.iter().map(|it| AnimationInfo {
            id: &it.id,
            name: &it.name,
            duration: it.duration,
            export: it.export,
        })
    }

    /// The state machines.
    pub fn state_machines(&self) -> impl ExactSizeIterator<Item = MachineInfo<'_>> {
        self.0.machines.iter().map(|machine| MachineInfo {
            name: &machine.name,
            inputs: &machine.inputs.info,
            table: &machine.inputs,
        })
    }

    /// Whether the document has scripts.
    pub fn has_scripts(&self) -> bool {
        !self.0.scripts.is_empty()
    }

    /// Every texture that a draw item may name: the images, the atlas pages, and the particle dot.
    pub fn textures(&self) -> &[Texture] {
        &self.0.textures
    }

    /// The font files that the document carries.
    pub fn fonts(&self) -> &[Font] {
        &self.0.fonts
    }

    /// The audio files and buses.
    pub fn audio(&self) -> &AudioMix {
        &self.0.audio.mix
    }
}

impl fmt::Debug for Rig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rig")
            .field("name", &self.name())
            .field("bones", &self.bones().len())
            .finish_non_exhaustive()
    }
}

/// What a rig knows about an animation.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AnimationInfo<'a> {
    /// The id, which tells apart animations of one name.
    pub id: &'a str,
    /// The name.
    pub name: &'a str,
    /// The length in seconds.
    pub duration: f64,
    /// False for a helper that exports leave out unless asked for it.
    pub export: bool,
}

/// What a rig knows about a state machine.
#[derive(Clone, Copy)]
pub struct MachineInfo<'a> {
    /// The name.
    pub name: &'a str,
    /// The inputs.
    pub inputs: &'a [InputInfo],
    table: &'a input::Inputs,
}

impl MachineInfo<'_> {
    /// The first input with this id or name.
    pub fn find_input(&self, name: &str) -> Option<InputHandle> {
        self.table.directory.find(name).map(|input| self.table.key.input(input))
    }
}

impl fmt::Debug for MachineInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MachineInfo")
            .field("name", &self.name)
            .field("inputs", &self.inputs)
            .finish()
    }
}

/// The canvas on which a document was made. Its pixels count from the top left, with y down.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Artboard {
    /// The width in pixels.
    pub width: f64,
    /// The height in pixels.
    pub height: f64,
    /// Where the skeleton's origin lies, from the left.
    pub origin_x: f64,
    /// Where the skeleton's origin lies, from the top.
    pub origin_y: f64,
    /// None for a transparent one.
    pub background: Option<Color>,
    /// The frame rate that the author worked at. It has no effect on playing.
    pub fps: f64,
}

impl Artboard {
    /// A point of the artboard in skeleton space, where y is up.
    pub fn to_skeleton(&self, x: f64, y: f64) -> [f64; 2] {
        [x - self.origin_x, self.origin_y - y]
    }

    /// A point of skeleton space on the artboard.
    pub fn from_skeleton(&self, x: f64, y: f64) -> [f64; 2] {
        [x + self.origin_x, self.origin_y - y]
    }

    fn read(document: Node<'_>) -> read::Result<Self> {
        let number = |key, default| document.get(key).hint(default);
        Ok(Self {
            width: number("width", 0.0),
            height: number("height", 0.0),
            origin_x: number("originX", 0.0),
            origin_y: number("originY", 0.0),
            background: document.get("background").optional_color()?,
            fps: number("fps", 30.0),
        })
    }
}
