//! Bevy's pointers, on players and their listeners.

use bevy::camera::NormalizedRenderTarget;
use bevy::picking::pointer::{Location, PointerAction, PointerId, PointerInput};
use bevy::prelude::*;
use bevy::window::{PrimaryWindow, WindowRef};
use bevy_openbone::prelude::*;

use crate::documents::*;
use crate::game::{DEMO, Game};

/// Where the demo's fox is, from its feet.
const ON_FOX: Vec2 = Vec2::new(0.0, 150.0);

fn game() -> Game {
    let mut game = Game::new();
    game.spawn(Camera2d);
    game
}

/// `at` is from the middle of the window, with y up.
fn point(game: &mut Game, pointer_id: PointerId, at: Vec2, action: PointerAction) {
    let world = game.world_mut();
    let (window, size) = world
        .query_filtered::<(Entity, &Window), With<PrimaryWindow>>()
        .single(world)
        .map(|(it, window)| (it, window.size()))
        .unwrap();
    let target = NormalizedRenderTarget::Window(WindowRef::Entity(window).normalize(None).unwrap());
    let location = Location { target, position: size / 2.0 + Vec2::new(at.x, -at.y) };
    world.write_message(PointerInput { pointer_id, location, action });
    game.step(1.0 / 16.0);
}

fn hover(game: &mut Game, at: Vec2) {
    point(game, PointerId::Mouse, at, PointerAction::Move { delta: Vec2::X });
}

fn drag(game: &mut Game, from: Vec2, to: Vec2) {
    hover(game, from);
    point(game, PointerId::Mouse, from, PointerAction::Press(PointerButton::Primary));
    hover(game, to);
    point(game, PointerId::Mouse, to, PointerAction::Release(PointerButton::Primary));
}

/// The changes of the demo's inputs since the last call.
fn inputs(game: &mut Game) -> Vec<String> {
    game.heard(|it: OpenBoneInput| format!("{}={}", it.name, it.value))
}

#[test]
fn listeners_get_hovers_and_clicks() {
    let mut game = game();
    let demo = game.player("clicked.obone", DEMO).without_scripts();
    let place = Transform::from_xyz(200.0, -100.0, 0.0).with_scale(Vec3::new(-0.5, 0.5, 1.0));
    game.spawn((demo, place));
    game.listen::<OpenBoneInput>();
    let (on, off) = (place.transform_point(ON_FOX.extend(0.0)).xy(), Vec2::new(-500.0, 0.0));

    drag(&mut game, off, off);
    assert_eq!(inputs(&mut game), [""; 0]);
    drag(&mut game, on, off);
    assert_eq!(inputs(&mut game), ["wave=true", "wave=false"]);
    drag(&mut game, off, on);
    assert_eq!(inputs(&mut game), ["wave=true"]);
    drag(&mut game, on, on);
    assert_eq!(inputs(&mut game), ["hop=true"]);
}

#[test]
fn what_is_in_front_takes_the_pointer() {
    let mut game = game();
    let demo = game.player("covered.obone", DEMO).without_scripts();
    let player = game.spawn(demo);
    let button = Sprite::from_color(Color::WHITE, Vec2::splat(600.0));
    let button = game.spawn((button, Pickable::default(), Transform::from_xyz(0.0, 0.0, 1.0)));
    game.listen::<OpenBoneInput>();
    drag(&mut game, ON_FOX, ON_FOX);
    assert_eq!(inputs(&mut game), [""; 0]);

    // The mouse rests from here on.
    let mut after = |entity, change: &dyn Fn(&mut EntityWorldMut)| {
        change(&mut game.world_mut().entity_mut(entity));
        game.run(0.125);
        inputs(&mut game)
    };
    assert_eq!(after(button, &|it| _ = it.insert(Transform::default())), ["wave=true"]);
    assert_eq!(after(player, &|it| _ = it.insert(Visibility::Hidden)), ["wave=false"]);
    assert_eq!(after(player, &|it| _ = it.insert(Visibility::Visible)), ["wave=true"]);
    assert_eq!(after(player, &|it| _ = it.insert(Pickable::IGNORE)), ["wave=false"]);
}

#[test]
fn a_finger_that_lifts_ends_the_hover() {
    let mut game = game();
    let demo = game.player("touched.obone", DEMO).without_scripts();
    game.spawn(demo);
    game.listen::<OpenBoneInput>();
    let finger = game.spawn(PointerId::Touch(7));
    for action in [
        PointerAction::Move { delta: Vec2::X },
        PointerAction::Press(PointerButton::Primary),
        PointerAction::Release(PointerButton::Primary),
    ] {
        point(&mut game, PointerId::Touch(7), ON_FOX, action);
    }
    game.world_mut().despawn(finger);
    game.run(0.125);
    assert_eq!(inputs(&mut game), ["wave=true", "hop=true", "wave=false"]);
}

#[test]
fn a_player_that_asks_is_picked_by_its_pixels() {
    let mut game = game();
    game.listen::<Pointer<Click>>();
    let [solid, clear] = [("solid", RED), ("clear", CLEAR)].map(|(name, color)| {
        game.write(&format!("{name}.png"), png(1, color));
        game.player(&format!("{name}.obone"), image(&format!("{name}.png")).to_string())
    });
    let at = |z| Transform::from_xyz(100.0, 0.0, z);
    game.spawn((solid.clone(), at(1.0), Pickable::default()));
    // Of two at one z, the later is drawn in front.
    game.spawn((solid.clone(), at(2.0), Pickable::default()));
    let picked = game.spawn((solid.clone(), at(2.0), Pickable::default()));
    game.spawn((clear, at(3.0), Pickable::default()));
    game.spawn((solid, at(4.0)));
    for (x, is_hit) in [(107.0, true), (109.0, false)] {
        drag(&mut game, Vec2::X * x, Vec2::X * x);
        let clicked = game.heard(|it: Pointer<Click>| it.entity);
        assert_eq!((clicked.len(), clicked[0] == picked), (1, is_hit), "at {x}");
    }
}
