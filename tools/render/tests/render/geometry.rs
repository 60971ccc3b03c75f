//! Triangles, shapes, masks and views.

use openbone_render::{Area, Error, Fit, View};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::scene::*;

fn mesh(points: &[[f64; 2]], uvs: Vec<f64>, triangles: Vec<usize>) -> Value {
    json!({"type": "mesh", "image": "i", "vertices": vertices(points), "uvs": uvs, "triangles": triangles, "hull": 3, "color": "#ffffff"})
}

fn mask(points: &[[f64; 2]], end: Value) -> Value {
    json!({"type": "clipping", "vertices": vertices(points), "end": end})
}

/// Small and huge, on pixel centres and off them.
fn coordinate() -> impl Strategy<Value = f64> {
    prop_oneof![4 => -8.0..24.0, 2 => (-8..48).prop_map(|v| f64::from(v) / 2.0), 1 => -1e5..1e5, 1 => -1e12..1e12, 1 => -1e39..1e39]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Quarter-pixel shifts put many pixel centres exactly on edges and vertices.
    #[test]
    fn a_translucent_mesh_has_no_seam_and_no_overlap(shifts in prop::collection::vec([-3..=3, -3..=3], 49), fine in any::<bool>()) {
        let unit = if fine { 0.2471 } else { 0.25 };
        let shifted = |i: usize, line: usize, axis: usize| line as f64 * 4.0 - 3.5 + f64::from(shifts[i][axis]) * unit;
        let points: Vec<_> = (0..49).map(|i| [shifted(i, i % 7, 0), shifted(i, i / 7, 1)]).collect();
        let cells = (0..42).filter(|i| i % 7 < 6);
        let triangles = cells.flat_map(|i| [i, i + 1, i + 8, i + 7, i + 8, i]).collect();
        let frame = Scene::new(18, 18).image("i", 1, &[[255, 255, 255, 100]]).show(mesh(&points, vec![0.5; 98], triangles)).render();
        prop_assert_eq!(alphas(&frame), [100; 18 * 18]);
    }

    #[test]
    fn wild_coordinates_still_give_valid_pixels(points in prop::collection::vec([coordinate(), coordinate()], 4), size in coordinate()) {
        let polygon = json!({"shape": "polygon", "points": vertices(&points), "stroke": "#00ff0080", "strokeWidth": size});
        let text = json!({"size": size, "outline": "#ff0000", "outlineWidth": points[1][0]});
        let frame = Scene::new(16, 16)
            .image("i", 2, &[RED, CLEAR, [9, 99, 199, 50], WHITE])
            .show(merged(rect("#ff000080", [0.0; 4]), polygon))
            .show(mesh(&points, points.concat(), vec![0, 1, 2, 0, 2, 3]))
            .show(mask(&points, Value::Null))
            .show(merged(label("Og", [points[0][0], points[0][1], 8.0, 8.0]), text))
            .render();
        prop_assert!(frame.pixels().iter().all(|&[r, g, b, a]| r.max(g).max(b) <= a));
    }
}

#[test]
fn an_image_at_its_own_size_is_copied_upright() {
    let pixels = [RED, GREEN, BLUE, WHITE, CLEAR, RED];
    assert_eq!(
        Scene::new(3, 2)
            .image("i", 3, &pixels)
            .show(region("i", [0.0, 0.0, 3.0, 2.0]))
            .render()
            .pixels(),
        pixels
    );
}

#[test]
fn linear_filtering_weighs_premultiplied_texels_and_clamps() {
    // The green of the transparent texel must not show.
    let scene = Scene::new(4, 1)
        .image("i", 2, &[RED, [0, 255, 0, 0]])
        .show(region("i", [0.0, 0.0, 4.0, 1.0]));
    assert_eq!(scene.render().pixels(), [RED, [191, 0, 0, 191], [64, 0, 0, 64], CLEAR]);
}

#[test]
fn a_shape_covers_a_pixel_by_its_area() {
    let frame = Scene::new(4, 2).show(rect("#ffffff", [0.5, 0.0, 2.75, 1.5])).render();
    assert_eq!(alphas(&frame), [128, 255, 255, 64, 64, 128, 128, 32]);
}

#[test]
fn a_huge_shape_keeps_its_edge_in_place() {
    let frame = Scene::new(3, 1).show(rect("#ffffff", [1.5, -1e6, 2e6, 2e6])).render();
    assert_eq!(alphas(&frame), [0, 128, 255]);
}

