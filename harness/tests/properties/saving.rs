//! A restored instance, and one that was rolled back with `clone_from`, replay to the same bits.

use openbone_harness::generate::scenarios;
use openbone_harness::recording::Step;
use openbone_runtime::{
    Affine, BoneProperty, Color, Error, Instance, MixTimes, Mute, Placement, Playback, Pointer,
    Precision, Rig, RootMotion,
};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::{config, document, make, observe};

/// Which call, which thing it names, and a number from 0 to 1.
type Extra = (u8, Index, f64);

/// Makes one of the calls that the scenarios lack, if the rig has something for it.
fn make_extra(instance: &mut Instance, &(call, pick, amount): &Extra) -> Option<Result<(), Error>> {
    fn one<T>(mut items: impl ExactSizeIterator<Item = T>, pick: Index) -> Option<T> {
        items.nth(pick.index(items.len().max(1)))
    }
    let rig = instance.rig().clone();
    let (bone, slot) = (one(rig.bone_ids(), pick), one(rig.slot_ids(), pick));
    let (animation, track) = (one(rig.animations(), pick).map(|it| it.id), pick.index(7) % 3);
    let (color, far) = (Some(Color { r: amount, ..Color::WHITE }), 100.0 * amount);
    Some(match call {
        0..4 => instance.fade_in(track, animation?, Playback::new(call < 2).alpha(0.5 + amount)),
        4 => instance.fade_out(track, amount),
        5 => instance.queue_fade_out(track, 0.0, amount),
        6 => instance.set_mix_times(MixTimes::new(&rig).set_into(animation?, 9.0 * amount).ok()?),
        7 => instance.track_mut(track)?.try_seek(amount),
        8 | 9 => instance.set_transform(Affine { x: far, ..Affine::from_rotation(far) }),
        10 => instance.teleport(Affine::from_scale(-2.0, amount)),
        11 => instance.try_set_placement(Placement { y: far, ..Placement::default() }),
        12 => instance.set_skins(rig.skins().skip(track)),
        13 => instance.set_attachment(slot?, rig.attachments(slot?).last()),
        14 => instance.set_slot_color(slot?, color).and(instance.set_slot_dark(slot?, color)),
        15 => instance.set_text(slot?, Some("{{{in0:0.0}}}")),
        16 => instance.set_emitting(slot?, Some(amount < 0.7)),
        17 => instance.override_bone(bone?, BoneProperty::X, Some(far)),
        18 => instance.offset_bone(bone?, BoneProperty::Rotation, far),
        19 => instance.pin_bone(bone?, Some([far, 10.0])),
        20 => {
            let constraint = one(rig.constraint_ids(), pick)?;
            let property = *pick.get(rig.constraints()[constraint].kind.properties());
            instance.override_constraint(constraint, property, Some(amount))
        }
        21 => instance.set_bus_muted(None, Mute::Toggle).map(drop),
        22 => instance.set_root_motion(bone?, *pick.get(&[RootMotion::X, RootMotion::Both])),
        _ => {
            instance.pointer(*pick.get(&[Pointer::Down, Pointer::Up, Pointer::Move]), far, far);
            Ok(())
        }
    })
}

fn play(instance: &mut Instance, (step, extra): &(Step, Extra)) {
    make(instance, step);
    make_extra(instance, extra);
}

fn observe_all(instance: &mut Instance) -> String {
    let (bytes, reports) = (instance.save(), Vec::from_iter(instance.drain_track_reports()));
    let reports = Vec::from_iter(reports.iter().map(|it| (it.track, it.id.index(), it.change)));
    let texts = instance.draw_list().iter().map(|item| format!("{:?}", (item.text(), item.dark())));
    format!("{:?}", (String::from_iter(texts), reports, observe(instance), bytes))
}

proptest! {
    #![proptest_config(config(128))]

    #[test]
    fn a_restored_instance_replays_to_the_same_bits(
        scenario in scenarios(),
        extras in prop::collection::vec((0..25_u8, any::<Index>(), 0.0..1.0), 1..30),
        cut in any::<Index>(),
    ) {
        let calls = Vec::from_iter(scenario.calls().into_iter().zip(extras.into_iter().cycle()));
        let (before, after) = calls.split_at(cut.index(calls.len() + 1));
        let document = document(&scenario);
        let mut original = Instance::without_scripts(&Rig::new(&document)?);
        before.iter().for_each(|call| play(&mut original, call));

        // Both have been somewhere else, and one plays the document in its other encoding.
        let binary = Rig::from_bytes(&document.to_binary(Precision::Lossless))?;
        let [mut restored, mut copied] = [&binary, original.rig()].map(Instance::without_scripts);
        for instance in [&mut restored, &mut copied] {
            calls.iter().rev().take(6).for_each(|call| play(instance, call));
            instance.draw_list();
        }
        restored.restore(&original.save())?;
        copied.clone_from(&original);

        for call in [None].into_iter().chain(after.iter().map(Some)) {
            let [original, restored, copied] = [&mut original, &mut restored, &mut copied].map(|instance| {
                call.into_iter().for_each(|call| play(instance, call));
                observe_all(instance)
            });
            prop_assert_eq!(&restored, &original);
            prop_assert_eq!(&copied, &original);
        }
    }
}
