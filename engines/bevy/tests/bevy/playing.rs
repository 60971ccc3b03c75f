//! Time, events, bones and bounds.

use std::sync::mpsc;

use bevy::prelude::*;
use bevy_openbone::prelude::*;
use bevy_openbone::runtime::{Affine, Instance, Rig};
use serde_json::json;

use crate::documents::*;
use crate::game::{FOX, Game, logged};

#[test]
fn every_player_has_the_bits_of_a_plain_instance() {
    let mut game = Game::new();
    let fox = game.player("crowd.obone", FOX).with_animation("walk");
    let speeds = Vec::from_iter((0..64).map(|index| index as f32 / 16.0));
    let players = Vec::from_iter(
        speeds.iter().map(|&it| game.world_mut().spawn(fox.clone().with_speed(it)).id()),
    );
    for frame in 0..8 {
        players
            .iter()
            .for_each(|&it| game.set(it, Transform::from_xyz(8.0 * frame as f32, 0.0, 0.0)));
        game.step(1.0 / 16.0);
    }
    let rig = Rig::from_bytes(FOX).unwrap();
    for (player, speed) in players.into_iter().zip(speeds) {
        let mut plain = Instance::new(&rig);
        plain.play("walk", true).unwrap();
        for frame in 0..8 {
            plain.set_transform(Affine::from_translation(8.0 * f64::from(frame), 0.0)).unwrap();
            plain.advance(f64::from(speed) / 16.0).unwrap();
        }
        assert!(game.instance(player).bones().eq(plain.bones()), "at a speed of {speed}");
    }
}

#[test]
fn physics_feels_a_move_and_no_teleport() {
    let mut game = Game::new();
    let fox = game.player("moving.obone", FOX);
    let [still, moved, teleported] = [(); 3].map(|()| game.spawn(fox.clone()));
    game.run(0.25);
    game.set(moved, Transform::from_xyz(0.0, 512.0, 0.0));
    game.set(teleported, Transform::from_xyz(0.0, 512.0, 0.0));
    game.player_mut(teleported).teleport();
    game.run(0.125);
    let [still, moved, teleported] = [still, moved, teleported]
        .map(|it| game.instance(it).bone("tail-4").unwrap().world.rotation());
    assert!(teleported == still && (moved - still).abs() > 1.0, "{still}, {moved}, {teleported}");
}

#[test]
fn a_held_player_feels_neither_its_arrival_nor_the_teleport_of_its_holder() {
    let mut game = Game::new();
    let fox = game.player("holding.obone", FOX);
    // A paused holder's hand is still.
    let holder = game.world_mut().spawn((fox.clone().with_speed(0.0), Transform::default())).id();
    let hand = (FollowBone::position("grip"), ChildOf(holder));
    let [held, picked_up, free] = [(); 3].map(|()| game.world_mut().spawn(fox.clone()).id());
    game.set(held, hand.clone());
    game.run(0.125);
    game.set(picked_up, hand);
    game.run(0.125);
    game.set(holder, Transform::from_xyz(0.0, 512.0, 0.0));
    game.player_mut(holder).teleport();
    game.run(0.125);
    let [held, picked_up, free] = [held, picked_up, free]
        .map(|it| game.instance(it).bone("tail-4").unwrap().world.rotation());
    assert_eq!([held, picked_up], [free; 2]);
}

#[test]
#[should_panic = "after `AssetPlugin` and `TransformPlugin`"]
fn a_missing_plugin_is_named() {
    App::new().add_plugins((MinimalPlugins, AssetPlugin::default(), OpenBonePlugin));
}

#[test]
fn events_and_track_changes_reach_readers_and_observers() {
    let mut game = Game::new();
    game.listen::<OpenBoneEvent>();
    game.listen::<OpenBoneTrack>();
    let fox = game.player("events.obone", FOX);
    let (walker, observed) = (game.world_mut().spawn(fox).id(), mpsc::channel());
    game.world_mut()
        .entity_mut(walker)
        .observe(|ready: On<OpenBoneReady>, mut players: Query<&mut OpenBonePlayer>| {
            let mut player = players.get_mut(ready.entity).unwrap();
            player.instance_mut().unwrap().play("walk", false).unwrap();
        })
        .observe(move |event: On<OpenBoneEvent>| observed.0.send(event.time).unwrap());
    game.run(1.0);
    assert_eq!(Vec::from_iter(observed.1.try_iter()), [0.01, 0.3]);
    assert_eq!(
        game.heard(|it: OpenBoneEvent| (it.entity, it.name.to_string())),
        vec![(walker, "step".into()); 2]
    );
    let changes = game.heard(|it: OpenBoneTrack| (&*it.animation == "walk").then_some(it.change));
    assert_eq!(
        Vec::from_iter(changes.into_iter().flatten()),
        [TrackChange::Start, TrackChange::Complete]
    );
}

