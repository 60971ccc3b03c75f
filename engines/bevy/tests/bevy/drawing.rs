//! The reference pictures under each kind of camera, and players among the rest of a game.

use std::fs;
use std::path::{Path, PathBuf};

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{CompositingSpace, Hdr};
use bevy::prelude::*;
use bevy::render::settings::{WgpuLimits, WgpuSettings};
use bevy_openbone::prelude::*;
use openbone_pictures::{Picture, Pixel, Tolerance};

use crate::documents::*;
use crate::game::{FOX, Game, logged};
use crate::light;
use crate::screen::Screen;

fn drawer(
    camera: impl Bundle,
    read: fn(&mut Screen) -> Vec<Pixel>,
) -> impl FnMut(&Picture) -> Vec<Pixel> {
    let mut screen = Screen::new(camera);
    move |picture| {
        let file = fs::read(picture.path("obone")).unwrap();
        let player = screen.player(&format!("{}.obone", picture.name), file);
        let player = screen.spawn(player);
        screen.step(1.0 / 60.0);
        let pixels = read(&mut screen);
        screen.world_mut().despawn(player);
        pixels
    }
}

fn failures(test: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("pictures").join(test)
}

fn squares(game: &mut Game, x: f64, fill: &str) -> OpenBonePlayer {
    game.player(&format!("{}.obone", &fill[1..]), document([square(x, 16.0, fill)]).to_string())
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn the_pictures_in_srgb() {
    let draw = drawer(CompositingSpace::Srgb, Screen::shown_in_srgb);
    openbone_pictures::assert_all(&failures("bevy-srgb"), Tolerance::SAMPLED, draw);
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn the_pictures_with_the_default_camera() {
    light::assert_all(&failures("bevy-default"), drawer((), Screen::shown));
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn the_pictures_in_hdr() {
    light::assert_all(&failures("bevy-hdr"), drawer(Hdr, Screen::shown));
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn a_colour_is_that_of_a_sprite_under_every_camera() {
    let mut screen = Screen::new(());
    let player = squares(&mut screen, -12.0, "#cc6633");
    screen.spawn(player);
    let sprite = Sprite::from_color(Color::srgb_u8(0xcc, 0x66, 0x33), Vec2::splat(16.0));
    screen.spawn((sprite, Transform::from_xyz(12.0, 0.0, 0.0)));
    let camera = screen.camera;
    let check = |screen: &mut Screen, kind: &str| {
        let pixels = screen.shown();
        for x in [-12, 12] {
            let (pixel, right) = (at(&pixels, x), [0xcc, 0x66, 0x33, 0xff]);
            assert!(
                pixel.iter().zip(right).all(|(a, b)| a.abs_diff(b) <= 1),
                "{kind}, {x}: {pixel:?}"
            );
        }
    };
    check(&mut screen, "default");
    screen.set(camera, (Msaa::Off, CompositingSpace::Srgb));
    check(&mut screen, "sRGB");
    screen.set(camera, Hdr);
    check(&mut screen, "sRGB with HDR");
    screen.set(camera, CompositingSpace::Oklab);
    check(&mut screen, "Oklab");
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn players_sort_among_sprites_and_meshes() {
    let mut screen = Screen::new(());
    let [red, blue] = [(-10.0, "#ff0000"), (10.0, "#0000ff")].map(|(x, fill)| {
        let player = squares(&mut screen, x, fill);
        screen.spawn(player)
    });
    let green = Color::srgb(0.0, 1.0, 0.0);
    let sprite = screen.spawn(Sprite::from_color(green, Vec2::splat(16.0)));
    let show = |screen: &mut Screen, depths: [f32; 2]| {
        for (player, z) in [red, blue].into_iter().zip(depths) {
            screen.set(player, Transform::from_xyz(0.0, 0.0, z));
        }
        let pixels = screen.shown();
        assert_eq!([-12, 0, 12].map(|x| at(&pixels, x)), [RED, GREEN, BLUE]);
        ([-5, 5].map(|x| at(&pixels, x)), screen.draw_calls().unwrap())
    };
    assert_eq!(show(&mut screen, [-1.0, 1.0]), ([GREEN, BLUE], 2.0));
    assert_eq!(show(&mut screen, [1.0, -1.0]), ([RED, GREEN], 2.0));
    assert_eq!(show(&mut screen, [-2.0, -1.0]), ([GREEN, GREEN], 1.0));
    assert_eq!(show(&mut screen, [0.0, 0.0]), ([RED, BLUE], 1.0));

    screen.set(blue, Transform::from_xyz(-20.0, 0.0, 0.0));
    assert_eq!(at(&screen.shown(), -12), BLUE);

    // An opaque mesh is drawn before all that is sorted, and hides by depth.
    screen.world_mut().despawn(sprite);
    let mesh = screen.world_mut().add_asset::<Mesh>(Rectangle::new(16.0, 16.0));
    let material = screen.world_mut().add_asset::<ColorMaterial>(green);
    screen.spawn((Mesh2d(mesh), MeshMaterial2d(material)));
    screen.step(0.0);
    assert_eq!(show(&mut screen, [-1.0, 1.0]), ([GREEN, BLUE], 1.0));
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn a_player_obeys_its_transform_visibility_layers_and_colours() {
    let mut screen = Screen::new(());
    let player = squares(&mut screen, 12.0, "#ffff00");
    let (parent, camera) =
        (screen.spawn((Transform::default(), Visibility::default())), screen.camera);
    let player = screen.spawn((player.with_color(Color::srgb(1.0, 0.0, 1.0)), ChildOf(parent)));
    let sides = |screen: &mut Screen| {
        let pixels = screen.shown();
        [-12, 12].map(|x| at(&pixels, x))
    };
    assert_eq!(sides(&mut screen), [CLEAR, RED]);
    screen.set(parent, Transform::from_scale(Vec3::new(-1.0, 1.0, 1.0)));
    assert_eq!(sides(&mut screen), [RED, CLEAR]);
    screen.set(camera, Transform::from_xyz(-24.0, 0.0, 0.0));
    assert_eq!(sides(&mut screen), [CLEAR, RED]);
    screen.player_mut(player).flash = Color::srgb(0.0, 0.0, 1.0);
    assert_eq!(sides(&mut screen), [CLEAR, BLUE]);

    screen.set(parent, Visibility::Hidden);
    assert_eq!(sides(&mut screen), [CLEAR; 2]);
    screen.set(parent, Visibility::Inherited);
    screen.set(player, RenderLayers::layer(3));
    assert_eq!(sides(&mut screen), [CLEAR; 2]);
    screen.set(camera, RenderLayers::layer(3));
    assert_eq!(sides(&mut screen), [CLEAR, BLUE]);
    screen.world_mut().entity_mut(player).remove::<OpenBonePlayer>();
    assert_eq!(sides(&mut screen), [CLEAR; 2]);
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn a_thousand_characters_are_one_draw_call() {
    let mut screen = Screen::new(());
    screen.write("fox.png", include_bytes!("../../assets/fox.png"));
    let fox = screen.player("fox.obone", FOX);
    screen.world_mut().spawn_batch((0..1000).map(move |index| {
        let [x, y] = [index % 40, index / 40].map(|it| it as f32 - 20.0);
        (fox.clone(), Transform::from_xyz(x, y, -y).with_scale(Vec3::splat(0.02)))
    }));
    assert!(screen.shown().iter().filter(|pixel| pixel[3] == 255).count() > 1000);
    assert_eq!(screen.draw_calls(), Some(1.0));
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn a_changed_image_shows_and_too_large_a_one_is_logged() {
    let constrained_limits = Some(WgpuLimits { max_texture_dimension_2d: 4096, ..default() });
    let mut screen =
        Screen::of(Game::with(WgpuSettings { constrained_limits, ..default() }, true), ());
    screen.write("art/a #1.png", png(1, RED));
    let player = screen.player("hero/changing.obone", image("../art/a%20%231.png").to_string());
    screen.spawn(player);
    assert_eq!(at(&screen.shown(), 0), RED);

    for (width, color, shown) in [(1, GREEN, GREEN), (4097, RED, CLEAR), (2, BLUE, BLUE)] {
        screen.write("art/a #1.png", png(width, color));
        let start = std::time::Instant::now();
        while at(&screen.shown(), 0) != shown {
            assert!(start.elapsed().as_secs() < 120, "{width}: {:#?}", logged("changing"));
        }
    }
    let error = r#"hero/changing.obone: image "art" is 4097 x 1 pixels, and this device takes at most 4096 a side"#;
    assert_ne!(logged(error), [""; 0]);
}
