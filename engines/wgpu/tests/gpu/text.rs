//! What the pictures do not show of text.

use openbone_runtime::scene::Masks;
use openbone_wgpu::{Error, Target, View};
use serde_json::json;

use crate::canvas::{Canvas, PLAIN, scene_of, view};
use crate::documents::*;

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn translucent_outlines_that_overlap_are_blended_once() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let mut text = text("||||", 20.0);
    (text["color"], text["outline"], text["outlineWidth"]) =
        (json!("#00000000"), json!("#ff000080"), json!(6));
    let scene = scene_of(&canvas.load(document([text]).to_string()), Masks::Clip);
    let pixels = canvas.draw(&scene);
    assert_eq!(Vec::from_iter((-12..12).map(|x| at(&pixels, x))), [[128, 0, 0, 128]; 24]);
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn curves_are_cut_finer_when_they_are_larger() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let scene = scene_of(&canvas.load(document([text("O", 12.0)]).to_string()), Masks::Clip);
    let [small, large] = [1.0, 64.0].map(|zoom| {
        canvas
            .renderer
            .prepare(&mut canvas.drawing, &scene, &View::centered([48; 2], [0.0; 2], zoom))
            .unwrap();
        canvas.drawing.triangles()
    });
    assert!(small > 8 && large > 4 * small, "{small} and {large}");
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn each_rig_has_its_own_fonts() {
    let picture =
        openbone_pictures::all().into_iter().find(|it| it.name == "text-outline").unwrap();
    let mut document: serde_json::Value =
        serde_json::from_slice(&std::fs::read(picture.path("obone")).unwrap()).unwrap();
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let with_font = scene_of(&canvas.load(document.to_string()), Masks::Clip);
    let alone = canvas.draw(&with_font);
    document["fonts"] = json!([]);
    let without = scene_of(&canvas.load(document.to_string()), Masks::Clip);
    assert!(canvas.draw(&without) != alone);
    assert!(canvas.draw(&with_font) == alone);
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn a_character_that_no_font_has_is_told_once() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let scene =
        scene_of(&canvas.load(document([text("\u{10ffff}", 20.0)]).to_string()), Masks::Clip);
    assert!(canvas.draw(&scene).contains(&GREEN));
    let warning = r#"font "No Such Family": no font has '\u{10ffff}' (U+10FFFF); drawing a box"#;
    assert_eq!(canvas.renderer.take_warnings(), [warning]);
    canvas.draw(&scene);
    assert_eq!(canvas.renderer.take_warnings(), [""; 0]);
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn absurd_sizes_leave_the_rest_of_the_scene() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let numbers = [1e-300, 1e-30, 1e-3, 10.0, 1e5, 1e30, 3e38];
    for (size, outline) in numbers.into_iter().flat_map(|size| numbers.map(|it| (size, it))) {
        let mut text = text("a@\nb", size);
        (text["outline"], text["outlineWidth"]) = (json!("#ff000080"), json!(outline));
        let rig = canvas.load(document([text, square(0.0, 4.0, "#0000ff")]).to_string());
        assert_eq!(at(&canvas.draw(&scene_of(&rig, Masks::Clip)), 0), BLUE, "{size} and {outline}");
    }
}

#[test]
#[ignore = "needs a GPU, or Mesa's lavapipe"]
fn too_long_a_text_is_left_out() {
    let mut canvas = Canvas::new(Target::new(PLAIN));
    let long = text(&"a".repeat((1 << 20) + 1), 20.0);
    let scene = scene_of(
        &canvas.load(document([long, square(0.0, 4.0, "#0000ff")]).to_string()),
        Masks::Clip,
    );
    let outcome = canvas.renderer.prepare(&mut canvas.drawing, &scene, &view());
    assert!(matches!(outcome, Err(Error::TooMuchText { unit: "bytes", .. })), "{outcome:?}");
    assert_eq!(at(&canvas.shown(), 0), BLUE);
}
