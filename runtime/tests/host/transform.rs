//! What a transform does while it changes. The conformance crate checks one that stays, on generated documents.

use openbone_runtime::{Affine, BoneProperty, Error, Instance, Placement, Pointer};

use crate::{DT, assert_near, hero, origin, run, smoke};

const MIRROR: Affine = Affine::from_scale(-1.0, 1.0);

fn at(x: f64) -> Affine {
    Affine::from_translation(x, 0.0)
}

fn hair(instance: &Instance) -> Affine {
    instance.bone("hair").unwrap().world
}

/// It has run to the right for a while, so its hair trails.
fn runner() -> Instance {
    let mut runner = hero();
    for frame in 1..=20 {
        runner.set_transform(at(f64::from(frame) * 5.0)).unwrap();
        run(&mut runner, 1);
    }
    runner
}

#[test]
fn a_mirrored_knee_bends_the_mirrored_way() {
    let mut hero = hero();
    let [x, y] = origin(&hero, "shin");
    assert!(x.abs() > 10.0);
    hero.set_transform(MIRROR).unwrap();
    run(&mut hero, 5);
    assert_near(&origin(&hero, "shin"), &[-x, y]);
}

#[test]
fn physics_and_particles_feel_a_shift_as_they_feel_the_placement() {
    for view in
        [Affine::IDENTITY, MIRROR, Affine::from_rotation(70.0) * Affine::from_scale(2.0, -2.0)]
    {
        let (mut moved, mut placed) = (hero(), hero());
        for frame in 0..50 {
            let (x, y) = (f64::from(frame) * 5.0, f64::from(frame % 7));
            moved.set_transform(view * Affine::from_translation(x, y)).unwrap();
            placed.set_placement(Placement { x, y, ..Placement::default() });
            run(&mut moved, 1);
            run(&mut placed, 1);
            assert_near(&hair(&moved).to_array(), &(view * hair(&placed)).to_array());
            let expected = Vec::from_iter(smoke(&mut placed).into_iter().map(|it| view.apply(it)));
            assert_near(smoke(&mut moved).as_flattened(), expected.as_flattened());
        }
        assert!((hair(&placed).rotation() - hair(&hero()).rotation()).abs() > 1.0);
    }
}

#[test]
fn physics_feels_a_turn_as_it_feels_the_root_turn() {
    for view in [Affine::IDENTITY, MIRROR] {
        let (mut moved, mut turned) = (hero(), hero());
        for degrees in (0..40).map(|frame| f64::from(frame) * 4.0) {
            moved.set_transform(view * Affine::from_rotation(degrees)).unwrap();
            turned.offset_bone("root", BoneProperty::Rotation, degrees).unwrap();
            run(&mut moved, 1);
            run(&mut turned, 1);
            assert_near(&hair(&moved).to_array(), &(view * hair(&turned)).to_array());
        }
    }
}

#[test]
fn a_flip_or_a_change_of_size_takes_the_hair_along_and_leaves_the_smoke() {
    for change in [
        MIRROR,
        Affine::from_scale(3.0, 3.0),
        Affine::from_scale(1e-9, 1.0),
        Affine::from_scale(0.0, 0.0),
    ] {
        let (mut changed, mut plain) = (runner(), runner());
        let trail = smoke(&mut changed);
        changed.set_transform(at(100.0) * change).unwrap();
        assert_eq!(smoke(&mut changed), trail);
        run(&mut changed, 1);
        run(&mut plain, 1);
        assert_eq!(smoke(&mut changed)[..40], smoke(&mut plain)[..40]);

        changed.set_transform(at(100.0)).unwrap();
        run(&mut changed, 1);
        run(&mut plain, 1);
        assert_near(&hair(&changed).to_array(), &hair(&plain).to_array());
    }
}

#[test]
fn the_start_a_teleport_and_a_leap_beyond_reason_are_not_felt() {
    let mut fresh = hero();
    fresh.advance(0.0).unwrap();
    fresh.set_transform(at(500.0)).unwrap();
    run(&mut fresh, 3);
    assert_near(&hair(&fresh).to_array(), &(at(500.0) * hair(&hero())).to_array());

    let (mut teleported, mut leaping, mut stayed) = (runner(), runner(), runner());
    teleported.teleport(at(600.0)).unwrap();
    leaping.set_transform(at(1e300)).unwrap();
    for instance in [&mut teleported, &mut leaping, &mut stayed] {
        run(instance, 2);
    }
    leaping.set_transform(at(100.0)).unwrap();
    assert_near(&hair(&teleported).to_array(), &(at(500.0) * hair(&stayed)).to_array());
    assert_near(&hair(&leaping).to_array(), &hair(&stayed).to_array());
    assert!(smoke(&mut teleported).iter().all(|&[x, _]| !(131.0..629.0).contains(&x)));
}

#[test]
fn a_transform_that_is_not_finite_is_refused() {
    let mut hero = runner();
    assert!(matches!(hero.set_transform(at(f64::NAN)), Err(Error::NotFinite { .. })));
    assert!(hero.teleport(Affine::from_scale(f64::INFINITY, 1.0)).is_err());
    assert_eq!(hero.transform(), at(100.0));
}

#[test]
fn a_flattened_skeleton_cannot_be_hit() {
    for (width, is_hit) in [(-1.0, true), (0.0, false)] {
        let mut hero = hero();
        hero.use_state_machine("main").unwrap();
        hero.set_transform(Affine::from_scale(width, 1.0)).unwrap();
        let [x, y] = origin(&hero, "hand");
        hero.pointer(Pointer::Down, x, y);
        run(&mut hero, 1);
        assert_eq!(hero.hit_test("weapon", x, y), Ok(is_hit));
        assert_eq!(hero.input("hit"), Some(&is_hit.into()));
    }
}

#[test]
fn one_skeleton_goes_in_anothers_hand() {
    let (mut giant, mut doll) = (hero(), hero());
    giant.play("swing", true).unwrap();
    giant.set_transform(at(200.0) * Affine::from_scale(-2.0, 2.0)).unwrap();
    for _ in 0..30 {
        run(&mut giant, 1);
        doll.set_transform(giant.bone("hand").unwrap().world).unwrap();
        doll.advance(DT).unwrap();
    }
    // The hand has turned by 45°, and the doll's hip is 90 up from its root.
    let side = 2.0 * 90.0 * 0.5_f64.sqrt();
    assert_near(&origin(&doll, "hip"), &[140.0 + side, 220.0 + side]);
}

#[test]
fn hover_follows_the_transform_under_a_pointer_that_rests() {
    let listener = |event: &str, value: bool| serde_json::json!({ "id": event, "slot": "s_weapon", "event": event, "actions": [{ "type": "setInput", "input": "i_hit", "value": value }] });
    let mut document = crate::hero_document();
    document["stateMachines"][0]["listeners"] =
        vec![listener("enter", true), listener("exit", false), listener("move", true)].into();
    let mut hero = openbone_runtime::Instance::new(&crate::rig(&document));
    hero.use_state_machine("main").unwrap();
    let [x, y] = origin(&hero, "hand");
    hero.pointer(Pointer::Move, x, y);
    for (shift, is_over) in [(0.0, true), (900.0, false), (3.0, true), (-900.0, false)] {
        hero.set_transform(Affine::from_translation(shift, 0.0)).unwrap();
        run(&mut hero, 1);
        assert_eq!(hero.input("hit"), Some(&is_over.into()), "{shift}");
    }
}
