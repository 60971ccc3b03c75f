//! What a rig holds, as one tree of structures.

#![allow(
    missing_docs,
    reason = "a comment on each name and count would bury the others in the header"
)]

use std::ffi::c_char;

use openbone_assets::is_data_url;
use openbone_runtime::{Filter, InputKind, MachineInfo, Rig, Texture, Wrap, scene};

use crate::arguments::{output, required, start};
use crate::memory::Arena;
use crate::status::guard;
use crate::values::index;
use crate::{OboneColor, OboneRig, OboneStatus, OboneType};

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneBoneInfo {
    pub name: *const c_char,
    pub length: f64,
    /// An index into the bones, or -1.
    pub parent: i32,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneSlotInfo {
    pub name: *const c_char,
    /// The names that obone_set_attachment() takes.
    pub attachments: *const *const c_char,
    pub attachment_count: usize,
    /// An index into the bones.
    pub bone: i32,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneAnimationInfo {
    pub name: *const c_char,
    pub duration: f64,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneInputInfo {
    pub name: *const c_char,
    pub kind: OboneType,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneMachineInfo {
    pub name: *const c_char,
    pub inputs: *const OboneInputInfo,
    pub input_count: usize,
}

/// How a texture is sampled, in OpenGL's words.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub enum OboneFilter {
    Nearest = 0,
    Linear = 1,
    NearestMipmapNearest = 2,
    LinearMipmapNearest = 3,
    NearestMipmapLinear = 4,
    LinearMipmapLinear = 5,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub enum OboneWrap {
    Clamp = 0,
    Repeat = 1,
    MirroredRepeat = 2,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneTextureInfo {
    pub id: *const c_char,
    pub name: *const c_char,
    /// From the document's folder, as the document has it. Null if it is no file of its own.
    pub path: *const c_char,
    /// For obone_rig_read_asset().
    pub asset: i32,
    pub min_filter: OboneFilter,
    pub mag_filter: OboneFilter,
    pub wrap_x: OboneWrap,
    pub wrap_y: OboneWrap,
    /// Load only those that have this. The others are packed into the atlas, or never shown.
    pub is_used: bool,
    /// Whether the file's own colours are premultiplied, for a decoder of yours.
    pub is_premultiplied: bool,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneFontInfo {
    pub family: *const c_char,
    /// Like a texture's.
    pub path: *const c_char,
    pub weight: f64,
    /// For obone_rig_read_asset().
    pub asset: i32,
    pub is_italic: bool,
}

/// An audio file.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneSoundInfo {
    pub id: *const c_char,
    pub name: *const c_char,
    /// Like a texture's.
    pub path: *const c_char,
    /// 0 if the document does not know it.
    pub duration: f64,
    /// For obone_rig_read_asset().
    pub asset: i32,
}

/// A mixer's channel, as it starts.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct OboneBusInfo {
    /// Null for the master.
    pub id: *const c_char,
    pub name: *const c_char,
    pub volume: f64,
    pub is_muted: bool,
}

/// What a rig holds.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OboneRigInfo {
    pub name: *const c_char,
    /// The size of the artboard, which is the canvas that the document was made on.
    pub width: f64,
    pub height: f64,
    /// Where the skeleton's origin lies on the artboard, from its top left.
    pub origin_x: f64,
    pub origin_y: f64,
    /// All zero for a clear artboard.
    pub background: OboneColor,
    /// Parents come first.
    pub bones: *const OboneBoneInfo,
    pub bone_count: usize,
    pub slots: *const OboneSlotInfo,
    pub slot_count: usize,
    pub skins: *const *const c_char,
    pub skin_count: usize,
    pub constraints: *const *const c_char,
    pub constraint_count: usize,
    pub animations: *const OboneAnimationInfo,
    pub animation_count: usize,
    pub machines: *const OboneMachineInfo,
    pub machine_count: usize,
    pub textures: *const OboneTextureInfo,
    pub texture_count: usize,
    pub fonts: *const OboneFontInfo,
    pub font_count: usize,
    pub sounds: *const OboneSoundInfo,
    pub sound_count: usize,
    /// The first is the master, which all others go through.
    pub buses: *const OboneBusInfo,
    pub bus_count: usize,
    pub has_scripts: bool,
}

/// Describes a rig. What `info` points to lasts as long as the rig.
#[unsafe(no_mangle)]
pub extern "C" fn obone_rig_get_info(
    rig: Option<&OboneRig>,
    info: Option<&mut OboneRigInfo>,
) -> OboneStatus {
    guard(|| {
        let (info, rig) = (output(info, "info")?, required(rig, "rig")?);
        *info = rig.description.get_or_init(|| Description::of(&rig.rig)).info;
        Ok(())
    })
}

/// The `src` of each asset, by its number.
pub(crate) fn sources(rig: &Rig) -> Vec<&str> {
    let textures = rig.textures().iter().map(|it| &*it.src);
    let fonts = rig.fonts().iter().map(|it| &*it.src);
    textures.chain(fonts).chain(rig.audio().assets.iter().map(|it| &*it.src)).collect()
}

#[derive(Debug)]
pub(crate) struct Description {
    info: OboneRigInfo,
    _arena: Arena,
}

// SAFETY: The pointers lead into the arena that moves with them.
unsafe impl Send for Description {}
// SAFETY: Once made, it is only read, and the arena not at all.
unsafe impl Sync for Description {}

impl Description {
    fn of(rig: &Rig) -> Self {
        let arena = Arena::default();
        let (board, mix) = (rig.artboard(), rig.audio());
        let bones = arena.list(rig.bones().iter().map(|bone| OboneBoneInfo {
            name: arena.text(&bone.name),
            length: bone.length,
            parent: index(bone.parent.map(|parent| parent.index())),
        }));
        let slots = arena.list(rig.slot_ids().zip(rig.slots()).map(|(id, slot)| {
            let attachments = arena.collect(rig.attachments(id).map(|name| arena.text(name)));
            OboneSlotInfo {
                name: arena.text(&slot.name),
                attachments: start(attachments),
                attachment_count: attachments.len(),
                bone: index(slot.bone.index()),
            }
        }));
        let skins = arena.list(rig.skins().map(|name| arena.text(name)));
        let constraints = arena.list(rig.constraints().iter().map(|it| arena.text(&it.name)));
        let animations = rig.animations();
        let animations = arena.list(
            animations
                .map(|it| OboneAnimationInfo { name: arena.text(it.name), duration: it.duration }),
        );
        let machines = arena.list(rig.state_machines().map(|it| machine(it, &arena)));
        let mut textures = Vec::from_iter(rig.textures().iter().map(|it| texture(it, &arena)));
        scene::textures(rig).for_each(|(key, _)| textures[key.index()].is_used = true);
        let textures = arena.list(textures);
        let fonts = arena.list(rig.fonts().iter().enumerate().map(|(at, font)| OboneFontInfo {
            family: arena.text(&font.family),
            path: path(&font.src, &arena),
            weight: font.weight,
            asset: index(textures.len() + at),
            is_italic: font.italic,
        }));
        let sounds = arena.list(mix.assets.iter().enumerate().map(|(at, sound)| OboneSoundInfo {
            id: arena.text(&sound.id),
            name: arena.text(&sound.name),
            path: path(&sound.src, &arena),
            duration: sound.duration,
            asset: index(textures.len() + fonts.len() + at),
        }));
        let buses = mix.buses.iter().map(|bus| (Some(&*bus.id), &*bus.name, bus.volume, bus.muted));
        let buses = [(None, "master", mix.master, mix.muted)].into_iter().chain(buses);
        let buses = arena.collect(buses.map(|(id, name, volume, is_muted)| OboneBusInfo {
            id: arena.text_or_null(id),
            name: arena.text(name),
            volume,
            is_muted,
        }));
        let info = OboneRigInfo {
            name: arena.text(rig.name()),
            width: board.width,
            height: board.height,
            origin_x: board.origin_x,
            origin_y: board.origin_y,
            background: OboneColor::or_zero(board.background),
            bones: start(bones),
            bone_count: bones.len(),
            slots: start(slots),
            slot_count: slots.len(),
            skins: start(skins),
            skin_count: skins.len(),
            constraints: start(constraints),
            constraint_count: constraints.len(),
            animations: start(animations),
            animation_count: animations.len(),
            machines: start(machines),
            machine_count: machines.len(),
            textures: start(textures),
            texture_count: textures.len(),
            fonts: start(fonts),
            font_count: fonts.len(),
            sounds: start(sounds),
            sound_count: sounds.len(),
            buses: start(buses),
            bus_count: buses.len(),
            has_scripts: rig.has_scripts(),
        };
        Self { info, _arena: arena }
    }
}

fn path(src: &str, arena: &Arena) -> *const c_char {
    arena.text_or_null(Some(src).filter(|src| !src.is_empty() && !is_data_url(src)))
}

fn machine(machine: MachineInfo<'_>, arena: &Arena) -> OboneMachineInfo {
    let inputs = arena.list(machine.inputs.iter().map(|input| OboneInputInfo {
        name: arena.text(&input.name),
        kind: match input.kind {
            InputKind::Bool => OboneType::Bool,
            InputKind::Number => OboneType::Number,
            InputKind::Trigger => OboneType::Trigger,
            _ => OboneType::Text,
        },
    }));
    OboneMachineInfo {
        name: arena.text(machine.name),
        inputs: start(inputs),
        input_count: inputs.len(),
    }
}

fn texture(texture: &Texture, arena: &Arena) -> OboneTextureInfo {
    let [min_filter, mag_filter] = [texture.min_filter, texture.mag_filter].map(|it| match it {
        Filter::Nearest => OboneFilter::Nearest,
        Filter::MipmapNearestNearest => OboneFilter::NearestMipmapNearest,
        Filter::MipmapLinearNearest => OboneFilter::LinearMipmapNearest,
        Filter::MipmapNearestLinear => OboneFilter::NearestMipmapLinear,
        Filter::MipmapLinearLinear => OboneFilter::LinearMipmapLinear,
        _ => OboneFilter::Linear,
    });
    let [wrap_x, wrap_y] = [texture.wrap_x, texture.wrap_y].map(|it| match it {
        Wrap::Clamp => OboneWrap::Clamp,
        Wrap::Repeat => OboneWrap::Repeat,
        Wrap::MirroredRepeat => OboneWrap::MirroredRepeat,
    });
    OboneTextureInfo {
        id: arena.text(&texture.id),
        name: arena.text(&texture.name),
        path: path(&texture.src, arena),
        asset: index(texture.index),
        min_filter,
        mag_filter,
        wrap_x,
        wrap_y,
        is_used: false,
        is_premultiplied: texture.premultiplied,
    }
}