#[test]
#[cfg(feature = "scripting")]
fn machines_run_side_by_side_with_their_scripts_or_without() {
    let mut game = Game::new();
    game.listen::<OpenBoneState>();
    game.listen::<OpenBoneInput>();
    let demo = game.player("scripted.obone", crate::game::DEMO);
    let plain = game.spawn(demo.clone().without_scripts());
    let scripted = Vec::from_iter((0..8).map(|_| game.spawn(demo.clone())));
    scripted.iter().chain([&plain]).for_each(|&it| game.instance(it).fire("hop").unwrap());
    game.run(2.0);

    let states = game.heard(|it: OpenBoneState| (it.entity == plain).then(|| it.to.to_string()));
    assert_eq!(Vec::from_iter(states.into_iter().flatten()), ["idle", "hop", "idle"]);
    let counted =
        game.heard(|it: OpenBoneInput| (&*it.name == "hops").then_some((it.entity, it.value)));
    let once = scripted.into_iter().map(|entity| (entity, 1.into()));
    assert_eq!(Vec::from_iter(counted.into_iter().flatten()), Vec::from_iter(once));
}

#[test]
fn a_mistake_is_logged_once_and_the_player_goes_on() {
    let mut game = Game::new();
    let fox = game.player("mistaken.obone", FOX).with_animation("wlak").with_skin("gold");
    let player = game.spawn((fox, children![FollowBone::new("paw")]));
    game.set(player, Transform::from_xyz(f32::NAN, 0.0, 0.0));
    game.run(0.25);
    for words in ["wlak", "gold", "paw", "must be finite"] {
        assert_eq!(
            logged("mistaken.obone: ").iter().filter(|it| it.contains(words)).count(),
            1,
            "{words}"
        );
    }
    game.set(player, Transform::default());
    game.instance(player).play("walk", true).unwrap();
    game.run(0.25);
    assert_eq!(game.instance(player).track(0).unwrap().time, 0.25);
}

#[test]
fn what_follows_a_bone_is_on_it_in_the_same_frame() {
    let mut game = Game::new();
    let fox = game.player("followed.obone", FOX).with_animation("walk");
    let player = game.spawn(fox.clone());
    let hand =
        game.spawn((FollowBone::new("grip"), Transform::from_xyz(0.0, 0.0, 3.0), ChildOf(player)));
    let held = game.spawn((fox, Transform::from_xyz(10.0, 0.0, 0.0), ChildOf(hand)));
    let label = game.spawn((FollowBone::position("grip"), ChildOf(player)));
    for (x, scale) in [(0.0, 1.0), (100.0, -2.0), (50.0, 0.0), (70.0, 0.5)] {
        let place = Transform::from_xyz(x, 7.0, 1.0).with_rotation(Quat::from_rotation_z(0.3));
        game.set(player, place.with_scale(Vec3::new(scale, scale.abs(), 1.0)));
        game.step(1.0 / 16.0);
        let bone = game.instance(player).bone("grip").unwrap().world;
        let near =
            |at: Vec3, [x, y]: [f64; 2], z| at.distance(Vec3::new(x as f32, y as f32, z)) < 1e-3;
        assert!(near(
            game.get::<GlobalTransform>(held).transform_point(Vec3::Y),
            bone.apply([10.0, 1.0]),
            4.0
        ));
        let [x, y] = game.instance(held).transform().origin();
        assert!(near(Vec3::new(x as f32, y as f32, 0.0), bone.apply([10.0, 0.0]), 0.0));
        assert!(near(game.get::<GlobalTransform>(label).translation(), bone.origin(), 1.0));
        assert_eq!(game.get::<Transform>(label).rotation, Quat::IDENTITY);
    }
}

#[test]
fn a_player_is_culled_by_what_it_draws() {
    let mut game = Game::new();
    // The window is 1280 wide.
    game.spawn(Camera2d);
    let square = game.player("far.obone", document([square(1000.0, 20.0, "#ff0000")]).to_string());
    let mut long = text("A text that is far wider than its box", 40.0);
    long["align"] = json!("left");
    let long = game.player("long.obone", document([long]).to_string());
    for (player, x, scale, is_seen) in [
        (&square, 0.0, 1.0, false),
        (&square, -355.0, 1.0, true),
        (&square, -345.0, 1.0, false),
        (&square, 1600.0, -1.0, true),
        (&long, -1000.0, 1.0, true),
        (&long, -4000.0, 1.0, false),
    ] {
        let place = Transform::from_xyz(x, 0.0, 0.0).with_scale(Vec3::new(scale, 1.0, 1.0));
        let player = game.spawn((player.clone(), place));
        assert_eq!(game.get::<ViewVisibility>(player).get(), is_seen, "at {x}");
    }
}

#[test]
fn a_server_needs_no_renderer() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, AssetPlugin::default(), OpenBonePlugin));
    let fox = OpenBonePlayer::new(app.world().load_asset("fox.obone"));
    let (player, start) = (app.world_mut().spawn(fox).id(), std::time::Instant::now());
    let time =
        |app: &App| Some(app.world().get::<OpenBonePlayer>(player)?.instance()?.track(0)?.time);
    while time(&app).is_none_or(|time| time == 0.0) {
        assert!(start.elapsed().as_secs() < 120);
        app.update();
    }
}
