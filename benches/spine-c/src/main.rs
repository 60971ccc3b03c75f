//! Plays the animation `move` of a Spine 4.2 JSON file, whose attachments are all regions of an image `part`.
//!
//! For each count of frames on standard input, it plays that many and prints the nanoseconds they took.
//! For the word `centres`, it prints the x and y of the centre of each region.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use rusty_spine::c::{SP_ATTACHMENT_REGION, spRegionAttachment, spRegionAttachment_computeWorldVertices};
use rusty_spine::{AnimationState, AnimationStateData, Atlas, Physics, Skeleton, SkeletonJson};

const DT: f32 = 1.0 / 60.0;
const ATLAS: &[u8] = b"part.png\nsize: 14,6\npart\nbounds: 0,0,14,6\n";

/// What a renderer needs of a region in every frame. Uvs and indices are constant, so they are not copied.
#[derive(Clone, Default)]
struct Quad {
    corners: [f32; 8],
    color: [f32; 4],
}

fn main() -> Result<(), Box<dyn Error>> {
    let json = std::fs::read(std::env::args_os().nth(1).ok_or("usage: spine-c-peer SKELETON.json")?)?;
    let data = Arc::new(SkeletonJson::new(Arc::new(Atlas::new(ATLAS, "")?)).read_skeleton_data(&json)?);
    let mut skeleton = Skeleton::new(Arc::clone(&data));
    let mut state = AnimationState::new(Arc::new(AnimationStateData::new(data)));
    state.set_animation_by_name(0, "move", true)?;
    let mut quads = vec![Quad::default(); skeleton.slots_count()];

    for line in std::io::stdin().lines() {
        let line = line?;
        if line == "centres" {
            let centre = |quad: &Quad| [0, 1].map(|axis| (quad.corners[axis] + quad.corners[4 + axis]) / 2.0);
            println!("{:?}", quads.iter().map(centre).collect::<Vec<_>>());
            continue;
        }
        let frames: usize = line.parse()?;
        let start = Instant::now();
        for _ in 0..frames {
            state.update(DT);
            state.apply(&mut skeleton);
            skeleton.update_world_transform(Physics::None);
            draw(&skeleton, &mut quads);
            black_box(&mut quads);
        }
        println!("{}", start.elapsed().as_nanos());
    }
    Ok(())
}

/// Calls spine-c directly, as a C renderer would. rusty_spine's own drawers allocate for every slot.
fn draw(skeleton: &Skeleton, quads: &mut [Quad]) {
    for (index, quad) in quads.iter_mut().enumerate() {
        // SAFETY: there is a quad for each slot, the pointers are the skeleton's own, and an attachment
        // is cast only after its type is checked.
        unsafe {
            let slot = *(*skeleton.c_ptr()).drawOrder.add(index);
            let attachment = (*slot).attachment;
            if attachment.is_null() || (*attachment).type_0 != SP_ATTACHMENT_REGION {
                continue;
            }
            let region = attachment.cast::<spRegionAttachment>();
            spRegionAttachment_computeWorldVertices(region, slot, quad.corners.as_mut_ptr(), 0, 2);
            let (tint, own) = ((*slot).color, (*region).color);
            quad.color = [tint.r * own.r, tint.g * own.g, tint.b * own.b, tint.a * own.a];
        }
    }
}
