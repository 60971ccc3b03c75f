//! Atlas pages: both kinds of alpha, filters, wrapping, and packed rigs against their loose twins.

use serde_json::{Value, json};

use crate::scene::*;

/// An atlas whose one page holds the image `i` as `region` says.
fn atlas(width: u32, page: &[[u8; 4]], region: Value, settings: Value) -> Value {
    let height = page.len() as u32 / width;
    let whole = json!({"image": "i", "page": "p", "x": 0, "y": 0, "width": width, "height": height,
        "offsetX": 0, "offsetY": 0, "originalWidth": width, "originalHeight": height});
    let page = json!({"id": "p", "name": "p", "src": png_url(width, page), "width": width, "height": height});
    json!({"atlas": merged(json!({"pages": [page], "regions": [merged(whole, region)], "padding": 0}), settings)})
}

/// A picture of one row, of a page of one row that is all one image.
fn row(pixels: u32, page: &[[u8; 4]], settings: Value, attachment: Value) -> Vec<[u8; 4]> {
    let width = page.len() as u32;
    let scene = Scene::new(pixels, 1).image_at("i", "", width, 1).with(atlas(
        width,
        page,
        json!({}),
        settings,
    ));
    scene.show(attachment).render().pixels().to_vec()
}

fn stretched(pixels: u32, page: &[[u8; 4]], settings: Value) -> Vec<[u8; 4]> {
    row(pixels, page, settings, region("i", [0.0, 0.0, pixels.into(), 1.0]))
}

#[test]
fn a_straight_page_is_multiplied_by_its_alpha() {
    assert_eq!(stretched(1, &[[100, 50, 0, 102]], json!({})), [[40, 20, 0, 102]]);
}

#[test]
fn a_premultiplied_page_is_taken_as_it_is() {
    assert_eq!(
        stretched(1, &[[100, 50, 0, 102]], json!({"premultipliedAlpha": true})),
        [[100, 50, 0, 102]]
    );
}

#[test]
fn the_mag_filter_enlarges_and_the_min_filter_shrinks() {
    let (mag, min) = (json!({"filterMag": "nearest"}), json!({"filterMin": "nearest"}));
    assert_eq!(stretched(4, &[RED, BLUE], mag.clone()), [RED, RED, BLUE, BLUE]);
    assert_eq!(stretched(4, &[RED, BLUE], min.clone())[1], [191, 0, 64, 255]);
    // The first pixel's centre lies three quarters of a texel from the left.
    assert_eq!(stretched(2, &[RED, BLUE, GREEN], min), [RED, GREEN]);
    assert_eq!(stretched(2, &[RED, BLUE, GREEN], mag)[0], [191, 0, 64, 255]);
}

#[test]
fn a_mipmap_filter_averages_all_that_a_pixel_covers() {
    let page = [RED, BLUE, BLUE, BLUE];
    assert_eq!(stretched(1, &page, json!({})), [BLUE]);
    assert_eq!(stretched(1, &page, json!({"filterMin": "mipmap"})), [[64, 0, 191, 255]]);
}

#[test]
fn uvs_past_the_page_wrap() {
    let mesh = json!({"type": "mesh", "image": "i", "vertices": vertices(&[[0.0, 0.0], [6.0, 0.0], [6.0, 1.0], [0.0, 1.0]]),
        "uvs": [-1, 0, 2, 0, 2, 1, -1, 1], "triangles": [0, 1, 2, 0, 2, 3], "hull": 4, "color": "#ffffff"});
    let wrapped = |wrap: &str| row(6, &[RED, BLUE], json!({"wrapX": wrap}), mesh.clone());
    assert_eq!(wrapped("repeat"), [RED, BLUE, RED, BLUE, RED, BLUE]);
    assert_eq!(wrapped("mirroredRepeat"), [BLUE, RED, RED, BLUE, BLUE, RED]);
}

/// An image of 6 x 4 with no two pixels alike, and a transparent margin if asked for.
fn art(x: u32, y: u32, margin: bool) -> [u8; 4] {
    let alpha = if margin && (x < 2 || y < 1) { 0 } else { 255 - (x * y * 12) as u8 };
    [(x * 50) as u8, (y * 80) as u8, 200, alpha]
}

/// The same rig loose and packed. On the page, glaring green touches the image on every side.
fn twins(attachment: Value, rotated: bool, premultiplied: bool, trimmed: bool) -> (Scene, Scene) {
    let pixels: Vec<_> = (0..24).map(|i| art(i % 6, i / 6, trimmed)).collect();
    let scene = || {
        Scene::new(40, 40).show(attachment.clone()).show(rect("#ff800080", [3.3, 3.3, 9.0, 9.0]))
    };
    let (left, top) = if trimmed { (2, 1) } else { (0, 0) };
    let (width, height) = (6 - left, 4 - top);
    let mut page = [GREEN; 16 * 16];
    page[255] = WHITE;
    for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
        let [r, g, b, a] = art(x + left, y + top, false);
        let scale = |c: u8| {
            if premultiplied { (f64::from(c) * f64::from(a) / 255.0).round() as u8 } else { c }
        };
        let (column, line) = if rotated { (height - 1 - y, x) } else { (x, y) };
        page[((5 + line) * 16 + 3 + column) as usize] = [scale(r), scale(g), scale(b), a];
    }
    let region = json!({"x": 3, "y": 5, "width": width, "height": height, "offsetX": left, "offsetY": top,
        "originalWidth": 6, "originalHeight": 4, "rotated": rotated});
    let settings = json!({"premultipliedAlpha": premultiplied, "white": {"page": "p", "x": 15, "y": 15, "width": 1, "height": 1}});
    (
        scene().image("i", 6, &pixels),
        scene().image_at("i", "", 6, 4).with(atlas(16, &page, region, settings)),
    )
}

#[test]
fn a_packed_rig_looks_like_its_loose_twin() {
    let turned = merged(region("i", [5.0, 9.0, 31.0, 22.0]), json!({"rotation": 25}));
    let mesh = json!({"type": "mesh", "image": "i", "vertices": vertices(&[[2.0, 4.0], [37.0, 1.0], [30.0, 38.0], [6.0, 29.0]]),
        "uvs": [0, 0, 1, 0, 1, 1, 0, 1], "triangles": [0, 1, 2, 0, 2, 3], "hull": 4, "color": "#ffffff"});
    for attachment in [turned, mesh] {
        for (rotated, premultiplied) in [(false, false), (false, true), (true, false), (true, true)]
        {
            let (loose, packed) = twins(attachment.clone(), rotated, premultiplied, false);
            let loose = loose.render();
            assert!(alphas(&loose).iter().filter(|&&alpha| alpha > 0).count() > 600);
            assert!(
                distance(&loose, &packed.render()) <= 1,
                "rotated {rotated}, premultiplied {premultiplied}"
            );
        }
    }
}

#[test]
fn a_trimmed_region_keeps_its_place() {
    for rotated in [false, true] {
        let (loose, packed) = twins(region("i", [20.0, 20.0, 6.0, 4.0]), rotated, false, true);
        let loose = loose.render();
        assert_eq!(at(&loose, 22, 21)[3], art(2, 1, true)[3]);
        assert_eq!(distance(&loose, &packed.render()), 0, "rotated {rotated}");
    }
}
