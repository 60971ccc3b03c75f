//! Saving and restoring: what is refused, what happens with scripts, and the states that users keep.

use openbone_runtime::{
    Affine, BoneProperty, Color, ConstraintProperty, Document, Error, Instance, Limits, MixTimes,
    Playback, Pointer, RestoreError, Rig, RootMotion,
};
use serde_json::json;
use twox_hash::XxHash64;

use crate::{DT, hero, hero_document, rig, run};

/// The bytes after an edit, with the checksum that goes with it.
fn resealed(mut bytes: Vec<u8>, edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    bytes.truncate(bytes.len() - 8);
    edit(&mut bytes);
    bytes.extend(XxHash64::oneshot(0, &bytes).to_le_bytes());
    bytes
}

/// Why `instance` refuses `bytes`, which has to leave it as it was.
#[track_caller]
fn refusal(instance: &mut Instance, bytes: &[u8]) -> RestoreError {
    let before = instance.save();
    let Err(Error::Restore(error)) = instance.restore(bytes) else { panic!("it was not refused") };
    assert_eq!(instance.save(), before);
    error
}

fn swinging() -> Instance {
    let mut hero = hero();
    hero.play("swing", true).unwrap();
    run(&mut hero, 2);
    hero
}

#[test]
fn every_cut_and_every_changed_byte_is_noticed() {
    let (bytes, mut hero) = (swinging().save(), hero());
    for at in 0..bytes.len() {
        let expected = if at < 4 { RestoreError::NotAState } else { RestoreError::Damaged };
        let mut changed = bytes.clone();
        changed[at] ^= 1 << (at % 8);
        assert_eq!(hero.restore(&bytes[..at]), Err(expected.into()));
        assert_eq!(hero.restore(&changed), Err(expected.into()));
    }
    assert_eq!(hero.save(), crate::hero().save());
}

#[test]
fn a_refusal_says_what_is_wrong() {
    let (bytes, mut hero) = (swinging().save(), hero());
    let mut says = |bytes: &[u8]| refusal(&mut hero, bytes).to_string();
    assert_eq!(says(b"{}"), "this is not a saved state: it does not begin with \"OBST\"");
    assert_eq!(
        says(&resealed(bytes.clone(), |it| it[4] = 2)),
        "the saved state has version 2 of the format, which needs a newer runtime"
    );
    // The list of skins comes first, and gets one that the rig lacks.
    assert_eq!(
        says(&resealed(bytes.clone(), |it| drop(it.splice(17..21, [1, 0, 0, 0, 4, 0, 0, 0])))),
        "the saved state is invalid or over a limit: SkinId before byte 25"
    );
    assert!(says(&resealed(bytes.clone(), |it| it.push(0))).contains("the end"));
    assert!(says(&resealed(bytes, |it| it[17..21].fill(0xff))).contains("invalid"));
}

#[test]
fn a_state_cannot_ask_for_more_than_the_limits_allow() {
    let mut hero = swinging();
    (1..20).for_each(|track| hero.fade_in(track, "swing", Playback::new(true)).unwrap());
    hero.set_skins(["red", "blue", "red"]).unwrap();
    assert!(hero.skins().eq(["blue", "red"]));
    let bytes = hero.save();
    hero.restore(&bytes).unwrap();
    let twice = resealed(bytes.clone(), |it| it.copy_within(21..25, 25));
    assert!(refusal(&mut hero, &twice).to_string().contains("a repeated skin"));

    let mut limits = Limits::default();
    limits.frame_work = 200;
    let strict = Rig::with_limits(&Document::from_value(&hero_document()).unwrap(), &limits);
    let error = refusal(&mut Instance::new(&strict.unwrap()), &bytes);
    assert!(matches!(error, RestoreError::Invalid { what: "Tracks", .. }), "{error}");
}

#[test]
fn a_state_belongs_to_the_values_of_its_document() {
    let bytes = swinging().save();
    let mut edited = hero_document();
    edited["animations"][0]["timelines"][0]["keys"][1]["value"] = json!(90.000_000_1);
    assert_eq!(refusal(&mut Instance::new(&rig(&edited)), &bytes), RestoreError::OtherRig);

    let spaced = Document::from_value(&hero_document()).unwrap().to_json_pretty();
    let spaced = spaced.replacen("\"x\": 0,", "\"x\": -0.0e0,", 1);
    Instance::new(&Rig::from_bytes(spaced.as_bytes()).unwrap()).restore(&bytes).unwrap();
}

#[test]
fn every_nan_is_saved_alike() {
    let with_pointer_at = |x: f64| {
        let mut hero = hero();
        hero.use_state_machine("main").unwrap();
        hero.pointer(Pointer::Move, x, 0.0);
        (hero.save(), hero.checksum())
    };
    assert_eq!(with_pointer_at(f64::NAN), with_pointer_at(f64::from_bits(u64::MAX)));
    assert_ne!(with_pointer_at(f64::NAN), with_pointer_at(f64::INFINITY));
}

#[test]
fn the_checksum_sees_the_last_bit_but_not_who_drains_or_draws() {
    let [mut client, mut server] = [(); 2].map(|()| swinging());
    client.draw_list();
    assert_eq!(client.drain_track_reports().len(), 1);
    assert_eq!(client.checksum(), server.checksum());
    assert_ne!(client.save(), server.save());

    client.advance(DT).unwrap();
    server.advance(DT.next_up().next_up()).unwrap();
    assert_ne!(client.checksum(), server.checksum());
}

