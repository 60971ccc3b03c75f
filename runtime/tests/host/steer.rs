//! Bones, constraints and emitters that the host steers.

use openbone_runtime::{Affine, BoneProperty, ConstraintProperty, Instance};
use serde_json::json;

use crate::{assert_near, hero, hero_document, origin, rig, run, smoke};

#[test]
fn a_constraints_value_is_held_over_its_keys() {
    let mut hero = hero();
    hero.play("swing", true).unwrap();
    for (mix, foot) in [(Some(0.0), [0.0, -10.0]), (None, [10.0, 10.0])] {
        hero.override_constraint("leg", ConstraintProperty::Mix, mix).unwrap();
        run(&mut hero, 2);
        assert_near(&origin(&hero, "foot"), &foot);
        assert_eq!(hero.constraint_value("c_leg", ConstraintProperty::Mix), Ok(mix.unwrap_or(1.0)));
    }
    let error = hero.override_constraint("leg", ConstraintProperty::Wind, Some(1.0)).unwrap_err();
    assert!(
        error.to_string().starts_with(r#"no constraint property named "wind"; there are "mix""#)
    );
}

#[test]
fn wind_blows_the_hair() {
    let mut hero = hero();
    hero.override_constraint("hair", ConstraintProperty::Wind, Some(600.0)).unwrap();
    run(&mut hero, 600);
    // The spring rests at wind / strength, of which the bone takes half.
    assert_near(&origin(&hero, "hair"), &[-10.0 + 5.0, 150.0]);
}

#[test]
fn an_offset_adds_to_the_keys_once() {
    let mut hero = hero();
    hero.play("swing", true).unwrap();
    hero.offset_bone("hand", BoneProperty::Rotation, 10.0).unwrap();
    run(&mut hero, 30);
    assert_near(&[hero.bone("hand").unwrap().world.rotation()], &[55.0]);
    hero.offset_bone("hand", BoneProperty::Rotation, 0.0).unwrap();
    hero.advance(0.0).unwrap();
    assert_near(&[hero.bone("hand").unwrap().world.rotation()], &[45.0]);
}

#[test]
fn a_foot_stays_on_its_pinned_target_while_the_skeleton_moves() {
    let mut hero = hero();
    hero.pin_bone("goal", Some([20.0, 30.0])).unwrap();
    for x in [0.0, 15.0, 30.0] {
        hero.set_transform(Affine::from_translation(x, 0.0) * Affine::from_scale(-1.5, 1.5))
            .unwrap();
        hero.offset_bone("root", BoneProperty::Rotation, x / 3.0).unwrap();
        run(&mut hero, 1);
        assert_near(&origin(&hero, "foot"), &[20.0, 30.0]);
    }
    hero.set_transform(Affine::from_scale(0.0, 1.0)).unwrap();
    run(&mut hero, 1);
    assert!(hero.bones().flat_map(|bone| bone.world.to_array()).all(f64::is_finite));
}

#[test]
fn a_pin_holds_under_a_constrained_parent_and_takes_its_children_along() {
    let mut hero = hero();
    hero.pin_bone("foot", Some([-70.0, 5.0])).unwrap();
    hero.pin_bone("hip", Some([5.0, 80.0])).unwrap();
    run(&mut hero, 2);
    assert_near(&origin(&hero, "foot"), &[-70.0, 5.0]);
    assert_near(&origin(&hero, "hand"), &[35.0, 100.0]);
    hero.pin_bone("foot", None).unwrap();
    run(&mut hero, 1);
    assert_near(&origin(&hero, "foot"), &[10.0, 10.0]);
}

#[test]
fn a_slider_follows_a_pinned_bone() {
    let mut document = hero_document();
    document["skeleton"]["sliders"] =
        json!([{ "animation": "a_swing", "bone": "b_goal", "property": "x", "from": 0, "to": 90 }]);
    let mut hero = Instance::new(&rig(&document));
    hero.set_transform(Affine::from_translation(100.0, 0.0)).unwrap();
    hero.pin_bone("goal", Some([130.0, 0.0])).unwrap();
    run(&mut hero, 1);
    assert_near(&[hero.bone("hand").unwrap().local.rotation], &[30.0]);
}

#[test]
fn an_emitter_is_held_off_over_its_keys() {
    let mut hero = hero();
    hero.play("swing", true).unwrap();
    run(&mut hero, 5);
    hero.set_emitting("smoke", Some(false)).unwrap();
    run(&mut hero, 5);
    assert_eq!(smoke(&mut hero).len(), 20);
    hero.set_emitting("smoke", None).unwrap();
    run(&mut hero, 1);
    assert_eq!(smoke(&mut hero).len(), 24);
    let error = hero.set_emitting("hat", Some(true)).unwrap_err();
    assert_eq!(error.to_string(), r#"no emitter named "hat"; there is only "smoke""#);
}

#[test]
fn the_bounds_hold_strokes_and_end_at_masks() {
    let mut document = hero_document();
    let attachments = &mut document["skeleton"]["skins"][0]["attachments"];
    attachments["s_weapon"]["sword"]["rotation"] = json!(45);
    attachments["s_weapon"]["sword"]["stroke"] = json!("#000");
    attachments["s_weapon"]["sword"]["strokeWidth"] = json!(4);
    attachments["s_weapon"]["axe"] =
        json!({ "type": "clipping", "vertices": [-25, -50, 50, -50, 50, -17, -25, -17] });
    attachments["s_hat"] = json!({ "hat": crate::square("hat") });
    attachments["s_smoke"] = json!({});
    let mut hero = Instance::new(&rig(&document));
    let bounds = |hero: &mut Instance| {
        run(hero, 1);
        hero.draw_list().bounds().map(|it| [it.min_x, it.min_y, it.max_x, it.max_y])
    };
    let tip = 12.0 * 2.0_f64.sqrt();
    assert_near(&bounds(&mut hero).unwrap(), &[-10.0, 80.0, 30.0 + tip, 110.0 + tip]);
    hero.set_transform(Affine::from_scale(-2.0, 2.0)).unwrap();
    assert_near(&bounds(&mut hero).unwrap(), &[-60.0 - 2.0 * tip, 160.0, 20.0, 220.0 + 2.0 * tip]);

    hero.set_transform(Affine::IDENTITY).unwrap();
    hero.set_attachment("weapon", Some("axe")).unwrap();
    assert_near(&bounds(&mut hero).unwrap(), &[5.0, 80.0, 10.0, 93.0]);
    hero.offset_bone("hand", BoneProperty::X, 50.0).unwrap();
    assert_eq!(bounds(&mut hero), None);
}
