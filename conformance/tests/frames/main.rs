//! What a game relies on from frame to frame, checked on every document of the suite.

mod rollback;
mod transform;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use openbone_runtime::scene::{Masks, Scene};
use openbone_runtime::{
    Affine, AudioCommand, BoneProperty, BoundingBoxes, Color, Error, Instance, InstructionSet, Rig,
    RootMotion,
};

const DT: f64 = 1.0 / 60.0;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

/// Counts each thread's allocations. Growing a block counts too, since that goes through `alloc`.
struct Counting;

#[allow(unsafe_code, reason = "an allocator is unsafe to implement")]
// SAFETY: every call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller keeps to this method's contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `alloc` above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// An instance for each animation and each state machine of each document, with a name for messages.
fn playing_instances() -> Vec<(String, Instance)> {
    let mut instances = Vec::new();
    for (path, bytes) in
        openbone_conformance::FILES.iter().filter(|(path, _)| path.contains("fixtures/"))
    {
        let rig = Rig::from_bytes(bytes).unwrap_or_else(|error| panic!("{path}: {error}"));
        for animation in rig.animations() {
            let mut instance = Instance::without_scripts(&rig);
            instance.play(animation.name, true).unwrap();
            instances.push((format!("{path}, animation {}", animation.name), instance));
        }
        for machine in rig.state_machines() {
            let mut instance = Instance::without_scripts(&rig);
            instance.use_state_machine(machine.name).unwrap();
            instances.push((format!("{path}, state machine {}", machine.name), instance));
        }
    }
    assert!(instances.len() > 100);
    instances
}

/// Plays a frame, and gives the number of looping sounds that it started, less the sounds that it stopped.
fn frame(instance: &mut Instance) -> isize {
    instance.advance(DT).unwrap();
    instance.draw_list();
    instance.drain_events().for_each(drop);
    instance.drain_reports().for_each(drop);
    let change = |command| match command {
        AudioCommand::Play(play) => isize::from(play.looping),
        AudioCommand::Stop { .. } => -1,
        _ => 0,
    };
    instance.drain_audio().map(change).sum()
}

/// All that the next frames give. `Debug` writes a float with enough digits to tell it from any other.
fn transcript(instance: &mut Instance, frames: usize) -> String {
    (0..frames).for_each(|_| instance.advance(DT).unwrap());
    let happened: (Vec<_>, Vec<_>, Vec<_>) = (
        instance.drain_events().collect(),
        instance.drain_audio().collect(),
        instance.drain_reports().collect(),
    );
    let pose = format!(
        "{:?} {:?}",
        instance.bones().collect::<Vec<_>>(),
        instance.slots().collect::<Vec<_>>()
    );
    let drawn: Vec<_> =
        instance.draw_list().iter().map(|item| (item, item.vertex_colors(), item.text())).collect();
    format!("{happened:?} {pose} {drawn:?}")
}

#[test]
fn the_allocator_counts() {
    assert_eq!(allocations_in(|| drop(std::hint::black_box(vec![0_u8; 16]))), 1);
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let allocates = |(name, mut instance): (String, Instance)| {
        // Buffers have grown once the run has been everywhere that it goes.
        (0..600).for_each(|_| _ = frame(&mut instance));
        let mut new_loops = 0;
        let count = allocations_in(|| new_loops = (0..150).map(|_| frame(&mut instance)).sum());
        // A clip that starts one more endless sound on each lap never becomes steady.
        (count > 0 && new_loops <= 1).then(|| format!("{name}: {count}"))
    };
    assert_eq!(playing_instances().into_iter().filter_map(allocates).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_frame_that_the_host_moves_steers_and_queries_allocates_nothing() {
    for (name, mut instance) in playing_instances().into_iter().step_by(5) {
        let (rig, mut boxes) = (instance.rig().clone(), BoundingBoxes::default());
        let mut steered = |count: u32| -> Result<isize, Error> {
            let (along, is_odd) = (f64::from(count), count % 2 == 1);
            instance.set_transform(Affine::from_translation(along, 0.0))?;
            for bone in rig.bone_ids().take(1) {
                instance.set_root_motion(bone, RootMotion::Both)?;
                instance.offset_bone(bone, BoneProperty::Rotation, f64::from(is_odd))?;
                instance.pin_bone(bone, is_odd.then_some([along, 0.0]))?;
            }
            for slot in rig.slot_ids().take(2) {
                instance.set_slot_color(slot, is_odd.then_some(Color::WHITE))?;
                instance.hit_test(slot, along, 0.0)?;
            }
            let new_loops = frame(&mut instance);
            instance.update_bounding_boxes(&mut boxes);
            instance.draw_list().bounds();
            Ok(new_loops)
        };
        (0..600).for_each(|count| _ = steered(count).unwrap());
        let mut new_loops = 0;
        let count = allocations_in(|| new_loops = (600..750).map(|it| steered(it).unwrap()).sum());
        assert!(count == 0 || new_loops > 1, "{name}: {count}");
    }
}

#[test]
fn a_warm_scene_allocates_nothing() {
    for (name, mut instance) in playing_instances() {
        (0..20).for_each(|_| instance.advance(DT).unwrap());
        let list = instance.draw_list();
        for mut scene in [Masks::Stencil, Masks::Clip].map(Scene::new) {
            let mut frame = || {
                scene.clear();
                scene.add(&list).unwrap();
                scene.steps().for_each(drop);
            };
            frame();
            assert_eq!(allocations_in(frame), 0, "{name}");
        }
    }
}

#[test]
fn a_clone_replays_to_the_same_bits_on_every_instruction_set() {
    for (name, mut instance) in playing_instances() {
        (0..25).for_each(|_| instance.advance(DT).unwrap());
        let saved = instance.clone();
        let expected = transcript(&mut instance, 40);
        for set in InstructionSet::supported() {
            set.force();
            assert!(transcript(&mut saved.clone(), 40) == expected, "{name} differs on {set:?}");
        }
    }
}
