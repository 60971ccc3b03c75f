//! Text: layout, outlines and the choice of font.

use openbone_render::{Area, Assets, Error, Frame, Renderer};
use serde_json::{Value, json};

use crate::scene::*;

const BOX: [f64; 4] = [20.0, 20.0, 160.0, 60.0];

fn scene(text: &str, style: Value) -> Scene {
    Scene::new(200, 100).show(merged(label(text, BOX), style))
}

fn bounds(scene: &Scene) -> Area {
    offline(&scene.rig()).content_bounds(&scene.posed().draw_list()).unwrap().unwrap()
}

fn with_installed(scene: &Scene) -> (Frame, Vec<String>) {
    scene.render_with(|rig| Renderer::new(rig, Assets::embedded_only())).unwrap()
}

fn font(family: &str, weight: u32, bytes: &[u8]) -> Value {
    json!({"id": format!("{family}{weight}"), "name": family, "family": family, "weight": weight, "src": data_url("font/ttf", bytes)})
}

#[track_caller]
fn assert_close(got: f64, want: f64) {
    assert!((got - want).abs() < 0.01, "{got} is not {want}");
}

// In DejaVu Sans, of 2048 units an em, "H" advances by 1540 and its ink spans 201 to 1339, 1493 high.
// The font's em square reaches 1556 above the baseline and 492 below.
const UNIT: f64 = 20.0 / 2048.0;

#[test]
fn a_line_is_aligned_in_its_box() {
    for (align, start) in
        [("left", 20.0), ("center", 100.0 - 770.0 * UNIT), ("right", 180.0 - 1540.0 * UNIT)]
    {
        let ink = bounds(&scene("H", json!({"align": align})));
        assert_close(ink.min_x, start + 201.0 * UNIT);
        assert_close(ink.max_x, start + 1339.0 * UNIT);
    }
}

#[test]
fn lines_are_centred_by_their_em_squares() {
    let baseline = -50.0 - (1556.0 - 492.0) / 2.0 * UNIT;
    assert_close(bounds(&scene("H", json!({}))).min_y, baseline);
    for text in ["H\n\nH", "H\r\n\r\nH"] {
        let ink = bounds(&scene(text, json!({})));
        assert_close(ink.min_y, baseline - 24.0);
        assert_close(ink.max_y, baseline + 24.0 + 1493.0 * UNIT);
    }
}

#[test]
fn the_outline_lies_outside_the_fill_and_both_are_tinted() {
    let style = json!({"size": 60, "color": "#ff0000", "outline": "#0000ff", "outlineWidth": 4});
    let frame = Scene::new(200, 100)
        .show_in(json!({"color": "#80ff40"}), merged(label("I", BOX), style))
        .render();
    // The stem is 5.9 pixels wide, around x = 100.
    let (fill, outline) = ([0x80, 0, 0, 255], [0, 0, 0x40, 255]);
    assert_eq!(
        [92, 94, 96, 98, 101, 103, 105, 107].map(|x| at(&frame, x, 45)),
        [CLEAR, outline, outline, fill, fill, outline, outline, CLEAR]
    );
}

#[test]
fn text_turns_with_its_attachment() {
    let ink = bounds(&scene("H", json!({"align": "right", "rotation": 90})));
    assert_close(ink.max_y, -50.0 + 80.0 - 201.0 * UNIT);
    assert_close(ink.width(), 1493.0 * UNIT);
}

#[test]
fn text_is_shaped() {
    let width = |text: &str| bounds(&scene(text, json!({}))).width();
    assert!(width("AV") < width("A") + width("V") - 0.5, "kerning");
    assert_eq!(scene("e\u{301}", json!({})).render(), scene("é", json!({})).render());
    // Hebrew reads from the right, unless an override says otherwise.
    assert_eq!(scene("אב", json!({})).render(), scene("\u{202d}בא", json!({})).render());
}

#[test]
fn the_documents_font_of_the_closest_weight_comes_first() {
    let (regular, bold) = (dejavu::sans::regular(), dejavu::sans::bold());
    // Swapped, so that neither an installed font of this name nor the built-in one could pass.
    let fonts =
        json!({"fonts": [font("DejaVu Sans", 300, bold), font("DejaVu Sans", 800, regular)]});
    for (weight, built_in) in [(400, 700), (700, 400)] {
        let own =
            scene("Hi", json!({"font": "No Such Family, 'dejavu sans', serif", "weight": weight}))
                .with(fonts.clone());
        assert_eq!(
            with_installed(&own),
            (scene("Hi", json!({"weight": built_in})).render(), vec![])
        );
    }
    assert_ne!(scene("Hi", json!({"weight": 700})).render(), scene("Hi", json!({})).render());
}

