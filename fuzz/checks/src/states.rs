//! The check of saved states.

use std::sync::LazyLock;

use openbone_runtime::{Affine, Color, Instance, Playback, Pointer, Rig, RootMotion};
use twox_hash::XxHash64;

use crate::playing::{STEPS, step};
use crate::seeds::documents;

/// The signature, the version and the rig's fingerprint.
const HEADER: usize = 16;
const CHECKSUM: usize = 8;

/// A new instance of each of the suite's documents, and of the example that has a little of everything.
static INSTANCES: LazyLock<Vec<Instance>> = LazyLock::new(|| {
    let hero = Rig::from_bytes(include_bytes!("../../../runtime/examples/hero.obone")).unwrap();
    let rigs = documents().filter_map(|document| Rig::new(&document).ok());
    [hero].into_iter().chain(rigs).map(|rig| Instance::without_scripts(&rig)).collect()
});

/// The first 2 bytes pick a rig, and the rest is given that rig's header and a right checksum. It is refused and
/// changes nothing, or it plays without a panic or a hang, and can be saved again.
pub fn restore(data: &[u8]) {
    let Some((&pick, contents)) = data.split_first_chunk() else { return };
    let mut instance = INSTANCES[usize::from(u16::from_le_bytes(pick)) % INSTANCES.len()].clone();
    let before = instance.save();
    let mut bytes = [&before[..HEADER], contents].concat();
    bytes.extend(XxHash64::oneshot(0, &bytes).to_le_bytes());
    if instance.restore(&bytes).is_err() {
        return assert!(instance.save() == before);
    }

    let mut again = instance.clone();
    again.restore(&instance.save()).unwrap();
    assert_eq!(again.checksum(), instance.checksum());
    // The restored pose is read before any step replaces it.
    instance.draw_list();
    instance.bounding_boxes();
    _ = instance.active_states().map(Iterator::count);
    _ = instance.drain_track_reports().count() + instance.slots().count();
    step(&mut instance, &STEPS[1..]);
    step(&mut again, &STEPS[..1]);
    stir(&mut again, 1);
}

/// Makes calls that fill many parts of the state. Those that the rig has nothing for are refused.
fn stir(instance: &mut Instance, variant: usize) {
    let rig = instance.rig().clone();
    if !variant.is_multiple_of(2) {
        _ = instance.set_transform(Affine::from_rotation(30.0));
        _ = instance.set_skins(rig.skins().take(3));
        _ = instance.fade_out(1, 0.3);
    }
    let animations = Vec::from_iter(rig.animations().map(|animation| animation.id));
    for (track, &animation) in animations.iter().cycle().take(4).enumerate() {
        _ = instance.set_animation(track / 3, animation, Playback::new(true).mix(0.5));
        _ = instance.queue_animation(0, animation, 0.0, Playback::new(false));
        _ = instance.advance(0.05);
    }
    for (slot, bone) in rig.slot_ids().zip(rig.bone_ids()).take(variant % 3) {
        _ = instance.set_attachment(slot, rig.attachments(slot).next());
        _ = instance.set_slot_dark(slot, Some(Color::WHITE));
        _ = instance.set_text(slot, Some("{a:0.0}"));
        _ = instance.emit_particles(slot, 2);
        _ = instance.pin_bone(bone, Some([1.0, 2.0]));
        _ = instance.set_root_motion(bone, RootMotion::Both);
    }
    instance.pointer(Pointer::Down, 0.0, 0.0);
    _ = instance.advance(0.05);
    instance.pointer(Pointer::Up, 0.0, 0.0);
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let seed = |(pick, instance): (usize, &Instance)| {
        let mut instance = instance.clone();
        _ = instance.use_state_machine("");
        stir(&mut instance, pick + 1);
        let bytes = instance.save();
        [&(pick as u16).to_le_bytes(), &bytes[HEADER..bytes.len() - CHECKSUM]].concat()
    };
    // Short inputs fuzz faster.
    INSTANCES.iter().enumerate().map(seed).filter(|seed| seed.len() < 8_000).collect()
}
