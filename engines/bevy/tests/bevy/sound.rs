//! What Bevy's audio is given. No device is opened.

use bevy::audio::Source;
use bevy::prelude::*;
use bevy_openbone::audio::{Sound, VoiceOf};
use bevy_openbone::prelude::*;
use bevy_openbone::runtime::Mute;
use serde_json::{Value, json};

use crate::game::{DEMO, Game, logged};

/// The volume and the sound of each voice.
fn voices(game: &mut Game) -> Vec<(f32, Sound)> {
    let world = game.world_mut();
    let mut voices =
        world.query_filtered::<(&PlaybackSettings, &AudioPlayer<Sound>), With<VoiceOf>>();
    let sounds = world.resource::<Assets<Sound>>();
    voices
        .iter(world)
        .map(|(it, source)| (it.volume.to_linear(), sounds.get(&source.0).unwrap().clone()))
        .collect()
}

/// A demo whose chime has just started.
fn chiming(game: &mut Game, name: &str, change: impl FnOnce(&mut Value)) -> Entity {
    let mut demo: Value = serde_json::from_slice(DEMO).unwrap();
    change(&mut demo["audio"]);
    let player = game.player(name, demo.to_string()).without_scripts();
    let player = game.spawn(player);
    game.instance(player).fire("hop").unwrap();
    game.run(0.3);
    player
}

#[test]
fn a_key_is_heard_at_the_mixers_gain_until_its_end() {
    let mut game = Game::new();
    let player = chiming(&mut game, "heard.obone", |_| {});
    let [(volume, sound)] = voices(&mut game).try_into().ok().unwrap();
    assert_eq!(volume, 0.8);
    let seconds = sound.clone().count() as f32 / 2.0 / sound.sample_rate().get() as f32;
    assert!(
        (seconds - 0.4).abs() < 0.01 && sound.into_iter().any(|it| it.abs() > 0.1),
        "{seconds}"
    );

    game.player_mut(player).volume = 0.5;
    game.step(0.0);
    assert_eq!(voices(&mut game)[0].0, 0.4);
    game.instance(player).set_bus_muted(Some("sfx"), Mute::Toggle).unwrap();
    game.step(0.0);
    assert_eq!(voices(&mut game)[0].0, 0.0);
    game.run(2.0);
    assert!(voices(&mut game).is_empty());
    assert!(game.world().resource::<Assets<Sound>>().is_empty());
}

#[test]
fn a_loop_ends_with_its_player() {
    let mut game = Game::new();
    let ends: [fn(EntityWorldMut); 3] = [
        |mut it| _ = it.remove::<OpenBonePlayer>(),
        |mut it| _ = it.insert(OpenBonePlayer::default()),
        |it| it.despawn(),
    ];
    for (index, end) in ends.into_iter().enumerate() {
        let player = chiming(&mut game, &format!("loop-{index}.obone"), |audio| {
            audio["sounds"][0]["loop"] = json!(true);
        });
        let [(_, mut sound)] = voices(&mut game).try_into().ok().unwrap();
        assert!(sound.nth(500_000).is_some());
        end(game.world_mut().entity_mut(player));
        game.step(0.0);
        assert!(voices(&mut game).is_empty(), "{index}");
    }
}

#[test]
fn a_missing_sound_stays_silent() {
    let mut game = Game::new();
    chiming(&mut game, "silent.obone", |audio| audio["assets"][0]["src"] = json!("none.wav"));
    assert!(voices(&mut game).is_empty());
    let warning =
        r#"silent.obone: sound "chime": cannot read "none.wav": no such file; it stays silent"#;
    assert_eq!(logged(warning).len(), 1);
}