#[test]
fn clone_from_takes_on_an_instance_of_another_rig() {
    let mut lamp =
        Instance::new(&Rig::from_bytes(include_bytes!("../../examples/lamp.obone")).unwrap());
    let mut hero = swinging();
    lamp.clone_from(&hero);
    [&mut lamp, &mut hero].into_iter().for_each(|it| run(it, 3));
    assert_eq!(lamp.save(), hero.save());
}

#[cfg(feature = "scripting")]
#[test]
fn running_scripts_are_never_silently_lost() {
    let mut document = hero_document();
    let code = "function onUpdate() { ob.log({ n: [0.1, -2, 3] }); ob.setBone('hair', { active: false }); ob.slot('hat', { attachment: 'fez' }) }";
    document["scripts"] = json!([{ "id": "s", "code": code }]);
    document["stateMachines"][0]["scripts"] = json!(["s"]);
    let rig = rig(&document);
    let (mut scripted, mut plain) = (Instance::new(&rig), Instance::without_scripts(&rig));
    scripted.use_state_machine("main").unwrap();
    assert!(scripted.is_restorable());
    let at_start = scripted.save();
    run(&mut scripted, 2);
    assert!(!scripted.is_restorable());
    let under_way = scripted.save();
    assert_eq!(refusal(&mut scripted, &under_way), RestoreError::Scripts);

    // Without scripts it goes on from what they have done so far.
    plain.restore(&under_way).unwrap();
    assert_eq!(plain.checksum(), scripted.checksum());
    run(&mut plain, 1);
    assert_eq!(plain.slot("hat").unwrap().attachment, Some("fez"));
    assert!(!plain.bone("hair").unwrap().active);
    assert_eq!(Vec::from_iter(plain.drain_reports()), Vec::from_iter(scripted.drain_reports()));

    // What went without scripts goes on without, to the same bits, until a machine starts afresh.
    scripted.restore(&plain.save()).unwrap();
    let mut clone = scripted.clone();
    [&mut scripted, &mut clone, &mut plain].into_iter().for_each(|it| run(it, 2));
    assert!(scripted.save() == plain.save() && clone.save() == plain.save());
    assert_eq!(refusal(&mut scripted, &under_way), RestoreError::Scripts);
    clone.use_state_machine("main").unwrap();
    run(&mut clone, 1);
    assert_eq!(clone.slot("hat").unwrap().attachment, Some("fez"));

    // Before the first step there is nothing to lose.
    scripted.restore(&at_start).unwrap();
    run(&mut scripted, 2);
    assert_eq!(scripted.save(), under_way);
}

/// The calls that led to `saved/version-1.state`. They give every part of the state something to hold.
fn busy_hero(rig: &Rig) -> Result<Instance, Error> {
    let mut hero = Instance::new(rig);
    hero.set_mix_times(MixTimes::new(rig).set_default(0.3)?.set("swing", "flinch", 0.5)?)?;
    hero.set_skins(["crowned", "caped"])?;
    hero.set_attachment("weapon", Some("club"))?;
    hero.set_slot_color("body", Some(Color { r: 0.5, ..Color::WHITE }))?;
    hero.set_slot_dark("cape", Some(Color { g: 0.25, ..Color::BLACK }))?;
    hero.set_text("tag", Some("{moving} é"))?;
    hero.set_emitting("dust", Some(true))?;
    hero.override_constraint("sway", ConstraintProperty::Wind, Some(40.0))?;
    hero.override_bone("hand", BoneProperty::ScaleX, Some(1.5))?;
    hero.offset_bone("head", BoneProperty::Rotation, 10.0)?;
    hero.pin_bone("foot", Some([20.0, 5.0]))?;
    hero.set_root_motion("root", RootMotion::X)?;
    hero.use_state_machine("legs")?;
    hero.fade_in(1, "swing", Playback::new(false))?;
    for frame in 0..24 {
        hero.set_transform(
            Affine::from_translation(frame.into(), 0.0) * Affine::from_scale(-2.0, 2.0),
        )?;
        match frame {
            15 => hero.set_input("moving", true)?,
            16 => hero.fade_in(1, "flinch", Playback::new(false).alpha(0.75))?,
            20 => hero.fade_in(1, "swing", Playback::new(true).speed(1.5))?,
            _ => {}
        }
        hero.advance(DT)?;
    }
    hero.queue_fade_out(1, 0.0, 0.25)?;
    hero.emit_particles("dust", 3)?;
    hero.pointer(Pointer::Down, 23.0, 180.0);
    Ok(hero)
}

/// Users keep their states, so neither of these files may ever change.
#[test]
fn a_state_of_version_1_restores() {
    let rig = Rig::from_bytes(include_bytes!("saved/hero.obonb")).unwrap();
    let (mut restored, mut played) = (Instance::new(&rig), busy_hero(&rig).unwrap());
    restored.restore(include_bytes!("saved/version-1.state")).unwrap();
    for _ in 0..60 {
        assert!(restored.save() == played.save());
        [&mut restored, &mut played].into_iter().for_each(|it| run(it, 1));
    }
    assert_eq!(restored.input("picked"), Some(&true.into()));
}
