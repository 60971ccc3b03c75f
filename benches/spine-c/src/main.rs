//! Loops an animation of a Spine 4.2 JSON file, whose regions and meshes all show an image `part`.
//!
//! For each count of frames on standard input, it plays that many and prints the nanoseconds they took.
//! For the word `vertices`, it prints those of the last frame.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use rusty_spine::c::{
    SP_ATTACHMENT_MESH, SP_ATTACHMENT_REGION, spColor, spMeshAttachment, spRegionAttachment,
    spRegionAttachment_computeWorldVertices, spVertexAttachment_computeWorldVertices,
};
use rusty_spine::{AnimationState, AnimationStateData, Atlas, Physics, Skeleton, SkeletonJson};

const DT: f32 = 1.0 / 60.0;
const ATLAS: &[u8] = b"part.png\nsize: 14,6\npart\nbounds: 0,0,14,6\n";

/// What a renderer needs in every frame. Uvs and indices are constant, so they are not copied.
#[derive(Default)]
struct Drawing {
    vertices: Vec<[f32; 2]>,
    colors: Vec<[f32; 4]>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, animation] = &*std::env::args().collect::<Vec<_>>() else {
        return Err("usage: spine-c-peer SKELETON.json ANIMATION".into());
    };
    let json = std::fs::read(file)?;
    let data = Arc::new(SkeletonJson::new(Arc::new(Atlas::new(ATLAS, "")?)).read_skeleton_data(&json)?);
    let mut skeleton = Skeleton::new(Arc::clone(&data));
    let mut state = AnimationState::new(Arc::new(AnimationStateData::new(data)));
    state.set_animation_by_name(0, animation, true)?;
    let mut drawing = Drawing::default();

    for line in std::io::stdin().lines() {
        let line = line?;
        if line == "vertices" {
            println!("{:?}", drawing.vertices);
            continue;
        }
        let frames: usize = line.parse()?;
        let start = Instant::now();
        for _ in 0..frames {
            state.update(DT);
            state.apply(&mut skeleton);
            skeleton.update(DT);
            skeleton.update_world_transform(Physics::Update);
            drawing.draw(&skeleton);
            black_box(&mut drawing);
        }
        println!("{}", start.elapsed().as_nanos());
    }
    Ok(())
}

impl Drawing {
    /// Calls spine-c directly, as a C renderer would. rusty_spine's own drawers allocate for every slot.
    fn draw(&mut self, skeleton: &Skeleton) {
        self.vertices.clear();
        self.colors.clear();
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
                        spVertexAttachment_computeWorldVertices(mesh.cast(), slot, 0, numbers, out, 0, 2);
                    });
                }
            }
        }
    }

    /// # Safety
    ///
    /// `write` must fill `count` vertices.
    unsafe fn append(&mut self, count: usize, tint: spColor, own: spColor, write: impl FnOnce(*mut f32)) {
        self.vertices.reserve(count);
        write(self.vertices.spare_capacity_mut().as_mut_ptr().cast());
        // SAFETY: they are reserved and written.
        unsafe { self.vertices.set_len(self.vertices.len() + count) };
        self.colors.push([tint.r * own.r, tint.g * own.g, tint.b * own.b, tint.a * own.a]);
    }
}
