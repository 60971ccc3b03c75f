//! Many instances, scenes and frames.

use openbone_runtime::Affine;
use openbone_runtime::scene::{Masks, Scene};
use openbone_wgpu::{Art, Assets, Drawing, Layer, Target, View};
use wgpu::{CompareFunction, TextureFormat};

use crate::canvas::{Canvas, PLAIN, posed, scene_of, view};
use crate::documents::*;

fn squares(canvas: &mut Canvas, squares: [(f64, &str); 3]) -> [Scene; 3] {
    squares.map(|(x, fill)| {
        scene_of(&canvas.load(document([square(x, 16.0, fill)]).to_string()), Masks::Clip)
    })
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn a_thousand_characters_of_one_atlas_are_one_draw_call() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../bevy/assets/fox.obone");
    let rig = openbone_runtime::Rig::from_bytes(&std::fs::read(path).unwrap()).unwrap();
    let (mut canvas, art) =
        (Canvas::new(Target::new(PLAIN)), Art::load(&rig, &Assets::beside(path)).unwrap());
    assert_eq!(art.warnings(), [""; 0]);
    canvas.renderer.load(&art).unwrap();
    // Each has a label, which is of another rig.
    let label = canvas.load(document([text("a", 90.0)]).to_string());

    let (mut whole, mut scenes) = (Scene::new(Masks::Clip), vec![Scene::new(Masks::Clip); 1000]);
    let mut parts = [posed(&rig), posed(&label)];
    for (index, scene) in scenes.iter_mut().enumerate() {
        let [x, y] = [index % 40, index / 40].map(|it| it as f64 * 2.0 - 24.0);
        for part in &mut parts {
            part.set_transform(Affine::from_translation(x, y) * Affine::from_scale(0.02, 0.02))
                .unwrap();
            whole.add(&part.draw_list()).unwrap();
            scene.add(&part.draw_list()).unwrap();
        }
    }
    let as_one = canvas.draw(&whole);
    assert_eq!(canvas.drawing.draw_calls(), 1);
    assert!(canvas.drawing.triangles() > whole.indices().len() / 3 + 1000);
    assert!(as_one.iter().filter(|pixel| pixel[3] == 255).count() > 1000);

    let layers = Vec::from_iter(scenes.iter().map(|scene| Layer { scene, z: 0.0 }));
    canvas.renderer.prepare_groups(&mut canvas.drawing, &[&layers], &view()).unwrap();
    assert_eq!(canvas.drawing.draw_calls(), 1);
    assert!(canvas.shown() == as_one);
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn groups_are_rendered_by_themselves() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let scenes = squares(&mut canvas, [(-10.0, "#ff0000"), (0.0, "#00ff00"), (10.0, "#0000ff")]);
    let [red, green, blue] = scenes.each_ref().map(|scene| Layer { scene, z: 0.0 });
    canvas
        .renderer
        .prepare_groups(&mut canvas.drawing, &[&[red, green], &[], &[blue]], &view())
        .unwrap();
    assert_eq!(canvas.drawing.draw_calls(), 2);

    let show = |groups: &[usize]| {
        let pixels =
            canvas.pass(|pass| groups.iter().for_each(|&it| canvas.drawing.render_group(pass, it)));
        [-12, -5, 5, 12].map(|x| at(&pixels, x))
    };
    assert_eq!(show(&[0, 1, 2]), [RED, GREEN, BLUE, BLUE]);
    assert_eq!(show(&[2, 0]), [RED, GREEN, GREEN, BLUE]);
    assert_eq!(show(&[1, 2, 3]), [CLEAR, CLEAR, BLUE, BLUE]);
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn layers_of_one_draw_call_are_tested_at_their_own_depths() {
    let (depth_stencil, depth_compare) = (Some(TextureFormat::Depth32Float), CompareFunction::Less);
    let mut canvas = Canvas::new(Target { depth_stencil, depth_compare, ..Target::new(PLAIN) });
    let [red, green, blue] =
        &squares(&mut canvas, [(-16.0, "#ff0000"), (0.0, "#00ff00"), (16.0, "#0000ff")]);
    let block = &scene_of(&canvas.load(document([text("█", 12.0)]).to_string()), Masks::Clip);
    for (depths, expected) in
        [([0.2, 0.8, 0.8, 0.4], [RED, CLEAR, BLUE]), ([0.8, 0.2, 0.8, 0.8], [CLEAR, GREEN, CLEAR])]
    {
        let layers = Vec::from_iter(
            [red, block, green, blue].into_iter().zip(depths).map(|(scene, z)| Layer { scene, z }),
        );
        canvas.renderer.prepare_groups(&mut canvas.drawing, &[&layers], &view()).unwrap();
        assert_eq!(canvas.drawing.draw_calls(), 1);
        let pixels = canvas.shown();
        assert_eq!([-16, 0, 16].map(|x| at(&pixels, x)), expected);
    }
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn two_drawings_show_two_views_in_one_submission() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let scene =
        scene_of(&canvas.load(document([square(0.0, 8.0, "#ff0000")]).to_string()), Masks::Clip);
    let drawings = [-16.0, 16.0].map(|x| {
        let mut drawing = Drawing::new(Target::new(PLAIN));
        canvas
            .renderer
            .prepare(&mut drawing, &scene, &View::centered([48; 2], [x, 0.0], 1.0))
            .unwrap();
        drawing
    });
    let pixels = canvas.pass(|pass| drawings.iter().for_each(|it| it.render(pass)));
    assert_eq!([-16, 0, 16].map(|x| at(&pixels, x)), [RED, CLEAR, RED]);
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn a_frame_shows_nothing_of_the_last() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let many = canvas.load(document((0..100).map(|_| square(-10.0, 8.0, "#ff0000"))).to_string());
    let one = canvas.load(document([square(10.0, 8.0, "#00ff00")]).to_string());
    let [many, one] = [many, one].map(|rig| scene_of(&rig, Masks::Clip));
    let empty = Scene::new(Masks::Clip);
    for (scene, expected) in [
        (&empty, [CLEAR; 2]),
        (&one, [CLEAR, GREEN]),
        (&many, [RED, CLEAR]),
        (&one, [CLEAR, GREEN]),
        (&empty, [CLEAR; 2]),
    ] {
        let pixels = canvas.draw(scene);
        assert_eq!([-10, 10].map(|x| at(&pixels, x)), expected);
    }
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn items_that_multiply_do_so_with_what_the_game_has_drawn() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    canvas.clear = wgpu::Color { r: 1.0, g: 0.8, b: 0.0, a: 1.0 };
    let mut shade = document([square(0.0, 8.0, "#808080")]);
    shade["skeleton"]["slots"][0]["blend"] = "multiply".into();
    let scene = scene_of(&canvas.load(shade.to_string()), Masks::Clip);
    assert_eq!(at(&canvas.draw(&scene), 0), [128, 102, 0, 255]);
}
