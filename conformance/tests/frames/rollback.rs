//! Rolling back, as a networked game does many times a frame.

use openbone_runtime::{Affine, Color, Instance, Playback};

use crate::{DT, allocations_in, playing_instances, transcript};

/// Gives an instance more of everything to hold: tracks, fades, overrides, and a machine if it can have one.
fn stir(instance: &mut Instance) {
    let rig = instance.rig().clone();
    _ = instance.use_state_machine("");
    instance.set_transform(Affine::from_rotation(30.0)).unwrap();
    instance.set_skins(rig.skins()).unwrap();
    for slot in rig.slot_ids() {
        instance.set_slot_color(slot, Some(Color::WHITE)).unwrap();
        instance.set_text(slot, Some("{score}")).unwrap();
    }
    for (index, animation) in rig.animations().take(6).enumerate() {
        instance.fade_in(index % 2 + 1, animation.id, Playback::new(true).mix(1.0)).unwrap();
        instance.queue_fade_out(1, 0.0, 1.0).unwrap();
        instance.advance(DT).unwrap();
    }
}

#[test]
fn clone_from_and_checksum_allocate_nothing() {
    for (name, mut early) in playing_instances() {
        (0..5).for_each(|_| early.advance(DT).unwrap());
        let mut late = early.clone();
        stir(&mut late);
        late.advance(0.2).unwrap();

        let mut copy = late.clone();
        copy.clone_from(&early);
        let count = allocations_in(|| {
            for source in [&late, &early, &late] {
                copy.clone_from(source);
                assert_eq!(copy.checksum(), source.checksum(), "{name}");
            }
        });
        assert_eq!(count, 0, "{name}");
        assert!(transcript(&mut copy, 5) == transcript(&mut late, 5), "{name}");
    }
}