#[test]
fn arabic_joins_after_another_script_of_the_same_font() {
    // The second spells out the first's joined forms: an initial and a final beh.
    let [letters, forms] = ["\u{5d0} \u{628}\u{628}", "\u{5d0} \u{fe91}\u{fe90}"];
    assert_eq!(scene(letters, json!({})).render(), scene(forms, json!({})).render());
}

#[test]
fn a_broken_font_and_a_missing_glyph_are_told() {
    let broken = scene("Hi", json!({"font": "Own"}))
        .with(json!({"fonts": [font("Own", 400, b"not a font")]}));
    let (frame, warnings) = broken.render_with(offline).unwrap();
    assert_eq!(frame, scene("Hi", json!({})).render());
    assert_eq!(
        warnings,
        [
            r#"font "Own": cannot decode its data: URL: not a TrueType or OpenType font; using another font"#
        ]
    );

    let (frame, warnings) = scene("骨", json!({})).render_with(offline).unwrap();
    assert!(alphas(&frame).iter().any(|&alpha| alpha > 0));
    assert_eq!(warnings, [r#"font "sans-serif": no font has '骨' (U+9AA8); drawing a box"#]);
}

#[test]
#[ignore = "needs an installed Japanese font, such as Debian's fonts-ipafont-gothic"]
fn japanese_falls_back_to_an_installed_font() {
    let [one, three] = ["一", "三"]
        .map(|text| with_installed(&scene(text, json!({"size": 60, "font": "No Such Family"}))));
    let strokes = |frame: &Frame| {
        (1..100).filter(|&y| at(frame, 100, y)[3] >= 128 && at(frame, 100, y - 1)[3] < 128).count()
    };
    assert_eq!((strokes(&one.0), strokes(&three.0), three.1), (1, 3, vec![]));
}

#[test]
fn a_web_font_is_unpacked() {
    for name in ["box.woff", "box.woff2"] {
        let bytes = std::fs::read(in_crate("../assets/tests/data").join(name)).unwrap();
        let own =
            scene("A", json!({"font": "Box"})).with(json!({"fonts": [font("Box", 400, &bytes)]}));
        let ink = bounds(&own);
        assert_eq!([ink.width(), ink.height()].map(f64::round), [20.0, 10.0], "{name}");
    }
}

#[test]
fn what_shows_of_a_long_text_is_as_in_a_short_one() {
    for align in ["left", "center", "right"] {
        let style = json!({"align": align, "outline": "#0000ff", "outlineWidth": 2});
        let [short, long] =
            [11, 20_001].map(|words| scene(&"word ".repeat(words), style.clone()).render());
        assert!(alphas(&short).contains(&255));
        assert!(distance(&short, &long) <= 1, "{align}");
    }
}

#[test]
fn an_outline_shows_though_its_letter_does_not() {
    let style = json!({"outline": "#0000ff", "outlineWidth": 1e6});
    let far = Scene::new(20, 20).show(merged(label("H", [5e5, 0.0, 20.0, 20.0]), style));
    assert!(far.render().pixels().iter().all(|&pixel| pixel == [0, 0, 255, 255]));
}

#[test]
fn too_much_text_is_refused_with_its_limit() {
    let limit = |scene: Scene| match scene.render_with(offline) {
        Err(Error::TooMuchText { limit, .. }) => limit,
        other => panic!("{other:?}"),
    };
    let half = label(&" ".repeat((1 << 19) + 1), BOX);
    assert_eq!(limit(Scene::new(8, 8).show(half.clone()).show(half)), 1 << 20);
    let tiny = json!({"size": 0.001, "outline": "#000000", "outlineWidth": 0.0001});
    assert_eq!(limit(scene(&"@".repeat(50_000), tiny)), 1 << 23);
}

#[test]
fn an_accent_that_the_font_lacks_comes_from_another_with_its_letter() {
    let fonts = json!({"fonts": [font("Blocks", 400, include_bytes!("blocks.ttf"))]});
    let drawn =
        |text| scene(text, json!({"font": "Blocks"})).with(fonts.clone()).render().to_rgba();
    assert!(drawn("cafe\u{301}s") == drawn("caf\u{e9}s"));
    assert!(drawn("cafe\u{fe0f}\u{200d}s") == drawn("cafes"));
    assert!(drawn("cafes") != scene("cafes", json!({})).render().to_rgba());
}
