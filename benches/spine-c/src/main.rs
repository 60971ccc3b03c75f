//! Plays a scene from a Spine 4.2 JSON file, whose regions and meshes all show an image `part`.
//!
//! For each count of frames on standard input, it starts the scene again, plays one frame and then that many, and
//! prints the nanoseconds that those took. For the word `vertices`, it prints those of the last frame.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use rusty_spine::c::{
    SP_ATTACHMENT_MESH, SP_ATTACHMENT_REGION, spColor, spMeshAttachment, spRegionAttachment,
    spRegionAttachment_computeWorldVertices, spVertexAttachment_computeWorldVertices,
};
use rusty_spine::{AnimationState, AnimationStateData, Atlas, Physics, Skeleton, SkeletonJson};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str =
    "usage: spine-c-peer SKELETON.json ANIMATION [fade ANIMATION | track ANIMATION | crowd COUNT]";
const DT: f32 = 1.0 / 60.0;
const STAGGER: f32 = 0.137;
const PERIOD: usize = 600;
const FADED: f32 = 0.75;
const ATLAS: &[u8] = b"part.png\nsize: 14,6\npart\nbounds: 0,0,14,6\n";

/// What a renderer needs in every frame. Uvs and indices are constant, so they are not copied.
#[derive(Default)]
struct Drawing {
    vertices: Vec<[f32; 2]>,
    colors: Vec<[f32; 4]>,
}

/// What plays besides the one animation. `compare/scene.rs` does the same on our runtime.
enum Scene<'a> {
    Alone,
    FadeFrom(&'a str),
    SecondTrack(&'a str),
    Crowd(usize),
}

struct Actor {
    skeleton: Skeleton,
    state: AnimationState,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let (file, animation, scene) = match arguments[..] {
        [file, animation] => (file, animation, Scene::Alone),
        [file, animation, "fade", other] => (file, animation, Scene::FadeFrom(other)),
        [file, animation, "track", other] => (file, animation, Scene::SecondTrack(other)),
        [file, animation, "crowd", count] => (file, animation, Scene::Crowd(count.parse()?)),
        _ => return Err(USAGE.into()),
    };
    let reader = SkeletonJson::new(Arc::new(Atlas::new(ATLAS, "")?));
    let data = Arc::new(reader.read_skeleton_data(&std::fs::read(file)?)?);
    let mixes = Arc::new(AnimationStateData::new(Arc::clone(&data)));
    let actor = |_| Actor {
        skeleton: Skeleton::new(Arc::clone(&data)),
        state: AnimationState::new(Arc::clone(&mixes)),
    };
    let count = if let Scene::Crowd(count) = scene { count } else { 1 };
    let mut actors: Vec<Actor> = (0..count).map(actor).collect();
    let mut drawing = Drawing::default();
    let mut at = 0;

    for line in std::io::stdin().lines() {
        let line = line?;
        if line == "vertices" {
            println!("{:?}", drawing.vertices);
            continue;
        }
        let frames: usize = line.parse()?;
        for (place, actor) in actors.iter_mut().enumerate() {
            actor.start(animation, &scene, at as f32 * DT + place as f32 * STAGGER, frames)?;
        }
        at = (at + frames + 1) % PERIOD;
        frame(&mut actors, &mut drawing);
        let start = Instant::now();
        (0..frames).for_each(|_| frame(&mut actors, &mut drawing));
        println!("{}", start.elapsed().as_nanos());
    }
    Ok(())
}

fn frame(actors: &mut [Actor], drawing: &mut Drawing) {
    drawing.vertices.clear();
    drawing.colors.clear();
    for Actor { skeleton, state } in actors {
        state.update(DT);
        state.apply(skeleton);
        skeleton.update(DT);
        skeleton.update_world_transform(Physics::Update);
        drawing.draw(skeleton);
    }
    black_box(drawing);
}

impl Actor {
    fn start(&mut self, animation: &str, scene: &Scene, now: f32, frames: usize) -> Result<()> {
        let Self { skeleton, state } = self;
        state.clear_tracks();
        skeleton.set_to_setup_pose();
        if let Scene::FadeFrom(other) = scene {
            let mut entry = state.set_animation_by_name(0, other, true)?;
            entry.set_track_time(now + STAGGER);
            // As in OpenBone, its attachments show until the fade ends, unless the next animation keys them.
            // SAFETY: the entry is alive. rusty_spine's setter for this field writes another.
            unsafe { (*entry.c_ptr()).mixAttachmentThreshold = 1.0 };
            // Spine does not fade from an animation that was never applied.
            state.apply(skeleton);
        }
        {
            let mut entry = state.set_animation_by_name(0, animation, true)?;
            entry.set_track_time(now);
            entry.set_mix_duration((frames + 1) as f32 * DT / FADED);
        }
        if let Scene::SecondTrack(other) = scene {
            let mut entry = state.set_animation_by_name(1, other, true)?;
            entry.set_track_time(now + STAGGER);
            entry.set_alpha(0.5);
        }
        Ok(())
    }
}

impl Drawing {
    /// Calls spine-c directly, as a C renderer would. rusty_spine's own drawers allocate for every slot.
    fn draw(&mut self, skeleton: &Skeleton) {
        for index in 0..skeleton.slots_count() {
            // SAFETY: the pointers are the skeleton's own, an attachment is cast only after its type is checked, and
            // spine-c writes every vertex that `append` makes room for.
            unsafe {
                let slot = *(*skeleton.c_ptr()).drawOrder.add(index);
                let (attachment, tint) = ((*slot).attachment, (*slot).color);
                if attachment.is_null() || tint.a == 0.0 || (*(*slot).bone).active == 0 {
                    continue;
                }
                if (*attachment).type_0 == SP_ATTACHMENT_REGION {
                    let region = attachment.cast::<spRegionAttachment>();
                    self.append(4, tint, (*region).color, |out| {
                        spRegionAttachment_computeWorldVertices(region, slot, out, 0, 2);
                    });
                } else if (*attachment).type_0 == SP_ATTACHMENT_MESH {
                    let mesh = attachment.cast::<spMeshAttachment>();
                    let numbers = (*mesh).super_0.worldVerticesLength;
                    self.append(numbers as usize / 2, tint, (*mesh).color, |out| {
                        spVertexAttachment_computeWorldVertices(
                            mesh.cast(),
                            slot,
                            0,
                            numbers,
                            out,
                            0,
                            2,
                        );
                    });
                }
            }
        }
    }

    /// # Safety
    ///
    /// `write` must fill `count` vertices.
    unsafe fn append(
        &mut self,
        count: usize,
        tint: spColor,
        own: spColor,
        write: impl FnOnce(*mut f32),
    ) {
        self.vertices.reserve(count);
        write(self.vertices.spare_capacity_mut().as_mut_ptr().cast());
        // SAFETY: they are reserved and written.
        unsafe { self.vertices.set_len(self.vertices.len() + count) };
        self.colors.push([tint.r * own.r, tint.g * own.g, tint.b * own.b, tint.a * own.a]);
    }
}
