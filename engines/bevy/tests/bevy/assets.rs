//! Loading, reloading, and files that are broken.

use bevy::prelude::*;
use bevy_openbone::prelude::*;
use bevy_openbone::runtime::{Document, Precision};

use crate::documents::*;
use crate::game::{DEMO, FOX, Game, logged};

#[test]
fn both_encodings_load() {
    let mut game = Game::new();
    let binary = Document::from_bytes(DEMO).unwrap().to_binary(Precision::default());
    let with_mark = ["\u{feff}".as_bytes(), DEMO].concat();
    for (name, bytes) in
        [("whole.obone", DEMO), ("whole.obonb", &binary), ("whole marked.obone", &with_mark)]
    {
        let player = game.player(name, bytes);
        let player = game.spawn(player);
        assert_eq!(game.instance(player).state_machine().unwrap().name, "main");
        assert_eq!(logged(name), [""; 0]);
    }
}

#[test]
fn a_broken_file_is_logged_with_its_cause() {
    let mut game = Game::new();
    for (name, bytes, cause) in [
        ("cut.obone", &DEMO[..5000], "line 1"),
        ("empty.obonb", b"", "empty"),
        (
            "outside.obone",
            image("../a.png").to_string().as_bytes(),
            r#"image "art": "../a.png" lies outside"#,
        ),
    ] {
        let player = game.player(name, bytes);
        let player = game.spawn(player);
        assert!(game.player_mut(player).instance().is_none());
        game.until(|_| !logged(name).is_empty());
        let line = &logged(name)[0];
        assert!(
            line.contains("ERROR") && line.rsplit(name).next().unwrap().contains(cause),
            "{line}"
        );
    }
}

#[test]
fn a_missing_or_damaged_image_is_a_warning() {
    let mut game = Game::new();
    game.write("words.png", "words");
    for (name, src, cause) in [
        ("lacking.obone", "none.png", r#"cannot read "none.png": no such file"#),
        ("wordy.obone", "words.png", r#"cannot decode "words.png": not a PNG"#),
    ] {
        let player = game.player(name, image(src).to_string());
        let player = game.spawn(player);
        assert!(game.player_mut(player).instance().is_some());
        assert_eq!(
            logged(&format!(r#"{name}: image "art": {cause}"#)).len(),
            1,
            "{:#?}",
            logged(name)
        );
    }
}

#[test]
fn a_changed_document_starts_again_and_a_broken_one_leaves_the_last() {
    let mut game = Game::watching();
    let named = |name: &str| {
        let mut document = document([]);
        document["name"] = name.into();
        document.to_string()
    };
    let player = game.player("edited.obone", named("first"));
    let player = game.spawn(player);
    game.listen::<OpenBoneReady>();

    game.write("edited.obone", "{");
    game.until(|_| logged("edited.obone").iter().any(|line| line.contains("ERROR")));
    assert_eq!(game.instance(player).rig().name(), "first");

    game.heard(|_: OpenBoneReady| ());
    game.write("edited.obone", named("second"));
    game.until(|game| game.instance(player).rig().name() == "second");
    assert_eq!(
        game.heard(|it: OpenBoneReady| (it.entity, it.is_resumed)).last(),
        Some(&(player, false))
    );
}

#[test]
fn after_a_change_to_an_image_it_goes_on_where_it_was() {
    let mut game = Game::watching();
    game.write("fox.png", png(1, RED));
    let player = game.player("repainted.obone", FOX);
    game.listen::<OpenBoneReady>();
    let player = game.spawn(player);
    game.instance(player).play("walk", true).unwrap();
    game.run(0.5);

    game.heard(|_: OpenBoneReady| ());
    game.write("fox.png", png(1, GREEN));
    game.until(|game| game.heard(|it: OpenBoneReady| it.is_resumed).contains(&true));
    let track = game.instance(player).track(0).unwrap();
    assert_eq!((track.animation, track.time), ("walk", 0.5));
}

#[test]
fn another_asset_starts_again_and_none_stops_it() {
    let mut game = Game::new();
    let (fox, demo) = (game.player("first.obone", FOX), game.load("second.obone", DEMO));
    let player = game.spawn(fox);
    game.player_mut(player).asset = demo;
    game.step(0.0);
    assert!(game.instance(player).state_machine().is_some());
    game.player_mut(player).asset = Handle::default();
    game.step(0.0);
    assert!(game.player_mut(player).instance().is_none());
}
