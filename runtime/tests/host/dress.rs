//! Attachments, colours and skins that the host sets.

use openbone_runtime::{BoneProperty, Color, Error, Instance, NameKind, Pointer};
use serde_json::json;

use crate::{hero, hero_document, origin, rig, run, smoke};

const RED: Color = Color { r: 1.0, g: 0.0, b: 0.0, a: 1.0 };
const BLUE: Color = Color { r: 0.0, g: 0.0, b: 1.0, a: 1.0 };

fn worn(instance: &mut Instance) -> Vec<&str> {
    let items = instance.draw_list().iter().filter(|item| item.slot_name() != "smoke");
    items.map(|item| item.attachment_name()).collect()
}

#[test]
fn a_slot_is_held_over_keys_and_sliders_until_it_is_given_back() {
    let mut animated = hero();
    animated.play("swing", true).unwrap();
    let mut document = hero_document();
    document["skeleton"]["sliders"] =
        json!([{ "animation": "a_swing", "bone": "b_root", "from": 0, "to": 1 }]);
    for mut hero in [animated, Instance::new(&rig(&document))] {
        let look = |hero: &mut Instance| {
            run(hero, 2);
            let slot = hero.slot("weapon").unwrap();
            (slot.color, slot.dark, worn(hero).concat())
        };
        hero.set_attachment("weapon", Some("axe")).unwrap();
        hero.set_slot_color("weapon", Some(RED)).unwrap();
        hero.set_slot_dark("weapon", Some(BLUE)).unwrap();
        assert_eq!(look(&mut hero), (RED, Some(BLUE), "axe".into()));
        let mut cleared = hero.clone();
        cleared.clear_overrides();
        assert_eq!(look(&mut cleared), (BLUE, None, "sword".into()));

        hero.set_attachment("weapon", None).unwrap();
        hero.set_slot_color("weapon", None).unwrap();
        assert_eq!(look(&mut hero), (BLUE, Some(BLUE), "".into()));
        hero.release_attachment("weapon").unwrap();
        hero.set_slot_dark("weapon", None).unwrap();
        assert_eq!(look(&mut hero), (BLUE, None, "sword".into()));
    }
}

#[test]
fn skins_add_up_and_the_last_wins() {
    let mut hero = hero();
    hero.set_skins(["blue", "warm", "red"]).unwrap();
    run(&mut hero, 1);
    assert_eq!(worn(&mut hero), ["sword", "red hat", "coat"]);
    assert_eq!((hero.skins().len(), hero.skin()), (3, Some("red")));

    let ids = ["red", "blue"].map(|name| hero.rig().find_skin(name).unwrap());
    hero.set_skins(ids.iter()).unwrap();
    assert_eq!(worn(&mut hero), ["sword", "blue hat"]);
    assert!(!hero.bone("cape").unwrap().active);

    assert!(hero.set_skins(["warm", "green"]).is_err());
    assert_eq!(Vec::from_iter(hero.skins()), ["red", "blue"]);
}

#[test]
fn a_wrong_attachment_or_colour_is_refused() {
    let mut hero = hero();
    let Err(Error::NotFound(error)) = hero.set_attachment("weapon", Some("hat")) else { panic!() };
    assert_eq!(error.kind(), NameKind::Attachment);
    assert_eq!(error.to_string(), r#"no attachment named "hat"; there are "axe", "sword""#);
    assert!(hero.set_slot_color("weapon", Some(Color { a: f64::NAN, ..RED })).is_err());
}

#[test]
fn reposing_places_a_new_skins_bones_and_leaves_the_machine_alone() {
    let mut paused = hero();
    paused.use_state_machine("main").unwrap();
    run(&mut paused, 2);
    let sword = origin(&paused, "hand");
    paused.pointer(Pointer::Down, sword[0], sword[1]);
    paused.set_skin(Some("warm")).unwrap();
    assert_ne!(origin(&paused, "cape"), origin(&paused, "hip"));

    paused.repose();
    assert_eq!(origin(&paused, "cape"), origin(&paused, "hip"));
    assert_eq!(paused.input("hit"), Some(&false.into()));
    paused.advance(0.0).unwrap();
    assert_eq!(paused.input("hit"), Some(&true.into()));
}

#[test]
fn reposing_changes_nothing_by_itself() {
    let [mut plain, mut reposed] = [hero(), hero()];
    for hero in [&mut plain, &mut reposed] {
        hero.play("swing", true).unwrap();
        hero.offset_bone("hip", BoneProperty::Rotation, 20.0).unwrap();
    }
    for _ in 0..20 {
        run(&mut plain, 1);
        run(&mut reposed, 1);
        reposed.repose();
        assert!(plain.bones().eq(reposed.bones()));
        assert_eq!(smoke(&mut plain), smoke(&mut reposed));
    }
}