#[test]
fn a_stroke_straddles_the_outline_with_sharp_corners() {
    let shape = merged(
        rect("#ff0000", [2.0, 2.0, 6.0, 6.0]),
        json!({"stroke": "#0000ff", "strokeWidth": 2}),
    );
    let frame = Scene::new(10, 10).show(shape).render();
    let expected = [CLEAR, BLUE, BLUE, RED, RED];
    assert_eq!([0, 1, 2, 3, 4].map(|x| at(&frame, x, 5)), expected);
    assert_eq!([0, 1, 2, 3, 4].map(|i| at(&frame, i, i)), expected);
}

#[test]
fn a_mask_clips_images_and_shapes_through_its_end_slot() {
    let row = |y: f64| [0.0, y, 4.0, 1.0];
    let frame = Scene::new(4, 4)
        .image("i", 1, &[WHITE])
        .show(rect("#ffffff", row(0.0)))
        .show(mask(&[[1.0, 0.0], [2.5, 0.0], [2.5, 4.0], [1.0, 4.0]], json!("slot3")))
        .show(rect("#ffffff", row(1.0)))
        .show(region("i", row(2.0)))
        .show(region("i", row(3.0)))
        .render();
    let coverage = [[1.0; 4], [0.0, 1.0, 0.5, 0.0], [0.0, 1.0, 0.5, 0.0], [1.0; 4]].concat();
    frame.pixels().iter().zip(coverage).for_each(|(&pixel, part)| assert_near(pixel, [part; 4]));
}

#[test]
fn a_mask_may_be_concave_or_out_of_sight() {
    let masked = |points: &[[f64; 2]]| {
        Scene::new(2, 2).show(mask(points, Value::Null)).show(rect("#ffffff", [0.0, 0.0, 2.0, 2.0]))
    };
    let corner = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [2.0, 1.0], [2.0, 2.0], [0.0, 2.0]];
    assert_eq!(alphas(&masked(&corner).render()), [255, 0, 255, 255]);
    assert_eq!(alphas(&masked(&[[9.0, 9.0], [12.0, 9.0], [9.0, 12.0]]).render()), [0; 4]);
}

#[test]
fn content_bounds_count_strokes_and_masks() {
    let bounds =
        |scene: Scene| offline(&scene.rig()).content_bounds(&scene.posed().draw_list()).unwrap();
    let stroked = merged(
        rect("#ff0000", [2.0, 2.0, 6.0, 6.0]),
        json!({"stroke": "#0000ff", "strokeWidth": 2}),
    );
    let scene = Scene::new(1, 1)
        .show(stroked)
        .show(mask(&[[0.0, 3.0], [20.0, 3.0], [20.0, 5.0]], Value::Null))
        .show(rect("#ffffff", [5.0, -50.0, 100.0, 100.0]));
    assert_eq!(bounds(scene), Some(Area { min_x: 1.0, min_y: -9.0, max_x: 20.0, max_y: -1.0 }));
    assert_eq!(bounds(Scene::new(1, 1)), None);
}

const AREA: Area = Area { min_x: -10.0, min_y: 0.0, max_x: 30.0, max_y: 20.0 };

#[test]
fn each_fit_centres_the_area() {
    let top_left = [
        (Fit::Contain, [0.0, 20.0]),
        (Fit::Cover, [-40.0, 0.0]),
        (Fit::Fill, [0.0, 0.0]),
        (Fit::None, [20.0, 30.0]),
    ];
    for (fit, [x, y]) in top_left {
        let view = View::new(AREA, 80, 80, fit).unwrap();
        assert_eq!(view.to_pixels(-10.0, 20.0), [x, y], "{fit:?}");
        assert_eq!(view.to_skeleton(x, y), [-10.0, 20.0], "{fit:?}");
        assert_eq!(view.to_pixels(10.0, 10.0), [40.0, 40.0], "{fit:?}");
    }
}

#[test]
fn impossible_views_are_errors() {
    assert!(matches!(View::new(AREA, 0, 1, Fit::Fill), Err(Error::Size(0, 1))));
    assert!(matches!(View::new(AREA, 1, 16_385, Fit::Fill), Err(Error::Size(..))));
    for max_x in [-10.0, -20.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            View::new(Area { max_x, ..AREA }, 1, 1, Fit::Fill),
            Err(Error::EmptyArea(_))
        ));
    }
}
